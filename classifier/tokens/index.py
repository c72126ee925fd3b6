"""Finds cue words in a text, so that a costly pattern is tried only where it can match."""

from string import ascii_lowercase

_LETTERS_ONLY = bytes(byte if chr(byte) in ascii_lowercase else 32 for byte in range(256))

Cues = frozenset[bytes]


def cues(words: str) -> Cues:
    return frozenset(words.encode().split())


class WordIndex:
    """The runs of letters in a folded text. Bytes split and hash quicker than strings do.

    >>> WordIndex("a cat, 2cats, a cat").places(cues("cat dog"))
    [2, 16]
    """

    def __init__(self, text: str) -> None:
        # One byte for each character. The end of "I'm" is no word: it would pass for a gender.
        plain = f" {text} ".encode("ascii", "replace").replace(b"'m", b"  ")
        self._spaced = plain.translate(_LETTERS_ONLY)
        self.in_order = self._spaced.split()
        self.words = set(self.in_order)

    def places(self, wanted: Cues) -> list[int]:
        """Where those words start, in order."""
        found = []
        for word in self.words & wanted:
            needle, place = b" %b " % word, -1
            while (place := self._spaced.find(needle, place + 1)) >= 0:
                found.append(place)
        return sorted(found)
