"""A post's own wording: with one kind of apostrophe, and without what the anonymiser put in."""

import re
from functools import cache

from adapt.text.documents import Span
from harvester.corpus.posts import Post

# Keyboards differ by era and device, so the shape of a quotation mark tells nothing of an author.
_STRAIGHT = {"’": "'", "‘": "'", "´": "'", "ʼ": "'", "“": '"', "”": '"'}


def straightened(text: str) -> str:
    """No character moves."""
    if not text.isascii():
        for curly, straight in _STRAIGHT.items():
            text = text.replace(curly, straight)
    return text


def surrogates_in(post: Post, field: str) -> list[Span]:
    """Where a post was stored without marks, whatever could be a surrogate is taken for one."""
    marked = post.spans(field)
    if marked is not None:
        return marked
    from harvester.anonymiser.surrogates import STAND_IN

    text, names = getattr(post, field), _possible_names()
    spans = [found.span() for found in STAND_IN.finditer(text)]
    return spans + [word.span() for word in re.finditer(r"\w+", text) if word[0].lower() in names]


@cache
def _possible_names() -> set[str]:
    from harvester.anonymiser.pools import GENERIC_WORDS, POOLS

    words = {word.lower() for pool in POOLS.values() for name in pool for word in name.split()}
    # "New Orleans" and "I'd" must not cost every post its "new" and its "d".
    return words - GENERIC_WORDS - {"new", "town", "worth", "d", "s", "t"}
