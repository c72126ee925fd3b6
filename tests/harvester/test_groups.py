import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.corpus import store
from harvester.errors import InputError
from harvester.groups import Groups, median_year
from harvester.sampling import frozen_groups
from tests.harvester.invented_corpus import make_corpus, stored_post


@pytest.mark.parametrize(
    ("gender", "year", "names"),
    [
        ("female", 1989, ("female", "old", "female-old")),
        ("trans_male", 1990, ("male", "young", "male-young")),
        ("trans_female", None, ("female",)),
        ("nonbinary", 1995, ("young",)),
        (None, None, ()),
    ],
)
def test_an_author_is_in_the_groups_of_what_they_stated(gender, year, names):
    assert Groups.split_at(1990).of(gender, year) == names


def test_opposites_share_neither_gender_nor_band():
    groups = Groups.from_bands("1990-, -1979,1980–1989")
    assert groups.opposites("female") == ("male",)
    assert groups.opposites("1980-1989") == ("to-1979", "from-1990")
    assert groups.opposites("male-to-1979") == ("female-1980-1989", "female-from-1990")
    with pytest.raises(InputError, match="choose from female, male, to-1979"):
        groups.opposites("old")


@pytest.mark.parametrize("text", ["", "-", "1990", "1999-1990", "80-89", "1980-1990,1990-1999"])
def test_bands_that_are_unclear_are_refused(text):
    with pytest.raises(InputError):
        Groups.from_bands(text)


def test_ages_place_an_author_by_age_at_posting_and_not_by_birth():
    groups = Groups.from_ages("28+, 18-24")
    assert groups.names("age") == ("from-28", "18-24")
    assert groups.of("female", 1985, 24) == ("female", "18-24", "female-18-24")
    assert groups.of("female", 1985, 26) == groups.of("female", 1985, None) == ("female",)


@pytest.mark.parametrize("text", ["-", "25", "30-20", "1980-1989", "18-25,25-"])
def test_ages_that_are_unclear_are_refused(text):
    with pytest.raises(InputError):
        Groups.from_ages(text)


def test_bands_and_ages_exclude_each_other():
    assert Groups.chosen(None, None) is None
    with pytest.raises(InputError, match="not both"):
        Groups.chosen("1990-", "18-24")


@given(st.lists(st.integers(1980, 1990)))
def test_the_median_divides_as_evenly_as_any_year(years):
    def imbalance(split):
        return abs(sum(1 if year < split else -1 for year in years))

    split = median_year([*years, None])
    if len(set(years)) < 2:
        assert split is None
    else:
        assert imbalance(split) == min(map(imbalance, range(1980, 1992)))


def test_young_keeps_its_meaning_as_the_corpus_grows(tmp_path):
    workspace = make_corpus(tmp_path, [])
    assert frozen_groups(workspace).names() == ("female", "male")
    with workspace.open() as db:
        store.save_posts(db, [stored_post(n, birth_year=1980 + n) for n in range(4)])
        assert frozen_groups(workspace) == Groups.split_at(1982)
        store.save_posts(db, [stored_post(n, birth_year=2000) for n in range(4, 20)])
    assert frozen_groups(workspace) == Groups.split_at(1982)
    with pytest.raises(InputError, match="-1999,2000-"):
        frozen_groups(workspace, 2000)
