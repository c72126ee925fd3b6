"""The record that the corpus stores and exports."""

import msgspec


class Post(msgspec.Struct, frozen=True):
    """A pseudonymised post. Nothing in it describes anyone but the author."""

    id: str  # keyed hash
    author: str | None  # keyed hash; None for a missing or deleted account, which is not one person
    subreddit: str
    month: str  # YYYY-MM
    age: int | None  # None when the author gave only a range
    birth_year: int | None
    gender: str
    title: str
    text: str
