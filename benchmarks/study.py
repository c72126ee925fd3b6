"""`harvest compare` under the null, and its speed.

    python -m benchmarks.study null WORKSPACE
    python -m benchmarks.study speed WORKSPACE

WORKSPACE holds real posts.
"""

import random
import tempfile
from pathlib import Path

import numpy as np
import typer
from msgspec.structs import replace
from scipy import stats

from adapt import Pipeline
from adapt.study.compare import differences
from adapt.study.measures import Measures, measure
from benchmarks.measure import HARVEST, report, run
from harvester import sampling
from harvester.corpus import store
from harvester.corpus.posts import StoredPost
from harvester.workspace import Workspace

app = typer.Typer()
PRIOR_WORDS = 1000


def stored_posts(workspace: Path) -> list[StoredPost]:
    with Workspace(workspace).open() as db:
        return list(store.read_posts(db, StoredPost, "settled AND words >= 50"))


def log_odds(words: Measures, first: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The p-values of Monroe, Colaresi and Quinn (2008), whose unit is the token."""
    sides = [(side * words.lengths) @ words.values / 10_000 + prior for side in (first, ~first)]
    odds = [np.log(counts / (counts.sum() - counts)) for counts in sides]
    return 2 * stats.norm.sf(abs(odds[0] - odds[1]) / np.sqrt(1 / sides[0] + 1 / sides[1]))


@app.command()
def null(workspace: Path, comparisons: int = 200, authors: int = 800) -> None:
    """Deals groups at random, and counts the comparisons that report any discovery."""
    by_author = {post.author or post.id: post for post in stored_posts(workspace)}
    posts = random.Random(0).sample(list(by_author.values()), authors)
    measures = measure(posts, Pipeline())
    strata = [f"{post.subreddit} {post.month[:4]}" for post in posts]
    words = measures[0]
    totals = words.lengths @ words.values
    priors = (np.full(len(totals), 0.1), PRIOR_WORDS * totals / totals.sum())
    rng = np.random.default_rng(0)
    rows = [["groups", "ours", "log-odds, prior 0.1", "log-odds, informative prior"]]
    for name, shares in {"1:1": [1, 1], "1:9": [1, 9], "four equal": [1] * 4}.items():
        names, fired = [*"abcd"[: len(shares)]], np.zeros(3)
        for _ in range(comparisons):
            labels = rng.choice(names, authors, p=np.divide(shares, sum(shares)))
            ours = differences(measures, labels.tolist(), strata, names)
            theirs = [
                stats.false_discovery_control(log_odds(words, labels == "a", p)) for p in priors
            ]
            fired += [any(row.significant for row in ours), *(q.min() < 0.05 for q in theirs)]
        rows.append([name, *(f"{count / comparisons:.1%}" for count in fired)])
    report(f"Any discovery, in {comparisons} comparisons of {authors} authors (target 6%)", rows)


@app.command()
def speed(workspace: Path, posts: int = 10_000) -> None:
    """Compares real posts, repeated under new ids where there are too few."""
    real, rng = stored_posts(workspace), random.Random(0)
    rows = [["", "seconds", "target", "peak MB"]]
    with tempfile.TemporaryDirectory() as folder:
        with Workspace(folder).open(create=True) as db:
            store.save_posts(db, (_as_new(real[n % len(real)], n, rng) for n in range(2 * posts)))
            kept = "SELECT slot FROM posts WHERE gender IN ('female', 'male') AND birth_year"
            with store.transaction(db):
                db.execute(f"DELETE FROM posts WHERE slot NOT IN ({kept} LIMIT ?)", [posts])
        drawn = sampling.freeze(Workspace(folder), "all", sampling.Rules(per_cell=posts))
        timed = run([*HARVEST, "compare", "--sample", "all", "--by", "age", "--workspace", folder])
        rows.append([f"compare {drawn.posts:,} posts", timed.wall, "30; 1,024 MB", timed.peak_mb])
    report("Studying a corpus", rows)


def _as_new(post: StoredPost, number: int, rng: random.Random) -> StoredPost:
    """With no sketch and its own lot, a copy is not taken for a repost."""
    name = rng.randbytes(8).hex()
    return replace(post, id=name, author=name, fingerprint=number, sketch=None, lot=number)


if __name__ == "__main__":
    app()
