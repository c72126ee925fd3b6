"""What public word lists say about a word, found by its hash."""

from enum import IntEnum

from classifier.model_folder import Arrays
from classifier.names.words import Alphabet, Flags, Ints, KeyIndex

# Each fact is a small number, below the bound given here. An unlisted word has zero for all.
FACTS = {
    "sense": 3600,  # the rank of a common word, else its Brown cluster
    "cluster": 1024,  # the Brown cluster of its capitalised form
    "frequency": 16,
    "title_lead": 16,  # how much more often it is capitalised than not
    "upper_lead": 8,
    "given": 8,  # births in the United States
    "abroad": 8,  # how many of the world's lists of given names hold it
    "surname": 8,
    "place": 8,  # population
    "group": 8,
    "usage": 4,
    "suspicion": 4,
    "cue": 5,
}


class Group(IntEnum):
    NONE = 0
    DICTIONARY = 1
    REGION = 2  # a state, province or county
    COUNTRY = 3
    PUBLIC = 4  # capitalised, but identifies nobody: a platform, language, month or festival
    COMPANY = 5


class Suspicion(IntEnum):
    """When a word is worth the network's attention."""

    ALWAYS = 0
    IF_CAPITALISED = 1
    IF_CAPITALISED_MID_SENTENCE = 2
    NEVER = 3


class Cue(IntEnum):
    NONE = 0
    OPENS_PLACE = 1  # "salt", as in Salt Lake
    NAMING = 2  # a name may be among the next three words: "call her apple"
    NAMING_NEXT = 3
    TITLE = 4  # "Dr", whose full stop ends no sentence


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        self.alphabet = Alphabet(arrays["classes"], arrays["folded"])
        self.rows = KeyIndex(arrays["key_steps"]).rows  # of `facts`; the last is for unlisted words
        self.facts = {fact: arrays[fact] for fact in FACTS}
        self._place_pairs = KeyIndex(arrays["place_pair_steps"])
        self._no_place = len(arrays["place_pair_steps"])

    def are_places(self, pair_keys: Ints) -> Flags:
        return self._place_pairs.rows(pair_keys) != self._no_place
