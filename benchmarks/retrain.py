"""The gate on Switchboard, and the time of a whole retraining run.

python -m benchmarks.retrain gate|run
"""

import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from adapt.annotation.importing import import_documents
from adapt.comparison.gate import Contest, judge
from adapt.corpora import read_corpus
from adapt.corpora.summary import corpus_groups
from adapt.models import load_model
from adapt.retrain.gold import DividedGold
from adapt.scoring import score
from adapt.strategies import train_model
from adapt.text.documents import count_sentences, draw_sentences
from benchmarks.measure import HARVEST, SHARED, report, run
from harvester.workspace import Workspace

SWITCHBOARD = SHARED / "corpora/swda.tar.gz"
SEEDS, COMPARISONS = 3, 100


def gate():
    calls = read_corpus(SWITCHBOARD)
    gold = DividedGold(calls, corpus_groups(calls))
    pool = gold.of("adaptation", ["all"])
    development = draw_sentences(gold.of("development", ["all"]), 2000, seed=0)
    base = load_model("base-tagger")

    def adapted(target, seed, step=None):
        model = train_model("continue", type(base), base=base, target=target, seed=seed, step=step)
        return score(model, development)

    real = [adapted(draw_sentences(pool, 100, seed), seed) for seed in range(SEEDS)]
    [ruling] = judge([Contest(real, score(base, development))])

    # Each comparison has a draw of its own, and four models that differ only by seed.
    lucky = by_bootstrap_alone = 0
    for number in range(COMPARISONS):
        target = draw_sentences(pool, 100, number)
        serving, *others = (adapted(target, 4 * number + n, step=0.3) for n in range(SEEDS + 1))
        [null] = judge([Contest(others, serving)])
        lucky += null.wins
        by_bootstrap_alone += null.p < 0.05
    report(
        f"The gate: {count_sentences(development):,} sentences of {ruling.gain.authors} speakers",
        [
            ("comparison", "promoted", "target"),
            (
                f"100 sentences against none: {100 * ruling.gain.value:+.2f}",
                str(ruling.wins),
                "True",
            ),
            (f"{COMPARISONS} that differ only by seed", lucky, "at most 5"),
            ("the same, by the bootstrap alone", by_bootstrap_alone, ""),
        ],
    )


def whole_run():
    """About 100 tagged sentences and 500 boundaries to adapt on for each of four groups."""
    calls = draw_sentences(read_corpus(SWITCHBOARD), 400, seed=0)
    # The labelled posts give no birth year, and for timing any will do.
    posts = read_corpus(SHARED / "reddit/identifiers-labelled.jsonl")
    posts = [replace(post, birth_year=1940 + 30 * (n % 2)) for n, post in enumerate(posts)]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        import_documents(workspace, calls, ["tagger"])
        import_documents(workspace, posts, ["splitter"])
        command = [*HARVEST, "retrain", "--force", "--workspace", folder]
        runs = [(jobs, run([*command, "--jobs", jobs])) for jobs in (2, 1)]
    print(runs[0][1].stdout)
    report(
        "harvest retrain: four groups, both tasks, all controls, three seeds",
        [
            ("processes", "seconds", "peak MB", "target"),
            *((jobs, timed.wall, timed.peak_mb, "under 60 s") for jobs, timed in runs),
        ],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["gate", "run"]:
        {"gate": gate, "run": whole_run}[part]()
