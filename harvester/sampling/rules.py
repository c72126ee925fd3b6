"""What a sample asks of its posts."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, Self

import msgspec

from harvester.errors import InputError

PRESETS: dict[str, dict[str, Any]] = {
    "thesis": {
        "min_words": 250,
        "max_words": 750,
        "min_sentences": 25,
        "max_sentences": 75,
        "words_by": "nltk",
    }
}
# Punkt's trained English model would need a download. These stand in for its abbreviations.
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "jr", "vs", "e.g", "i.e", "a.m", "p.m"}


class Rules(msgspec.Struct, frozen=True):
    """Lengths are of the body, and include both limits."""

    per_cell: int = 5  # female posts, and male posts, for each birth year
    seed: int = 0
    strict: bool = False  # a thin year gives equally few of both
    min_words: int = 50
    max_words: int | None = None
    min_sentences: int = 0
    max_sentences: int | None = None
    words_by: Literal["spaces", "nltk"] = "spaces"

    def __post_init__(self) -> None:
        if self.per_cell < 1:
            raise InputError("--per-cell must be 1 or more")
        for unit, least, most in (
            ("words", self.min_words, self.max_words),
            ("sentences", self.min_sentences, self.max_sentences),
        ):
            if most is not None and most < least:
                raise InputError(
                    f"no post has at least {least} {unit} and at most {most}; "
                    f"lower --min-{unit} or raise --max-{unit}"
                )

    @classmethod
    def from_preset(cls, preset: str | None, **changes: Any) -> Self:
        """The preset's rules, or the default ones, with those of the changes that are not None."""
        if preset is not None and preset not in PRESETS:
            raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
        given = {name: value for name, value in changes.items() if value is not None}
        return cls(**{**PRESETS.get(preset or "", {}), **given})

    @property
    def reads_text(self) -> bool:
        """Whether the stored word count is too little to decide on a post."""
        return self.words_by == "nltk" or self.min_sentences > 0 or self.max_sentences is not None

    def admits(self, text: str) -> bool:
        """Applies the limits that are counted with NLTK."""
        split, tokenize = _nltk()
        sentences = split(text)
        if not _within(len(sentences), self.min_sentences, self.max_sentences):
            return False
        return self.words_by != "nltk" or _within(
            sum(len(tokenize(sentence)) for sentence in sentences), self.min_words, self.max_words
        )


def _within(count: int, least: int, most: int | None) -> bool:
    return least <= count and (most is None or count <= most)


@cache
def _nltk() -> tuple[Callable[[str], list[str]], Callable[[str], list[str]]]:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer
    from nltk.tokenize.treebank import TreebankWordTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = _ABBREVIATIONS
    return PunktSentenceTokenizer(parameters).tokenize, TreebankWordTokenizer().tokenize
