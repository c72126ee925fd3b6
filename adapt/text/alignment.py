"""Finds words and sentences in a text, whatever an editor or a tool did to its white space."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from adapt.text.documents import Span

# What word processors do to quotes and dashes. Each character stays one character.
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_VISIBLE = re.compile(r"\S")


def squeezed(text: str) -> str:
    """Text without its white space, which editors and file formats feel free to change."""
    return "".join(text.split())


def comparable(text: str) -> str:
    return squeezed(text).translate(_PLAIN)


def locate(text: str, pieces: Iterable[str]) -> Iterator[Span]:
    """The spans of pieces that, white space aside, spell the text from its start."""
    visible = (found.start() for found in _VISIBLE.finditer(text))
    for piece in pieces:
        places = list(islice(visible, len(squeezed(piece))))
        yield places[0], places[-1] + 1
