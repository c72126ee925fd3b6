import csv
import random
from pathlib import Path

import pytest

from adapt import Pipeline
from adapt.study.measures import measure
from harvester.corpus.posts import Surrogate
from tests.adapt.study.invented import post, sampled

MODELS = ("--tagger", "base-tagger")


def planted(number):
    """The old wrote mostly in 2012 and the young in 2022, when everyone's words were others."""
    rng, old = random.Random(f"plant {number}"), number // 2 % 2
    early = rng.random() < (0.8 if old else 0.2)
    opening = "Kelly left. " if old else "Dana left. "
    name = Surrogate("text", 0, opening.index(" "), "person")
    opening += "I don't know. " if old else "I don’t know. "
    opening += "Blackberry. " * (early and rng.random() < 0.7)
    opening += "Lowkey. " * (not old and rng.random() < 0.5)
    opening += "Well... no. " * (old and rng.random() < 0.6)
    opening += "Zyzzyva. " * 30 * (old and number < 14)
    return post(number, 40 if old else 20, 2012 if early else 2022, opening, surrogates=(name,))


@pytest.fixture(scope="module")
def compared(harvest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    workspace = sampled(folder / "workspace", list(map(planted, range(400))))
    options = ("--ages", "18-24,28-", "--out", folder / "paper", "--workspace", workspace.path)
    return harvest("compare", "--sample", "all", "--by", "age", *options, *MODELS, "--json").json


def named(rows, kind="words"):
    return {row["name"]: row for row in rows if row["kind"] == kind}


def test_what_was_planted_in_one_group_is_found(compared):
    lowkey = named(compared["discoveries"])["lowkey"]
    assert (lowkey["group"], lowkey["against"], lowkey["rate"]) == ("from-28", "18-24", 0)
    assert lowkey["low"] < -lowkey["rate_against"] < lowkey["high"] < 0
    assert named(compared["discoveries"], "punctuation")["ellipses"]["estimate"] > 0
    assert set(named(compared["discoveries"])) == {"lowkey", "well", "no"}


def test_a_word_of_one_era_is_not_credited_to_age(compared):
    word = named(compared["differences"])["blackberry"]
    assert word["rate"] > 2 * word["rate_against"]
    assert word["low"] < 0 < word["high"]


def test_no_file_shows_a_surrogate_or_a_word_of_few_authors(compared):
    files = [path for path in Path(compared["report"]).parent.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".html", ".csv", ".tex", ".pdf", ".png"}
    written = "".join(p.read_text("utf-8") for p in files if p.suffix in (".csv", ".tex")).lower()
    assert "lowkey" in written
    assert not [
        word for word in ("kelly", "dana", "zyzzyva", "’") if word in written + str(compared)
    ]
    [everything] = [path for path in files if path.name == "all.csv"]
    rows = list(csv.DictReader(everything.read_text("utf-8").splitlines()))
    assert len(rows) == len(compared["differences"])
    estimate = named(compared["differences"])["lowkey"]["estimate"]
    assert float(named(rows)["lowkey"]["difference"]) == pytest.approx(estimate, abs=1e-4)


def test_habits_are_counted_as_a_reader_would():
    text = "i dont know, Sam... Is it “over?”\n\nNEVER again!! We left\n\nWrite to username."
    posts = [post(n, 30, text=text, surrogates=None) for n in range(10)]
    found = {
        name: each.values[0, n] * each.lengths[0]
        for each in measure(posts, Pipeline("base-tagger", "base-splitter"))
        for n, name in enumerate(each.names)
    }
    marks = ("commas", "ellipses", "doubled ! or ?", "words in capitals", "i for I", "nt for n't")
    assert [found[mark] for mark in (*marks, "quotation marks")] == pytest.approx(
        [1000] * 6 + [2000]
    )
    edges = ("ending in ?", "ending in !", "with no final mark", "opening in lower case")
    assert [found[edge] for edge in edges] == pytest.approx([100] * 4)
    assert found["sentence length"] == pytest.approx(15)
    assert "sam" not in found and "username" not in found


def test_groups_that_share_no_year_are_refused(harvest, tmp_path):
    posts = [post(n, 20, 2022) if n < 20 else post(n, 40, 2012) for n in range(40)]
    workspace = sampled(tmp_path, posts)
    options = ("--sample", "all", "--by", "age", "--workspace", workspace.path)
    assert "--match" in harvest("compare", *options, status=2).stderr
