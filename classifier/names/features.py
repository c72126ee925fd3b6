"""Picks the few words that could be names, and describes each by a row of small numbers."""

from collections.abc import Iterator

import numpy as np

from classifier.names.lexicon import FACTS, Cue, Lexicon, Suspicion
from classifier.names.words import REACH, Flags, Ints, Keywords, Shape, Words

AFFIXES = 2048  # hash buckets for each kind of prefix or suffix
FAR_SENSES = 600  # further from the word, only the commonest words are told apart
HEADING = 0.6  # the share of capitalised words in a line from which capitals tell nothing
SHAPES = len(Shape)
MID_SENTENCE, AFTER_BRACKET, OPENING = range(3)

# Half of all candidates otherwise. With a capital in mid-sentence, all but "I" may be names.
_SMALL_WORDS = Keywords("i in my me he by or no do")

# A name a linguist can read, how many values it has, and its value for each candidate.
Feature = tuple[str, int, Ints]


class Candidates:
    """The possible names in a batch, ordered so that a post's mentions of a word lie together."""

    def __init__(self, words: Words, lexicon: Lexicon, cued: Flags | bool = False) -> None:
        self.words = words
        self._lexicon = lexicon
        self._rows = lexicon.rows(words.key)
        self._stem_keys, self._stem_rows = self._stems()
        self._cue = lexicon.facts["cue"].take(self._rows)
        self._position = _positions(words, self._cue == Cue.TITLE)
        self._in_place = self._place_pairs()

        at = self._select(cued)
        order = np.argsort(keys := self._post_and_stem(at), kind="stable")
        self.at = at[order]
        opens_group = np.diff(keys[order], prepend=-1) != 0
        self.group = np.cumsum(opens_group) - 1
        self.group_starts = np.flatnonzero(opens_group)
        self.shape = words.shape[self.at]
        self._rows_at = {offset: self._rows[self.at + offset] for offset in range(-REACH, REACH)}
        self._own_stem_rows = self._stem_rows[self.at]
        self.in_place = self._in_place[self.at]
        self.mid_sentence = self._position[self.at] == MID_SENTENCE
        self.capitals = self._capitals(np.flatnonzero(np.diff(words.post, prepend=-1)))
        self._line_capitals = self._capitals(np.flatnonzero(words.first == ord("\n")))
        self.in_a_heading = self._line_capitals > HEADING

    def fact(self, name: str, offset: int = 0) -> Ints:
        return self._lexicon.facts[name].take(self._rows_at[offset]).astype(np.intp)

    def stem_fact(self, name: str) -> Ints:
        return self._lexicon.facts[name].take(self._own_stem_rows).astype(np.intp)

    def anywhere(self, flags: Flags) -> Flags:
        """Whether any of a word's mentions in its post has the flag."""
        return np.logical_or.reduceat(flags, self.group_starts)[self.group]

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        """Over a word's mentions in its post."""
        return (np.bincount(self.group, values) / np.bincount(self.group))[self.group]

    def among_words(self, flags: Flags) -> Flags:
        """The same flags, for all the words of the batch."""
        spread = np.zeros(len(self.words.start), bool)
        spread[self.at[flags]] = True
        return spread

    def features(self) -> Iterator[Feature]:
        yield from self._spelling()
        yield from self._neighbours()
        yield from self._habits()

    def _capitals(self, starts: Ints) -> np.ndarray:
        """The share of capitalised words in each candidate's stretch, smoothed towards none."""
        capitals, words = (
            np.add.reduceat(self.words.shape >= shape, starts, dtype=np.int32)
            for shape in (Shape.MIXED, Shape.LOWER)
        )
        return (capitals / (words + 1))[np.searchsorted(starts, self.at, "right") - 1]

    def _stems(self) -> tuple[Ints, Ints]:
        """Reads "Maras" as "Mara", for writers who leave out apostrophes."""
        words, given = self.words, self._lexicon.facts["given"]
        keys, rows = words.key.copy(), self._rows.copy()
        at = np.flatnonzero((words.folded.take(words.end - 1) == ord("s")) & (words.length > 3))
        stem_keys = words.hash(words.start[at], words.end[at] - 1)
        stem_rows = self._lexicon.rows(stem_keys)
        likelier = given[stem_rows] > given[rows[at]] + 1
        keys[at[likelier]], rows[at[likelier]] = stem_keys[likelier], stem_rows[likelier]
        return keys, rows

    def _place_pairs(self) -> Ints:
        """1 where a word begins two words of a place's name, 2 where it ends them, 3 for both."""
        at = np.flatnonzero(self._cue == Cue.OPENS_PLACE)
        at = at[self._lexicon.are_places(self.words.pair_keys(at, at + 1))]
        marks = np.zeros(len(self._rows), np.uint8)
        marks[at] = 1
        marks[at + 1] |= 2
        return marks

    def _select(self, cued: Flags | bool) -> Ints:
        words = self.words
        suspicion = self._lexicon.facts["suspicion"].take(self._rows)
        capital = words.shape >= Shape.MIXED
        marked = capital & (self._position != OPENING)
        possible = (words.shape >= Shape.LOWER) & (suspicion != Suspicion.NEVER)
        possible &= ~_in_contraction(words)
        small = _SMALL_WORDS.find(words)
        possible[small] &= marked[small] & (words.length[small] > 1)
        chosen = marked | (suspicion == Suspicion.ALWAYS) | (self._in_place > 0) | cued
        chosen |= capital & (suspicion == Suspicion.IF_CAPITALISED)
        chosen[np.flatnonzero(self._cue >= Cue.NAMING) + 1] = True
        chosen[np.flatnonzero(self._cue == Cue.NAMING)[:, None] + (2, 3)] = True
        chosen &= possible
        # A word suspected once is weighed wherever its post has it: "Will said ... will is".
        first = np.flatnonzero(chosen)
        suspected = np.zeros(len(self._lexicon.facts["sense"]), bool)
        suspected[self._stem_rows[first]] = True
        others = np.flatnonzero(possible & ~chosen & suspected.take(self._stem_rows))
        keys, wanted = np.sort(self._post_and_stem(first)), self._post_and_stem(others)
        chosen[others] = keys.take(keys.searchsorted(wanted), mode="clip") == wanted
        return np.flatnonzero(chosen)

    def _post_and_stem(self, at: Ints) -> Ints:
        return self.words.post[at].astype(np.int64) << 32 | self._stem_keys[at]

    def _spelling(self) -> Iterator[Feature]:
        words, shape = self.words, self.shape.astype(np.intp)
        for fact in ("sense", "cluster"):
            yield fact, FACTS[fact], self.fact(fact)
        for fact in ("frequency", "upper_lead", "given", "abroad", "surname", "place", "group"):
            yield f"{fact}, shape", FACTS[fact] * SHAPES, self.fact(fact) * SHAPES + shape
        placed = shape * 3 + self._position[self.at]
        yield "title_lead, shape, position", 48 * SHAPES, placed * 16 + self.fact("title_lead")
        stem = self.stem_fact("given") * 16 + self.stem_fact("title_lead")
        yield "stem", 128, stem * (self._stem_keys[self.at] != words.key[self.at])
        yield "in a place", 4 * SHAPES, shape * 4 + self.in_place
        start, end, length = words.start[self.at], words.end[self.at], words.length[self.at]
        yield "length, shape", 12 * SHAPES, np.minimum(length, 11) * SHAPES + shape
        yield "prefix 3", AFFIXES, words.hash(start, start + np.minimum(length, 3)) % AFFIXES
        for size in (2, 3):
            yield (
                f"suffix {size}",
                AFFIXES,
                words.hash(end - np.minimum(length, size), end) % AFFIXES,
            )

    def _neighbours(self) -> Iterator[Feature]:
        words = self.words
        for offset in (*range(-REACH, 0), 1, 2, 3):
            senses = FACTS["sense"] if offset in (-2, -1, 1) else FAR_SENSES
            yield f"sense {offset:+}", senses, np.minimum(self.fact("sense", offset), senses - 1)
        for offset in (-2, -1, 1, 2):
            shape = words.shape[self.at + offset].astype(np.intp)
            lead, given = self.fact("title_lead", offset), self.fact("given", offset)
            yield f"looks {offset:+}", 128 * SHAPES, (given // 2 * 16 + lead) * SHAPES + shape
        for offset in (-1, 1):
            yield f"cluster {offset:+}", FACTS["cluster"], self.fact("cluster", offset)
        touches_left = words.end[self.at - 1] == words.start[self.at]
        yield "touches", 4, touches_left * 2 + (words.start[self.at + 1] == words.end[self.at])

    def _habits(self) -> Iterator[Feature]:
        """How this writer uses capitals: in this word, in this line, and in the whole post."""
        shape = self.shape.astype(np.intp)
        capital = shape >= Shape.MIXED
        marked = np.minimum(np.bincount(self.group, capital & self.mid_sentence), 3)
        unmarked = np.minimum(np.bincount(self.group, ~capital), 3)
        uses = (marked * 4 + unmarked).astype(np.intp)[self.group]
        yield "uses in the post, shape", 16 * SHAPES, uses * SHAPES + shape

        habit = np.digitize(self._line_capitals, (0.3, 0.5, 0.75))
        yield "capitals in the line", 4 * SHAPES, habit * SHAPES + shape

        habit = np.digitize(self.capitals, (0.01, 0.04, 0.08, 0.16, 0.3))
        yield "capitals in the post", 6 * SHAPES, habit * SHAPES + shape


def _positions(words: Words, titles: Flags) -> Ints:
    marks = np.flatnonzero(words.shape[:-2] == Shape.SYMBOL)
    stops = words.is_any("!?:\n", marks) | words.is_any(".", marks) & ~titles[marks - 1]
    position = np.zeros(len(words.start), np.uint8)
    position[marks[words.is_any("\"'([->#", marks)] + 1] = AFTER_BRACKET
    opening = marks[stops] + 1
    position[opening[position[opening + 1] == AFTER_BRACKET] + 1] = OPENING
    position[opening] = OPENING
    return position


def _in_contraction(words: Words) -> Flags:
    """Both halves of "don't", and the second of "we'll"."""
    inside = np.zeros(len(words.start), bool)
    at = words.marks
    damaged = words.is_any("?\ufffd", at) & (words.shape[at + 1] < Shape.MIXED)  # by bad decoding
    at = at[words.is_any("'", at) | damaged]
    joined = (words.end[at - 1] == words.start[at]) & (words.end[at] == words.start[at + 1])
    at = at[joined & (words.shape[at - 1] != Shape.SYMBOL) & (words.length[at + 1] <= 2)]
    inside[at + 1] = True
    inside[at[(words.first[at + 1] == ord("t")) & (words.length[at + 1] == 1)] - 1] = True
    return inside
