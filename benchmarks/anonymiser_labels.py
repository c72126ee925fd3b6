"""The labelled sets that the anonymiser is scored on, and the measures.

`anonymiser_posts.jsonl` holds model-made labels of posts that were never trained on: a hash of each
post, its lot, and offsets. A span with no label may be kept or removed.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from benchmarks.measure import ROOT, SHARED
from harvester.anonymiser import Passage, anonymise
from training.author_subject import is_kept_for_testing, posts_in
from training.names.corpora import read_entities, read_posts, spans_of, text_of

GAP = "\n\n"  # between a title and its body
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
CONTACT = re.compile(r"(?:https?:|www\.)\S+|\S*@\S+")
PUBLIC_SETS = {
    "WNUT-17 test": "wnut17/emerging.test.annotated.gz",
    "EWT test": "uner-ewt/en_ewt-ud-test.iob2.gz",
}


class Labelled(NamedTuple):
    texts: Sequence[str]  # a title and a body, or one text
    spans: Sequence[tuple[int, int, str]]  # offsets into `text`

    @property
    def text(self) -> str:
        return GAP.join(self.texts)


def reddit_lots() -> dict[str, list[Labelled]]:
    reddit, lots = SHARED / "reddit", defaultdict(list)
    for line in (reddit / "identifiers-labelled.jsonl").read_bytes().splitlines():
        post = json.loads(line)
        spans = [(span["start"], span["end"], span["label"]) for span in post["identifiers"]]
        spans += [(span["start"], span["end"], "") for span in post["optional"]]
        lots["shared development"].append(Labelled([post["text"]], spans))

    posts = [[post] for post in read_posts(reddit / "submissions.ndjson.zst")]
    others = posts_in(reddit / "other-communities.ndjson.zst")
    posts += [texts for post_id, *texts in others if is_kept_for_testing(post_id)]
    by_hash = {hashlib.sha256(GAP.join(p).encode()).hexdigest()[:16]: p for p in posts}
    for line in (ROOT / "benchmarks/anonymiser_posts.jsonl").read_bytes().splitlines():
        labels = json.loads(line)
        lots[labels["lot"]].append(Labelled(by_hash[labels["sha256"]], labels["spans"]))
    return dict(lots)


def public_set(file: str) -> Iterator[Labelled]:
    for example in read_entities(SHARED / "entities" / file):
        spans = [(a, b, "PERSON" if kind == "person" else "") for a, b, kind in spans_of(example)]
        # These corpora do not label links and addresses, which it is no error to remove.
        spans += [(*contact.span(), "") for contact in CONTACT.finditer(text_of(example))]
        yield Labelled([text_of(example)], spans)


def found_in(posts: Sequence[Labelled]) -> list[list[tuple[int, int]]]:
    """What the anonymiser replaces, as offsets into each post's `text`."""
    found = []
    passages = [Passage(post.texts, b"") for post in posts]
    for post, results in zip(posts, anonymise(passages), strict=True):
        shifts = accumulate((len(text + GAP) for text in post.texts[:-1]), initial=0)
        shifted = zip(shifts, results, strict=True)
        found.append([(n + s.start, n + s.end) for n, result in shifted for s in result.spans])
    return found


def score(posts: Sequence[Labelled], found: Sequence[Sequence[tuple[int, int]]]) -> Counter[str]:
    """Counts wholes, such as "names", and their parts, such as "names removed".

    A mention is removed when every letter and digit of it is. A name is a spelling in one post, in
    any case, and is removed when every mention of it is.
    """
    counts = Counter[str](posts=len(posts))
    for post, spans in zip(posts, found, strict=True):
        text = post.text
        gone = {at for start, end in spans for at in range(start, end)}
        removed = defaultdict(list)
        for start, end, label in post.spans:
            if label:
                whole = all(at in gone for at in range(start, end) if text[at].isalnum())
                removed[label, text[start:end].lower()].append(whole)
        for (label, _), mentions in removed.items():
            kind = {"PERSON": "names", "PLACE": "places"}.get(label, "others")
            counts.update({kind: 1, f"{kind} removed": all(mentions)})
            if label == "PERSON":
                counts.update({"mentions": len(mentions), "mentions removed": sum(mentions)})
        counts["posts with any"] += bool(removed)
        counts["posts leaking"] += not all(map(all, removed.values()))

        marked = {at for start, end, _ in post.spans for at in range(start, end)}
        for word in (range(*match.span()) for match in WORD.finditer(text)):
            if marked.isdisjoint(word):
                counts["words"] += 1
                counts["words replaced"] += not gone.isdisjoint(word)
    return counts
