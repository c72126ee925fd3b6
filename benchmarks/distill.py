"""What the fast tagger gains from harvested posts that a neural teacher labels.

    python -m benchmarks.distill TEACHER CACHE

It takes a user's path: harvest the dump, export it, and train with `--unlabelled` and `--teacher`.
With an empty CACHE, the teacher needs about five CPU minutes.
"""

import sys
import tempfile
from pathlib import Path

from adapt.models import load_model
from adapt.scoring import score
from adapt.scoring.statistics import paired_gain
from benchmarks.measure import HARVEST, SHARED, report, run
from benchmarks.tagger import ewt, ewt_file, gum_reddit, percent, post_sentences, rate

SUBREDDITS = ("relationship_advice", "relationships", "AmItheAsshole", "dating_advice")


def export_posts(folder):
    workspace, posts = ["--workspace", folder / "workspace"], folder / "posts"
    names = [word for name in SUBREDDITS for word in ("--subreddit", name)]
    run([*HARVEST, *names, "--dump", SHARED / "reddit/submissions.ndjson.zst", *workspace])
    run([*HARVEST, "export", posts, "--all", *workspace])
    return posts


def relative_speed(tagger, base):
    """The best of several turns each, taken alternately so that both meet the same load."""
    turns = [[rate(model.tag, post_sentences()) for model in (tagger, base)] for _ in range(8)]
    ours, theirs = map(max, zip(*turns, strict=True))
    return ours / theirs


def main(teacher, cache):
    base = load_model("base-tagger")
    unadapted = score(base, gum_reddit())
    before = 100 * unadapted.value
    header = ["Start", "EWT test", "GUM Reddit", "Error cut, % (target 20)", "Gain, 95% interval"]
    rows = [[*header, "Speed", "CPU s"]]
    rows.append(["base-tagger itself", percent(base, ewt("test")), before, "", "", 1, ""])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = ["--unlabelled", export_posts(folder), "--teacher", teacher, "--cache", cache]
        starts = {"EWT": [ewt_file("train")], "--from base-tagger": ["--from", "base-tagger"]}
        for title, start in starts.items():
            out = folder / f"student-{len(rows)}"
            training = run([*HARVEST, "train", "tagger", *start, *text, "--out", out])
            student = load_model(out)
            scored = score(student, gum_reddit())
            after, paired = 100 * scored.value, paired_gain([scored], [unadapted])
            interval = f"{100 * paired.low:+.2f} to {100 * paired.high:+.2f}"
            gain = [after, 100 * (after - before) / (100 - before), interval]
            cost = [relative_speed(student, base), training.cpu]
            rows.append([title, percent(student, ewt("test")), *gain, *cost])
    report("Distilling with the shared posts as the only Reddit text", rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
