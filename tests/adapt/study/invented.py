"""Posts whose words are drawn alike for everyone, until a test plants one."""

import random

from harvester import sampling
from tests.harvester.invented_corpus import make_corpus, stored_post

WORDS = """we they talked walked waited about after the a long short day dinner plan friend and but
then home late early never again said left came""".split()  # noqa: SIM905


def post(number, age, year=2020, opening="", **fields):
    rng = random.Random(number)
    sentences = (" ".join(rng.choices(WORDS, k=rng.randint(6, 14))) for _ in range(9))
    text = opening + " ".join(f"{sentence.capitalize()}." for sentence in sentences)
    gender = ("female", "male")[number % 2]
    fields = {"month": f"{year}-06", "age": age, "text": text, "surrogates": (), **fields}
    return stored_post(number, gender, year - age, **fields)


def sampled(path, posts):
    """A workspace whose sample `all` holds every post."""
    workspace = make_corpus(path, posts)
    assert sampling.freeze(workspace, "all", sampling.Rules(per_cell=10_000)).posts == len(posts)
    return workspace
