"""The author classifier beside the thesis's method: accuracy on titles and bodies, and speed."""

import hashlib
import json
import re
import tempfile
from pathlib import Path

import msgspec
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import HARVEST, ROOT, SHARED, cpu_seconds, report, run
from classifier.author import identify
from classifier.author.scoring import Author, as_author, score
from classifier.author.training import LabelledTitle, cross_validate, fit
from classifier.tokens import find_tokens
from classifier.tokens.people import PEOPLE
from harvester.authors.labels import read_labelled_titles
from harvester.common.files import open_text
from harvester.intake.cleaning import clean_body, clean_title

TARGETS = {"random": "0.99, 0.97", "hard": "0.96, 0.90"}
TITLES_A_SECOND = 20_000


class Title(LabelledTitle, kw_only=True):
    draw: str


class Label(msgspec.Struct):
    """A model-made label of a real title or body, which only its hash identifies."""

    sha256: str
    lot: str
    author: Author | None = None
    span: tuple[int, int] | None = None  # where the age stands, or failing that the gender
    minor: bool = False


class Thesis:
    """The regex and three features of Morini (2019). An `'s` stands in for the possessive tag."""

    TOKEN = re.compile(
        r"[\[\(\{][a-zA-Z]* */?,*-* *[0-9][0-9]?\'?[sS]? */?,?[a-zA-Z]?/?[a-zA-Z]*[\]\)\}]"
    )
    WORD = re.compile(r"[a-z]+|['’]s\b")

    def __init__(self, titles):
        examples = [
            (
                self.features(match),
                any(t.is_author and overlap(t, *match.span()) for t in title.tokens),
            )
            for title in titles
            for match in self.TOKEN.finditer(title.title)
        ]
        model = LogisticRegression().fit(*zip(*examples, strict=True))
        self.weights, self.intercept = model.coef_[0].tolist(), float(model.intercept_[0])

    def features(self, match):
        before = ["", *self.WORD.findall(match.string[: match.start()].lower())][-1]
        after = [*self.WORD.findall(match.string[match.end() :].lower()), ""][0]
        possessive = before in ("my", "his", "her", "our", "their", "'s", "’s")
        return [before in ("i", "me", "my"), possessive, before in PEOPLE or after in PEOPLE]

    def margin(self, match):
        pairs = zip(self.weights, self.features(match), strict=True)
        return self.intercept + sum(weight * value for weight, value in pairs)

    def author(self, title):
        best = max(self.TOKEN.finditer(title), key=self.margin, default=None)
        # Our grammar reads the value, so the baseline loses nothing by its parsing.
        tokens = find_tokens(best[0]) if best and self.margin(best) > 0 else []
        return Author(tokens[0].age, tokens[0].age_range, tokens[0].gender) if tokens else None


def overlap(token, start, end):
    return token.start < end and start < token.end


def is_held_out(title):
    """The third of the titles that was set aside until the grammar had been written."""
    return int(hashlib.sha256(title.title.encode()).hexdigest()[:8], 16) % 3 == 0


def rates(result):
    def rate(value, total):
        return "-" if value is None else f"{value:.3f} ({result.right}/{total})"

    return [rate(result.precision, result.named), rate(result.recall, result.stated)]


def held_out_titles(titles, invented):
    seen = [title for title in titles if not is_held_out(title)]
    model, thesis = fit(seen + invented), Thesis(seen)
    rows = [["draw", "method", "tokens found", "precision", "recall", "target"]]
    for draw, target in TARGETS.items():
        part = [title for title in titles if is_held_out(title) and title.draw == draw]
        methods = {
            "ours": (
                lambda text: as_author(identify([(text, "")], model)[0]),
                lambda text: [(token.start, token.end) for token in find_tokens(text)],
            ),
            "thesis": (thesis.author, lambda text: [m.span() for m in Thesis.TOKEN.finditer(text)]),
        }
        for name, (author, spans) in methods.items():
            found = [any(overlap(k, *s) for s in spans(t.title)) for t in part for k in t.tokens]
            result = score((title.author, author(title.title)) for title in part)["all"]
            rows.append([draw, name, f"{sum(found) / len(found):.3f}", *rates(result), target])
    report("Titles set aside from training (their errors have since informed the grammar)", rows)


def all_titles(titles, invented):
    pairs = list(zip(titles, cross_validate(titles, always=invented), strict=True))
    rows = [["draw", "gender", "precision", "recall"]]
    for draw in TARGETS:
        scores = score((t.author, as_author(found)) for t, found in pairs if t.draw == draw)
        rows += [[draw, gender, *rates(result)] for gender, result in scores.items()]
    report("All titles, weights cross-validated", rows)

    rows = [["probability", "authors named", "mean probability", "share right"]]
    for low, high in [(0.65, 0.95), (0.95, 1.0)]:
        band = [
            (t, found) for t, found in pairs if found.gender and low < found.probability <= high
        ]
        mean = sum(found.probability for _, found in band) / len(band)
        right = sum(as_author(found) == title.author for title, found in band)
        rows.append([f"{low} to {high}", len(band), f"{mean:.3f}", f"{right / len(band):.3f}"])
    report("Calibration", rows)


def own_labels(posts, thesis):
    """Posts that no model trains on, labelled without sight of the classifier's output."""
    texts = {
        hashlib.sha256(post[field].encode()).hexdigest()[:16]: post[field]
        for post in posts
        for field in ("title", "selftext")
    }
    lines = (ROOT / "benchmarks" / "author_labels.jsonl").read_bytes()
    labels = msgspec.json.Decoder(Label).decode_lines(lines)

    lot = [(label.author, texts[label.sha256]) for label in labels if label.lot == "titles"]
    ours = score((author, as_author(identify([(text, "")])[0])) for author, text in lot)
    baseline = score((author, thesis.author(text)) for author, text in lot)["all"]
    rows = [[gender, *rates(result)] for gender, result in ours.items()]
    report(
        f"{len(lot)} further titles, not of the commonest forms",
        [["gender", "precision", "recall"], *rows, ["all, by the thesis", *rates(baseline)]],
    )

    for name in ("bodies 1", "bodies 2"):
        lot = [label for label in labels if label.lot == name]
        found = identify([("", clean_body(texts[label.sha256])) for label in lot])
        pairs = list(zip(lot, found, strict=True))
        scores = score((with_age(label.author), with_age(as_author(f))) for label, f in pairs)
        minors = [f for label, f in pairs if label.minor]
        stored = sum(not f.minor and with_age(as_author(f)) is not None for f in minors)
        report(
            f"Lot {name!r}: {len(lot)} posts; target precision 0.98. Of {len(minors)} possible "
            f"minors, {sum(f.minor for f in minors)} flagged and {stored} would be stored; "
            f"{sum(f.minor for label, f in pairs if not label.minor)} others flagged",
            [["gender", "precision", "recall"], *([g, *rates(s)] for g, s in scores.items())],
        )


def with_age(author):
    """A harvest stores no author who gives a gender alone."""
    return author if author and (author.age or author.age_range) else None


def speed(posts, thesis):
    titles = [(post["title"], "") for post in posts]
    raw = [post["selftext"] for post in posts if len(post["selftext"]) > len("[removed]")]
    cleaned = [("", clean_body(body)) for body in raw]
    ours = len(titles) / cpu_seconds(lambda: identify(titles))
    peer = len(titles) / cpu_seconds(lambda: [thesis.author(title) for title, _ in titles])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "titles.jsonl"
        path.write_text("".join(json.dumps({"title": title}) + "\n" for title, _ in titles) * 10)
        command = 10 * len(titles) / run([*HARVEST, "identify", path]).cpu
    cleaning = cpu_seconds(
        lambda: [(clean_title(p["title"]), clean_body(p["selftext"])) for p in posts]
    )
    report(
        "Speed, on one core",
        [
            ["work", "a second", "ratio to 20,000 titles", "ratio to the thesis"],
            ["titles", ours, ours / TITLES_A_SECOND, ours / peer],
            ["titles, by `harvest identify`", command, command / TITLES_A_SECOND, command / peer],
            ["titles, by the thesis's method", peer, peer / TITLES_A_SECOND, 1.0],
            ["bodies", len(raw) / cpu_seconds(lambda: identify(cleaned)), "", ""],
            ["posts cleaned", len(posts) / cleaning, "", ""],
        ],
    )


def main():
    labelled = (SHARED / "reddit" / "titles-labelled.jsonl").read_bytes()
    titles = msgspec.json.Decoder(Title).decode_lines(labelled)
    invented = [title for _, title in read_labelled_titles(ROOT / "training" / "author_titles.csv")]
    with open_text(SHARED / "reddit" / "submissions.ndjson.zst") as lines:
        posts = [json.loads(line) for line in lines]
    held_out_titles(titles, invented)
    all_titles(titles, invented)
    thesis = Thesis(titles)
    own_labels(posts, thesis)
    speed(posts, thesis)


if __name__ == "__main__":
    main()
