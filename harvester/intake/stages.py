"""From raw posts to pseudonymised ones. No stage reads or writes the workspace, so a batch can be
prepared in any process, and only what may be stored comes back from it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from classifier.author import AuthorModel, Identification, identify
from harvester.anonymiser import Anonymised, Passage, anonymise
from harvester.corpus.key import Key
from harvester.corpus.posts import StoredPost, Surrogate, indexed
from harvester.intake.cleaning import clean_body, clean_title
from harvester.sources.base import RawPost

Identified = tuple[RawPost, Identification]


def prepare(
    posts: Sequence[RawPost], key: Key, model: AuthorModel | None = None, settled: bool = True
) -> tuple[list[StoredPost], Counter[str]]:
    """The posts fit to store, and how many of the others were dropped for each reason."""
    dropped: Counter[str] = Counter()
    adults = list(_adults_only(_identified(list(map(_cleaned, posts)), model), dropped))
    return list(_pseudonymised(adults, key, settled)), dropped


def _cleaned(post: RawPost) -> RawPost:
    return replace(post, title=clean_title(post.title), body=clean_body(post.body))


def _identified(posts: Sequence[RawPost], model: AuthorModel | None) -> Iterator[Identified]:
    return zip(posts, identify([(post.title, post.body) for post in posts], model), strict=True)


def _adults_only(posts: Iterable[Identified], dropped: Counter[str]) -> Iterator[Identified]:
    for post, author in posts:
        if reason := author.drop_reason:
            dropped[reason] += 1
        else:
            yield post, author


def _pseudonymised(posts: Sequence[Identified], key: Key, settled: bool) -> Iterator[StoredPost]:
    passages = [
        Passage(
            texts=(post.title, post.body),
            # A rerun must choose the same surrogates, and no one without the key may foresee them.
            seed=key.digest("surrogates", post.id),
            known=(post.author,) if post.author else (),
        )
        for post, _ in posts
    ]
    for (post, author), (title, body) in zip(posts, anonymise(passages), strict=True):
        stored = StoredPost(
            id=key.post(post.id),
            author=key.author(post.author) if post.author else None,
            subreddit=post.subreddit,
            month=post.month,
            age=author.age,
            birth_year=None
            if author.age is None
            else time.gmtime(post.created).tm_year - author.age,
            gender=author.gender or "unknown",
            title=title.text,
            text=body.text,
            words=len(body.text.split()),
            fingerprint=_fingerprint(post, key),
            stated_in=author.stated_in or "title",
            settled=settled,
            surrogates=marks(title, body),
        )
        yield indexed(stored)


def marks(title: Anonymised, body: Anonymised) -> tuple[Surrogate, ...]:
    return (
        *(Surrogate("title", mark.start, mark.end, mark.kind) for mark in title.surrogates),
        *(Surrogate("text", mark.start, mark.end, mark.kind) for mark in body.surrogates),
    )


def _fingerprint(post: RawPost, key: Key) -> int:
    # Taken before anonymising, which gives each copy of a text other surrogates.
    words = " ".join((post.body or post.title).lower().split())
    return int.from_bytes(key.digest("repost", words, 8), signed=True)
