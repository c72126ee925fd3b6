"""Finds the names of people, places and organisations with the trained model."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from classifier.model_folder import BadModel, read_model
from classifier.names.features import Candidates
from classifier.names.lexicon import Lexicon
from classifier.names.mention import Kind, Mention, Usage
from classifier.names.network import Network
from classifier.names.words import Flags, Shape, Words
from classifier.tokens import token_spans

SHIPPED = Path(__file__).resolve().parents[1] / "shipped" / "names"
BATCH = 100_000  # characters; the arrays of a larger batch no longer fit the processor's cache
USUALLY_CAPITALISED = 10  # a `title_lead` from which a word has hardly any use but as a name

_WITHIN_A_NAME = re.compile(r"[ '’-]")
_WITHIN_A_PLACE = re.compile(r"[ '’-]| (?:of|&|upon) |['’]s ")
_GENDER = re.compile(r"[mfwtx]|nb|t[mf]|mtf|ftm", re.IGNORECASE)
_KINDS: tuple[Kind, ...] = ("person", "place", "organisation")
_USAGES = get_args(Usage)


class Detector:
    def __init__(self, folder: Path) -> None:
        description, arrays = read_model(folder)
        self.threshold: float = description["threshold"]
        self._lexicon = Lexicon(arrays)
        if list(description["features"].items()) != list(feature_layout(self._lexicon).items()):
            raise BadModel(f"the model in {folder} has other features; reinstall cohort-harvest")
        self._network = Network(arrays)

    def find(self, posts: Sequence[Sequence[str]]) -> list[list[list[Mention]]]:
        """For each text of each post, its names in order. A post's texts inform one another."""
        found = (mentions for batch in _batches(posts) for mentions in self._find(batch))
        return [[next(found) for _ in post] for post in posts]

    def _find(self, posts: Sequence[Sequence[str]]) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for post in posts for _ in post]
        words = Words(posts, self._lexicon.alphabet)
        candidates = Candidates(words, self._lexicon)
        if not len(candidates.at):
            return found
        probabilities = self._network.probabilities(candidates)
        names = _without_genders(candidates, probabilities[:, 0] < 1 - self.threshold)
        names = _without_genders(candidates, _spread(candidates, names))
        # One kind for all of a word's mentions, so that they get one surrogate.
        votes = np.add.reduceat(probabilities[:, 1:], candidates.group_starts)
        kinds = votes.argmax(axis=1)[candidates.group]

        chosen = np.flatnonzero(names)
        chosen = chosen[np.argsort(candidates.at[chosen])]
        starts, ends = words.start[candidates.at[chosen]], words.end[candidates.at[chosen]]
        texts = np.searchsorted(words.text_starts, starts, "right") - 1
        columns = (
            texts,
            words.text_starts[texts],
            starts,
            ends,
            kinds[chosen],
            candidates.stem_fact("usage")[chosen],
        )
        for text, shift, start, end, kind, usage in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            mention = Mention(start - shift, end - shift, _KINDS[kind], _USAGES[usage])
            if found[text]:
                last = found[text][-1]
                within = _WITHIN_A_NAME if last.kind == "person" else _WITHIN_A_PLACE
                if within.fullmatch(words.text, last.end + shift, start):
                    kind = "organisation" if mention.kind == "organisation" else last.kind
                    mention = found[text].pop()._replace(end=mention.end, kind=kind)
            found[text].append(mention)
        return found


@cache
def shipped_detector() -> Detector:
    return Detector(SHIPPED)


def feature_layout(lexicon: Lexicon) -> dict[str, int]:
    """The features that this code computes, and how many values each has."""
    candidates = Candidates(Words([["Mara"]], lexicon.alphabet), lexicon)
    return {name: size for name, size, _ in candidates.features()}


def _batches(posts: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    first = size = 0
    for last, post in enumerate(posts, 1):
        size += sum(map(len, post))
        if size >= BATCH or last == len(posts):
            yield posts[first:last]
            first, size = last, 0


def _spread(candidates: Candidates, names: Flags) -> Flags:
    """One mention left behind gives away all the others, so only a plain word may stay."""
    is_name = np.logical_or.reduceat(names, candidates.group_starts)[candidates.group]
    lead = candidates.stem_fact("title_lead")
    letter = candidates.words.length[candidates.at] == 1
    only_a_name = (
        (lead >= USUALLY_CAPITALISED) | (candidates.stem_fact("frequency") <= 4)
    ) & ~letter
    capital = (candidates.shape == Shape.TITLE) | (candidates.shape == Shape.CAPITAL_LETTER)
    article = letter & (candidates.words.first[candidates.at] == ord("a"))
    marked = capital & (candidates.mid_sentence | letter & ~article)
    return names | is_name & (only_a_name | marked)


def _without_genders(candidates: Candidates, names: Flags) -> Flags:
    """Spares the letters of demographic tokens, such as `[25 F]` and `(NB, 30)`."""
    words, names = candidates.words, names.copy()
    for index in np.flatnonzero(names & (words.length[candidates.at] <= 3)).tolist():
        start, end = words.start[candidates.at[index]], words.end[candidates.at[index]]
        if _GENDER.fullmatch(words.text, start, end):
            shift = max(start - 30, 0)
            tokens = token_spans(words.text[shift : end + 30])
            names[index] = not any(a <= start - shift < b for a, b in tokens)
    return names
