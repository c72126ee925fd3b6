"""Finds contacts and records by pattern, and names with the trained model and the word lists."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast, get_args

import numpy as np
from numpy.typing import NDArray

from classifier.model_folder import BadModel, read_model
from classifier.names import cues
from classifier.names.contacts import CONTACT_RULES
from classifier.names.features import Candidates
from classifier.names.lexicon import Group, Lexicon
from classifier.names.mention import MAX_INITIALS, PARTICLES, Kind, Mention, Usage
from classifier.names.network import CLASSES, NameNetwork
from classifier.names.patterns import apply_rules
from classifier.names.records import RECORD_RULES
from classifier.names.spreading import spread_employers, spread_names, whole_firms
from classifier.names.standing import LIKELY, Standing
from classifier.names.vocabulary import Vocabulary
from classifier.names.words import Flags, Ints, Words
from classifier.tokens import token_spans

SHIPPED = Path(__file__).resolve().parents[1] / "shipped" / "names"
VOCABULARY = SHIPPED / "vocabulary"
BATCH = 200_000  # characters; the arrays of a larger batch no longer fit the processor's cache
# Among names, or where the post has the same word as a name, this share of the evidence will do.
BENEFIT_OF_DOUBT = 0.1
PERSON, PLACE, FIRM = map(CLASSES.index, ("person", "place", "organisation"))
TOKEN_REACH = 30  # characters read beside a word whose neighbours decide what it is

_WITHIN_A_NAME = re.compile(rf"[ '’-]| {PARTICLES}")
_WITHIN_A_PLACE = re.compile(r"[ '’-]| (?:of|&|upon) |['’]s? |(?<=\b[SMF]t)\. ")
_GENDER = re.compile(r"[mfwtx]|nb|t[mf]|mtf|ftm", re.IGNORECASE)
# Nobody has four initials, though a school may: "at U.C.L.A.".
_ABBREVIATION = re.compile(
    r"\b(?:S\.O|U\.K|U\.S(?:\.A)?|Ph\.D|P\.S|T\.V|E\.G|I\.E|D\.O\.B"
    r"|(?<!\w\.)(?<!\b(?:at|in|to) )[A-Z](?:\.[A-Z]){3,9})\b",
    re.IGNORECASE,
)
# What makes a name part of a username: "tobin.quillfeather", "tobin1994".
_OF_A_HANDLE = re.compile(r"\.(?P<word>[a-z]{3,30}+)\d{0,6}|\d{2,6}\b")
_USAGES = get_args(Usage)


class Detector:
    def __init__(self, folder: Path) -> None:
        description, arrays = read_model(folder)
        self.threshold: float = description["threshold"]
        self.lexicon = Lexicon(arrays)
        if list(description["features"].items()) != list(feature_layout(self.lexicon).items()):
            raise BadModel(f"the model in {folder} has other features; reinstall cohort-harvest")
        self._network = NameNetwork(arrays)
        self.vocabulary = Vocabulary(read_model(folder / VOCABULARY.name)[1])

    def read(self, posts: Sequence[Sequence[str]]) -> Words:
        return Words(posts, self.lexicon.alphabet)

    def by_pattern(self, words: Words) -> list[list[Mention]]:
        """For each text, its contacts and records. They may overlap; the likelier kind is first."""
        return apply_rules([*RECORD_RULES, *CONTACT_RULES], words, self.vocabulary)

    def names(self, words: Words) -> list[list[Mention]]:
        """For each text, its names in order. A post's texts inform one another."""
        (aliases, rests), employers = cues.aliases(words), cues.employers(words)
        cued = aliases | rests | cues.near_employers(words, employers)
        candidates = Candidates(words, self.lexicon, cued)
        if not len(at := candidates.at):
            return [[] for _ in words.texts]
        beliefs = self._network.probabilities(candidates)
        standing = Standing(candidates, self.vocabulary, beliefs)
        free = ~standing.spared()
        possible = free & (standing.belief > self.threshold * BENEFIT_OF_DOUBT)
        names = _without_lookalikes(candidates, free & standing.names(self.threshold))
        names = free & spread_names(candidates, standing, names, possible)

        # What the writer calls an alias or an employer goes, whatever the lists say.
        aliases = standing.aliases(aliases[at], rests[at]) | standing.families()
        employers = spread_employers(candidates, standing, standing.employers(employers[at]))
        kinds = _kinds(candidates, beliefs)
        places = free & standing.plainly_places()
        kinds[places & ~(names & (kinds == PERSON))] = PLACE
        kinds[aliases] = PERSON
        kinds[employers & ((candidates.fact("given") == 0) | (standing.person < LIKELY))] = FIRM
        firms = free & whole_firms(candidates, standing, names & (kinds == FIRM))
        kinds[firms] = FIRM
        names = _without_lookalikes(candidates, names | places | aliases | employers | firms)
        return _mentions(candidates, names, kinds, self.vocabulary)


@cache
def shipped_detector() -> Detector:
    return Detector(SHIPPED)


def feature_layout(lexicon: Lexicon) -> dict[str, int]:
    """The features that this code computes, and how many values each has."""
    candidates = Candidates(Words([["Mara"]], lexicon.alphabet), lexicon)
    return {name: size for name, size, _ in candidates.features()}


def batches(posts: Sequence[Sequence[str]]) -> Iterator[slice]:
    first = size = 0
    for last, post in enumerate(posts, 1):
        size += sum(map(len, post))
        if size >= BATCH or last == len(posts):
            yield slice(first, last)
            first, size = last, 0


def _kinds(candidates: Candidates, probabilities: NDArray[np.float32]) -> Ints:
    """One kind for all of a word's mentions, so that they get one surrogate."""
    votes = probabilities.copy()
    mapped = (candidates.fact("place") > 0) | (candidates.fact("group") == Group.REGION)
    votes[:, PLACE] *= np.where(mapped | (candidates.in_place > 0), 2, 0.5)
    totals = np.add.reduceat(votes[:, 1:], candidates.group_starts)
    return 1 + totals.argmax(axis=1)[candidates.group]


def _without_lookalikes(candidates: Candidates, names: Flags) -> Flags:
    """Spares the letters of demographic tokens (`[25 F]`, `(NB, 30)`), and those of "my S.O."."""
    words, names = candidates.words, names.copy()
    short = np.flatnonzero(names & (words.length[candidates.at] <= 3))
    for index, (number, start, end) in zip(short, words.locate(candidates.at[short]), strict=True):
        text = words.texts[number]
        shift = max(start - TOKEN_REACH, 0)
        around = text[shift : end + TOKEN_REACH]
        spared = [match.span() for match in _ABBREVIATION.finditer(around)]
        if _GENDER.fullmatch(text, start, end):
            spared += token_spans(around)
        names[index] = not any(left <= start - shift < right for left, right in spared)
    return names


def _mentions(
    candidates: Candidates, names: Flags, kinds: Ints, vocabulary: Vocabulary
) -> list[list[Mention]]:
    """Joins neighbouring words into names, and sorts these into their texts."""
    words = candidates.words
    chosen = np.flatnonzero(names)
    chosen = chosen[np.argsort(candidates.at[chosen])]
    usages = candidates.stem_fact("usage")[chosen].tolist()
    found: list[list[Mention]] = [[] for _ in words.texts]
    located = words.locate(candidates.at[chosen])
    for (number, start, end), kind, usage in zip(located, kinds[chosen], usages, strict=True):
        text, mentions = words.texts[number], found[number]
        if mentions and start < mentions[-1].end:
            continue
        mention = Mention(start, end, cast(Kind, CLASSES[kind]), _USAGES[usage])
        rest = _OF_A_HANDLE.match(text, end)
        if rest and end - start > MAX_INITIALS and vocabulary.is_coined(rest["word"] or rest[0]):
            mention = Mention(start, rest.end(), "handle")
        elif mentions and (last := mentions[-1]).kind != "handle":
            within = _WITHIN_A_NAME if last.kind == "person" else _WITHIN_A_PLACE
            if within.fullmatch(text, last.end, start):
                joint = mention.kind if mention.kind == "organisation" else last.kind
                mention = mentions.pop()._replace(end=end, kind=joint)
        mentions.append(mention)
    return found
