"""The anonymiser beside Presidio: what is removed, what that does to tagging, and how fast.

Presidio's rows need `presidio-analyzer` and spaCy's `en_core_web_sm`.
"""

import hashlib
import json
import re
import sys
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from adapt.pipeline.texts import Pipeline
from benchmarks.measure import HARVEST, ROOT, SHARED, cpu_seconds, report, run
from harvester.anonymiser import Passage, anonymise
from training.names.corpora import read_entities, read_posts, spans_of, text_of

sys.path.append(str(SHARED / "peers"))
import anon_peers

TIMES_PRESIDIO = 100
CONTACT = re.compile(r"(?:https?:|www\.)\S+|\S*@\S+")
PUBLIC_SETS = {
    "WNUT-17 test": "wnut17/emerging.test.annotated.gz",
    "EWT test": "uner-ewt/en_ewt-ud-test.iob2.gz",
}


def ours(texts):
    return [result for (result,) in anonymise([Passage([text], text.encode()) for text in texts])]


def held_out_posts(posts):
    """Model-made labels of posts that were never trained on, which only their hashes identify."""
    by_hash = {hashlib.sha256(post.encode()).hexdigest()[:16]: post for post in posts}
    lots = defaultdict(list)
    for line in (ROOT / "benchmarks/anonymiser_posts.jsonl").read_text().splitlines():
        labels = json.loads(line)
        lots[labels["lot"]].append(labelled(by_hash[labels["sha256"]], labels["spans"]))
    return {f"Held out, {lot}": some for lot, some in lots.items()}


def public_set(file):
    for example in read_entities(SHARED / "entities" / file):
        spans = [(a, b, "PERSON" if kind == "person" else "") for a, b, kind in spans_of(example)]
        # These corpora do not label links and addresses, which it is no error to remove.
        spans += [(*contact.span(), "") for contact in CONTACT.finditer(text_of(example))]
        yield labelled(text_of(example), spans)


def labelled(text, spans):
    """In the form of identifiers-labelled.jsonl. A span with no label may be kept or removed."""
    spans = [{"start": start, "end": end, "label": label} for start, end, label in spans]
    return {
        "text": text,
        "identifiers": [span for span in spans if span["label"]],
        "optional": [span for span in spans if not span["label"]],
    }


def removal(posts, found):
    """Names, places and other words removed, by the peer script's own measure."""

    def share(counts, part, whole):
        if not counts[whole]:
            return "-"
        return f"{counts[part] / counts[whole]:.2%} ({counts[part]:,}/{counts[whole]:,})"

    counts = anon_peers.score(posts, found)
    only_places = [
        {**post, "identifiers": [span for span in post["identifiers"] if span["label"] == "PLACE"]}
        for post in posts
    ]
    return (
        share(counts, "name hit", "name"),
        share(anon_peers.score(only_places, found), "other hit", "other"),
        share(counts, "plain gone", "plain"),
    )


def disturbance(texts):
    """Tokens and sentences that were not replaced, and how many of them are analysed otherwise."""
    pipeline, counts = Pipeline(), Counter()
    results = ours(texts)
    analyses = pipeline.tag_texts(texts), pipeline.tag_texts([result.text for result in results])
    for text, result, before, after in zip(texts, results, *analyses, strict=True):
        moved = offset_map(text, result)
        tags = {(t.start, t.end): t.xpos for sentence in after for t in sentence.tokens}
        sentences = {(sentence.start, sentence.end) for sentence in after}
        for sentence in before:
            counts["sentences"] += 1
            counts["recut"] += (moved(sentence.start), moved(sentence.end)) not in sentences
            for token in sentence.tokens:
                if not any(s.start < token.end and token.start < s.end for s in result.spans):
                    counts["tokens"] += 1
                    counts["retagged"] += (
                        tags.get((moved(token.start), moved(token.end))) != token.xpos
                    )
    return (
        f"{counts['retagged'] / counts['tokens']:.3%}",
        f"{counts['recut'] / counts['sentences']:.3%}",
    )


def offset_map(text, result):
    """From an offset outside the replaced spans to the same spot in the anonymised text."""
    ends = [span.end for span in result.spans]
    starts = [*(span.start for span in result.spans), len(text)]
    kept = [re.escape(text[end:start]) for end, start in zip([0, *ends], starts, strict=True)]
    surrogates = re.fullmatch(r"(\S.*?)(?!(?<=\w)\w)".join(kept), result.text).groups()
    growth = (len(new) - s.end + s.start for new, s in zip(surrogates, result.spans, strict=True))
    shifts = list(accumulate(growth, initial=0))
    return lambda offset: offset + shifts[bisect_right(ends, offset)]


def speed(posts, development, presidio):
    def words_a_second(function, texts):
        return sum(len(text.split()) for text in texts) / cpu_seconds(lambda: function(texts))

    def command(texts):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "posts.jsonl")
            path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
            return sum(len(text.split()) for text in texts) / run([*HARVEST, "anonymize", path]).cpu

    rates = {
        # Read once, they take less time than one collection of Presidio's garbage.
        "`anonymise`, the development posts": words_a_second(ours, development * 30),
        "`anonymise`, one of them a call": words_a_second(
            lambda ts: [ours([t]) for t in ts], development * 10
        ),
        f"`anonymise`, {len(posts):,} posts": words_a_second(ours, posts),
        "`harvest anonymize`, the same, start-up included": command(posts),
    }
    peer = presidio and words_a_second(lambda texts: list(map(presidio, texts)), development)
    report(
        f"Speed (target: {TIMES_PRESIDIO} times Presidio)",
        [
            ("", "Words a CPU second", "Times Presidio"),
            *((name, rate, rate / peer if peer else "-") for name, rate in rates.items()),
            ("Presidio, the development posts", peer or "not installed", 1),
        ],
    )


def main():
    presidio = None
    if find_spec("presidio_analyzer"):
        presidio = anon_peers.presidio(["PERSON", "LOCATION", *anon_peers.CONTACT])
    posts = read_posts(SHARED / "reddit/submissions.ndjson.zst")
    with (SHARED / "reddit/identifiers-labelled.jsonl").open(encoding="utf-8") as lines:
        development = list(map(json.loads, lines))
    reddit = {"Development posts": development} | held_out_posts(posts)
    sets = reddit | {name: list(public_set(file)) for name, file in PUBLIC_SETS.items()}
    texts = {name: [post["text"] for post in some] for name, some in sets.items()}

    rows = [("Set", "Tool", "Names", "Places", "Other words")]
    for name, some in sets.items():
        found = [[(span.start, span.end) for span in result.spans] for result in ours(texts[name])]
        rows.append((name, "ours", *removal(some, found)))
        if presidio:
            rows.append((name, "Presidio", *removal(some, list(map(presidio, texts[name])))))
    report("Removed (targets: on posts 98%, 90%, 0.3%; elsewhere Presidio + 10 points)", rows)
    report(
        "Analysed otherwise after anonymising (targets: 0.5%, 1%)",
        [
            ("Set", "Untouched tokens", "Sentences"),
            *((name, *disturbance(texts[name])) for name in reddit),
        ],
    )
    speed(posts, texts["Development posts"], presidio)


if __name__ == "__main__":
    main()
