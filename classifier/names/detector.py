"""Finds the names of people, places and organisations with the trained model."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast, get_args

import numpy as np
from numpy.typing import NDArray

from classifier.model_folder import BadModel, read_model
from classifier.names.features import Candidates
from classifier.names.lexicon import Group, Lexicon, Suspicion
from classifier.names.mention import MAX_INITIALS, PARTICLES, Kind, Mention, Usage
from classifier.names.network import CLASSES, NameNetwork
from classifier.names.words import Flags, Ints, Shape, Words
from classifier.tokens import token_spans

SHIPPED = Path(__file__).resolve().parents[1] / "shipped" / "names"
BATCH = 100_000  # characters; the arrays of a larger batch no longer fit the processor's cache
AS_OFTEN_CAPITALISED = 9  # the `title_lead` of a word that is written either way
USUALLY_CAPITALISED = 10  # a `title_lead` from which a word has hardly any use but as a name
RARE = 4  # a `frequency` up to which the same holds
# Among names, or where the post has the same word as a name, this share of the evidence will do.
BENEFIT_OF_DOUBT = 0.1
CAREFUL = 0.04  # the share of capitalised words in ordinary prose is above this
PLAIN_THRESHOLD = 0.5
MIN_COINED = 8  # letters
TOKEN_REACH = 30  # characters read beside a word whose neighbours decide what it is

_WITHIN_A_NAME = re.compile(rf"[ '’-]| {PARTICLES}")
_WITHIN_A_PLACE = re.compile(r"[ '’-]| (?:of|&|upon) |['’]s? |(?<=\b[SMF]t)\. ")
_GENDER = re.compile(r"[mfwtx]|nb|t[mf]|mtf|ftm", re.IGNORECASE)
_ABBREVIATION = re.compile(
    r"\b(?:S\.O|U\.K|U\.S(?:\.A)?|Ph\.D|P\.S|T\.V|E\.G|I\.E)\b", re.IGNORECASE
)
_EMPLOYED = re.compile(
    r"""\b(?: work(?:s|ed|ing)?\ (?:at|for) | (?:employed|hired)\ (?:by|at) | attend(?:s|ed|ing)?
      | (?: job|shift|position|manager|employee|student|teach\w*|stud\w+|intern\w*|stationed)s?\ at
      | (?: graduat\w+|fired|laid\ off)\ from )\ \Z""",
    re.IGNORECASE | re.VERBOSE,
)
_USAGES = get_args(Usage)


class Detector:
    def __init__(self, folder: Path) -> None:
        description, arrays = read_model(folder)
        self.threshold: float = description["threshold"]
        self.lexicon = Lexicon(arrays)
        if list(description["features"].items()) != list(feature_layout(self.lexicon).items()):
            raise BadModel(f"the model in {folder} has other features; reinstall cohort-harvest")
        self._network = NameNetwork(arrays)

    def find(self, posts: Sequence[Sequence[str]]) -> list[list[list[Mention]]]:
        """For each text of each post, its names in order. A post's texts inform one another."""
        found = (mentions for batch in _batches(posts) for mentions in self._find(batch))
        return [[next(found) for _ in post] for post in posts]

    def _find(self, posts: Sequence[Sequence[str]]) -> list[list[Mention]]:
        words = Words(posts, self.lexicon.alphabet)
        candidates = Candidates(words, self.lexicon)
        if not len(candidates.at):
            return [[] for _ in words.texts]
        probabilities = self._network.probabilities(candidates)
        belief = 1 - probabilities[:, 0]
        possible = belief > self.threshold * BENEFIT_OF_DOUBT
        needed = np.where(_plain(candidates), PLAIN_THRESHOLD, self.threshold)
        names = _without_lookalikes(candidates, (belief > needed) | _coined(candidates))
        names |= possible & _among_names(candidates, names)
        names = _spread(candidates, _extend(candidates, names, possible), possible)
        employers, kinds = _employers(candidates), _kinds(candidates, probabilities)
        kinds[employers & (candidates.fact("given") == 0)] = CLASSES.index("organisation")
        return _mentions(candidates, _without_lookalikes(candidates, names | employers), kinds)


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


def _plain(candidates: Candidates) -> Flags:
    """Ordinary words in lower case, from a writer who does use capitals."""
    lead = candidates.fact("title_lead")
    ordinary = (lead > 0) & (lead < AS_OFTEN_CAPITALISED)
    return ordinary & (candidates.shape == Shape.LOWER) & (candidates.capitals > CAREFUL)


def _coined(candidates: Candidates) -> Flags:
    """Words run together and on no list, as in a username: "QuietRiverOtter"."""
    long = candidates.words.length[candidates.at] >= MIN_COINED
    unlisted = (candidates.shape == Shape.MIXED) & (candidates.fact("frequency") == 0)
    return long & unlisted & ~candidates.words.is_any("/")[candidates.at - 1]  # not r/SomeForum


def _employers(candidates: Candidates) -> Flags:
    """Every mention of a firm, or of a word in no dictionary, where someone works or studies.

    The network has seen few of these, and misses "works at subway" and "attends UBA".
    """
    words, group = candidates.words, candidates.fact("group")
    unusual = (group == Group.NONE) & (candidates.fact("suspicion") == Suspicion.ALWAYS)
    found = unusual | (group == Group.COMPANY)
    asked = np.flatnonzero(found)
    found[asked] = [
        bool(_EMPLOYED.search(words.texts[number], max(start - TOKEN_REACH, 0), start))
        for number, start, _ in words.locate(candidates.at[asked])
    ]
    return np.logical_or.reduceat(found, candidates.group_starts)[candidates.group]


def _among_names(candidates: Candidates, names: Flags) -> Flags:
    """Capitals listed with a name ("Mara, Sky"), and letters in a post that uses initials."""
    words, at = candidates.words, candidates.at
    is_name = np.zeros(len(words.start), bool)
    is_name[at[names]] = True
    comma = words.is_any(",&/+")
    listed = comma[at - 1] & is_name[at - 2] | comma[at + 1] & is_name[at + 2]
    letter, post = candidates.shape == Shape.CAPITAL_LETTER, words.post[at]
    return listed & (candidates.shape >= Shape.TITLE) | letter & np.isin(post, post[names & letter])


def _extend(candidates: Candidates, names: Flags, possible: Flags) -> Flags:
    """Takes in the other half of "Rose Marsh", "Ji-woo" or "new york"."""
    words, at = candidates.words, candidates.at
    is_name = np.zeros(len(words.start), bool)
    is_name[at[names]] = True
    hyphen = words.is_any("-") & (words.start == np.roll(words.end, 1))
    beside = is_name[at - 1 - hyphen[at - 1]] | is_name[at + 1 + hyphen[at + 1]]
    fits = (candidates.shape >= Shape.MIXED) | (candidates.in_place > 0) | hyphen[at - 1]
    return names | possible & beside & fits


def _spread(candidates: Candidates, names: Flags, possible: Flags) -> Flags:
    """One mention left behind gives away all the others, so only a plain word may stay."""
    is_name = np.logical_or.reduceat(names, candidates.group_starts)[candidates.group]
    words, at = candidates.words, candidates.at
    letter = words.length[at] == 1
    only_a_name = ~letter & (
        (candidates.stem_fact("title_lead") >= USUALLY_CAPITALISED)
        | (candidates.stem_fact("frequency") <= RARE)
    )
    # "AB" is the same name again, but "WILL" is more likely a shouted word.
    short = words.length[at] <= MAX_INITIALS
    capital = (candidates.shape == Shape.TITLE) | short & (candidates.shape >= Shape.UPPER)
    opens_as_name = np.where(letter, words.first[at] != ord("a"), possible)
    return names | is_name & (only_a_name | capital & (candidates.mid_sentence | opens_as_name))


def _kinds(candidates: Candidates, probabilities: NDArray[np.float32]) -> Ints:
    """One kind for all of a word's mentions, so that they get one surrogate."""
    votes = probabilities.copy()
    mapped = (candidates.fact("place") > 0) | (candidates.fact("group") == Group.REGION)
    votes[:, CLASSES.index("place")] *= np.where(mapped | (candidates.in_place > 0), 2, 0.5)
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


def _mentions(candidates: Candidates, names: Flags, kinds: Ints) -> list[list[Mention]]:
    """Joins neighbouring words into names, and sorts these into their texts."""
    words = candidates.words
    chosen = np.flatnonzero(names)
    chosen = chosen[np.argsort(candidates.at[chosen])]
    usages = candidates.stem_fact("usage")[chosen].tolist()
    found: list[list[Mention]] = [[] for _ in words.texts]
    located = words.locate(candidates.at[chosen])
    for (number, start, end), kind, usage in zip(located, kinds[chosen], usages, strict=True):
        mention = Mention(start, end, cast(Kind, CLASSES[kind]), _USAGES[usage])
        if found[number]:
            last = found[number][-1]
            within = _WITHIN_A_NAME if last.kind == "person" else _WITHIN_A_PLACE
            if within.fullmatch(words.texts[number], last.end, start):
                joint = mention.kind if mention.kind == "organisation" else last.kind
                mention = found[number].pop()._replace(end=end, kind=joint)
        found[number].append(mention)
    return found
