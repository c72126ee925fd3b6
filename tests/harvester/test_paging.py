import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.corpus.coverage import Period, union, without
from harvester.sources.base import RawPost
from harvester.sources.network.paging import Reply, read_span
from harvester.sources.network.source import SourceError


def seconds(spans):
    return {second for span in spans for second in range(*span)}


SPANS = st.lists(st.builds(Period, st.integers(0, 30), st.integers(0, 30)), max_size=6)


@given(SPANS, SPANS)
def test_span_arithmetic_agrees_with_sets(spans, holes):
    left = without(spans, holes)
    assert seconds(left) == seconds(spans) - seconds(holes)
    assert left == union(left)


def posts_at(times):
    return [RawPost(str(number), "r", time, "title", "body") for number, time in enumerate(times)]


def simulate(seed, *, capped, fail_at=None):
    """Posts, the span, the ids yielded and the seconds claimed, from a random archive."""
    rng = random.Random(seed)
    posts = posts_at(rng.choices(range(5, 45), k=rng.randrange(80)))
    span, inclusive, size = Period(10, 40), rng.random() < 0.5, rng.randrange(2, 9)
    requests = 0

    def ask(after, before):
        nonlocal requests
        if (requests := requests + 1) == fail_at:
            raise SourceError
        rows = [p for p in posts if after - inclusive < p.created < before + inclusive]
        rng.shuffle(rows)
        rows = sorted(rows, key=lambda post: post.created)[:size]
        return Reply(rows, [], full=not capped and len(rows) == size)

    ids, claimed = [], set()
    try:
        for page in read_span("archive", ask, span):
            ids += [post.id for post in page.posts]
            claimed |= seconds(page.covered)
            if not capped:
                assert {post.id for post in posts if post.created in claimed} <= set(ids)
    except SourceError:
        assert fail_at
    return posts, size, ids, claimed


def test_no_second_is_claimed_before_all_its_posts_are_yielded_and_only_crowded_ones_never():
    for seed in range(600):
        posts, size, ids, claimed = simulate(seed, capped=False)
        assert len(ids) == len(set(ids))
        times = [post.created for post in posts]
        assert {second for second in range(10, 40) if times.count(second) < size} <= claimed


def test_a_failure_claims_nothing_unread():
    for seed in range(300):
        posts, _, ids, claimed = simulate(seed, capped=False, fail_at=1 + seed % 9)
        assert {post.id for post in posts if post.created in claimed} <= set(ids)


def test_an_archive_with_smaller_pages_than_asked_for_loses_nothing_silently():
    for seed in range(600):
        posts, _, ids, claimed = simulate(seed, capped=True)
        assert {post.id for post in posts if post.created in claimed} <= set(ids)


def read(posts, page_size):
    def ask(after, before):
        return Reply([p for p in posts if after < p.created < before][: page_size()], [], False)

    pages = list(read_span("archive", ask, Period(10, 40)))
    claimed = seconds(span for page in pages for span in page.covered)
    return sum(len(page.posts) for page in pages), set(range(10, 40)) - claimed


@pytest.mark.parametrize(
    ("times", "result"),
    [([10, 11, 12, 12], (4, set())), ([12, 12], (2, set())), ([10, *[12] * 5], (4, {12}))],
)
def test_the_last_second_is_a_gap_only_if_it_fills_a_capped_page(times, result):
    assert read(posts_at(times), lambda: 3) == result


def test_a_page_that_was_cut_short_once_is_asked_for_again():
    sizes = itertools.cycle([2, 2, 6, 6])
    posts = posts_at([10 + number // 3 for number in range(30)] + [30])
    assert read(posts, sizes.__next__) == (31, set())


@pytest.mark.parametrize("times", [[30, 31, 32], [30], [1, 2], [50, 51], [38, 45], [32, 31, 30]])
def test_nothing_is_claimed_from_an_archive_that_repeats_one_page(times):
    claimed = []
    with pytest.raises(SourceError, match="posts would be missed"):
        for page in read_span("x", lambda *_: Reply(posts_at(times), [], False), Period(10, 40)):
            claimed += page.covered
    assert claimed == []
