import random
import re

import pytest

from adapt.study import search
from adapt.study.search import Concordance, Query
from harvester import sampling
from harvester.corpus.posts import Surrogate
from harvester.errors import InputError
from tests.adapt.study.invented import WORDS, post
from tests.harvester.invented_corpus import make_corpus

TEXTS = [
    "I like it, and it’s like a dream. I don’t\nknow. Unlike Kelly.",
    "We LIKE 100% of Łódź (a.k.a. home). I don't know \x1b[2J why.",
    "Kelly liked Don.",
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    posts = [post(n, 20 + 10 * n, text=text, title="Dream on") for n, text in enumerate(TEXTS[:2])]
    posts.append(post(2, 40, text=TEXTS[2], surrogates=(Surrogate("text", 0, 5, "person"),)))
    return make_corpus(tmp_path_factory.mktemp("search"), posts)


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        (Query("like"), ["LIKE", "like", "like"]),
        (Query("like", match_case=True), ["like", "like"]),
        (Query("lik*", group="female"), ["like", "like", "liked"]),
        (Query("don’t know"), ["don't know", "don’t\nknow"]),
        (Query("n't"), ["n't", "n’t"]),
        (Query("don"), ["Don"]),
        (Query("kelly"), ["Kelly"]),
        (Query("łódź"), ["Łódź"]),
        (Query("100%"), ["100%"]),
        (Query("(a.k.a."), ["(a.k.a."]),
        (Query("dream"), ["Dream", "Dream", "dream"]),
        (Query("' OR 1=1 --"), []),
        (Query(r"\w+like|x*", is_regex=True), ["Unlike"]),
        (Query("like", tag="in"), ["like"]),
        (Query(tag="CD", group="male"), ["100"]),
    ],
)
def test_what_a_query_finds(workspace, query, matches):
    assert sorted(hit.match for hit in Concordance(workspace, query)) == matches


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query(" "), "give a word"),
        (Query("(", is_regex=True), "no regular expression"),
        (Query("a" * 1001), "1,000 characters"),
        (Query("a", tag="VERBS"), "no tag"),
        (Query("a", group="teens"), "no group"),
        (Query("a", sample="other"), "no sample"),
    ],
)
def test_a_bad_query_is_explained(workspace, query, message):
    with pytest.raises(InputError, match=message):
        Concordance(workspace, query)


def test_a_pattern_that_never_ends_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_SECONDS_A_POST", 0.05)
    workspace = make_corpus(tmp_path, [post(0, 20, text="a" * 5000 + "!")])
    with pytest.raises(InputError, match="takes over"):
        list(Concordance(workspace, Query(r"(a|aa)+\1$", is_regex=True)))


def test_the_command_shows_lines_as_text_and_rates_of_all_hits(harvest, workspace):
    shown = harvest("search", "know", "--workspace", workspace.path).stdout
    assert shown.count("[know]") == 2 and "\x1b" not in shown
    found = harvest("search", "like", "--limit", 1, "--workspace", workspace.path, "--json").json
    words = sum(len(text.split()) + 2 for text in TEXTS)
    assert len(found["lines"]) == 1
    assert [*found["rates"][0].values()] == ["all", 3, 2, 3, round(30_000 / words, 2)]


@pytest.mark.parametrize("sample", [None, "some"])
def test_paging_loses_and_repeats_nothing(tmp_path, monkeypatch, sample):
    monkeypatch.setattr(search, "_FIRST_PAGE", 4)
    posts = [post(n, 18 + n % 9) for n in range(96)]
    workspace = make_corpus(tmp_path, posts)
    sampling.freeze(workspace, "some", sampling.Rules(per_cell=2))
    with workspace.open() as db:
        members = {
            id for (id,) in db.execute(f"SELECT id FROM posts WHERE {sampling.IN_SAMPLE}", ["some"])
        }
    posts = [each for each in posts if not sample or each.id in members]
    rng = random.Random(0)
    for phrase in (" ".join(rng.choices(WORDS, k=size)) for size in (1, 1, 2, 2)):
        concordance = Concordance(workspace, Query(phrase, sample=sample))
        expected = [p.id for p in posts for _ in re.findall(rf"\b{phrase}\b", p.text.lower())]
        assert sorted(hit.post for hit in concordance) == sorted(expected)
        assert concordance.complete and concordance.rates()[0].posts == len(posts)
