"""A title or a body, read once for everything that looks at it."""

import re
from collections.abc import Sequence
from itertools import cycle

from classifier.author.roles import Role, read_roles
from classifier.tokens.folding import fold
from classifier.tokens.grammar import tokens_in
from classifier.tokens.index import WordIndex, index_all
from classifier.tokens.particulars import is_listed
from classifier.tokens.token import REACH, DemographicToken

_QUOTATION = re.compile(r'"(?<![\w.,!?]")[^"\n]{1,400}"')
# Speech with no double quotation marks: `he said: I'm 45`, `she wrote 'I am 45'`.
_SPEECH_OPENS = re.compile(
    r"(?:\b(?:he|she|they) (?:said|says|wrote|texted|replied)(?: me)?[:,] |[ :]')i(?:'?m| am) "
    r"[a-z ]{0,12}$"
)
_BESIDE = 14  # characters
_MAY_BE_LISTED = {Role.CLOSING, Role.LOOSE, Role.IN_PASSING, Role.BEFORE_NOUN, Role.OTHER}


def read_posts(posts: Sequence[tuple[str, str]]) -> list[tuple["Text", "Text"]]:
    """The title and the body of each post."""
    written = [text for post in posts for text in post]
    folded = list(map(fold, written))
    texts = map(Text, written, folded, index_all(folded), cycle(("title", "body")))
    return list(zip(texts, texts, strict=True))


class Text:
    def __init__(self, written: str, folded: str, index: WordIndex, place: str) -> None:
        self.written, self.folded, self.index, self.place = written, folded, index, place
        self.tokens = tokens_in(self.folded, self.index) if folded else []
        if place == "body" and self.tokens:
            self.tokens = _unquoted(self.folded, self.tokens)
        self.readings = read_roles(self.folded, self.tokens) if self.tokens else []
        if place == "body":
            self._find_lists()

    def _find_lists(self) -> None:
        """A list of particulars counts as a tag that opens the body, wherever it stands."""
        for at, (token, reading) in enumerate(zip(self.tokens, self.readings, strict=True)):
            if reading.role in _MAY_BE_LISTED and is_listed(self.folded, token):
                neighbours = self.tokens[max(0, at - 1) : at + 2]
                if not any(_is_a_pair(token, other) for other in neighbours):
                    self.readings[at] = reading._replace(role=Role.OPENING)


def _is_a_pair(one: DemographicToken, other: DemographicToken) -> bool:
    gap = max(one.start - other.end, other.start - one.end)
    differ = one.youngest != other.youngest or {one.gender, other.gender} == {"female", "male"}
    return gap < _BESIDE and differ and other.youngest is not None


def _unquoted(text: str, tokens: list[DemographicToken]) -> list[DemographicToken]:
    """Leaves out what other people say of themselves."""
    quoted = bytearray(len(text))
    for match in _QUOTATION.finditer(text):
        quoted[match.start() : match.end()] = b"\1" * len(match[0])
    return [
        token
        for token in tokens
        if token.form == "bracketed"
        or not (
            quoted[token.start]
            or _SPEECH_OPENS.search(text, max(0, token.start - REACH), token.start)
        )
    ]
