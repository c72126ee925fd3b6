"""Finds names by their capitals in mid-sentence."""

import re
from collections.abc import Sequence

from classifier.names.mention import Mention

_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def find_names(posts: Sequence[Sequence[str]]) -> list[list[list[Mention]]]:
    return [
        [[Mention(*m.span(), "person") for m in _CAPITAL.finditer(text)] for text in texts]
        for texts in posts
    ]
