"""Weighs what the lists say of each candidate against what its post says.

The network learnt from posts about relationships, where an odd word with a capital is a name. In
other communities it is a medicine, a bank or an acronym, and only the lists can tell.
"""

import numpy as np
from numpy.typing import NDArray

from classifier.names import cues
from classifier.names.features import Candidates
from classifier.names.lexicon import Group, Suspicion
from classifier.names.vocabulary import Listed, Vocabulary, has
from classifier.names.words import Flags, Shape

Beliefs = NDArray[np.float32]

MAX_ACRONYM = 5  # letters; a longer word in capitals is shouted
MIN_SPELT = 5  # letters; a shorter word says too little by its spelling
MIN_COINED = 8  # letters
WORDLIKE, NAMELIKE = 2.0, -2.0  # log-odds, by spelling alone
AS_OFTEN_CAPITALISED = 9  # the `title_lead` of a word that is written either way
CAREFUL = 0.04  # the share of capitalised words in ordinary prose is above this
MIN_HABIT = 50  # words and symbols, in which a writer's use of capitals shows
BRIEF_ODDS = 4
OWNED = 0.15  # the share of a word's mentions after "my" or "the" from which it is a thing
MIN_CLINICAL = 2  # medical terms that make a post one in which Allegra is a medicine
FAINT, POSSIBLE, LIKELY, SURE = 0.02, 0.1, 0.5, 0.9  # the network's beliefs


class Standing:
    """Every attribute has a flag or a number for each candidate."""

    def __init__(self, candidates: Candidates, vocabulary: Vocabulary, beliefs: Beliefs) -> None:
        self._candidates = candidates
        words, at, fact = candidates.words, candidates.at, candidates.stem_fact
        posts = words.post[at]
        brief = np.bincount(words.post)[posts] < MIN_HABIT
        # A line or two has no second mention to judge by, so there a doubt counts for more.
        beliefs = beliefs * np.where(brief[:, None], [1, BRIEF_ODDS, 1, 1], 1).astype(np.float32)
        nobody, self.person, self._place, self._organisation = beliefs.T / beliefs.sum(axis=1)
        self.belief = 1 - nobody
        self._length = words.length[at]
        self._capital = candidates.shape >= Shape.MIXED
        # In lower case, from a writer who has been seen to use capitals.
        self._careless = ~self._capital & (candidates.capitals > CAREFUL) & ~brief

        # What the lists of names say.
        self._births, self._surname = fact("given"), fact("surname")
        self._given = (self._births >= 2) | (fact("abroad") >= 2)
        self._personal = self._given | (self._surname >= 2)
        self._region = fact("group") == Group.REGION
        self._public = fact("group") == Group.PUBLIC
        self._in_place = candidates.in_place > 0
        self._mapped = (fact("place") > 0) | self._region | self._in_place
        self._usually_capitalised = fact("title_lead") > AS_OFTEN_CAPITALISED

        # What the lists of other words say.
        self._listed = vocabulary.listed(words.key[at])
        self._pair_before = vocabulary.listed(words.pair_keys(words.neighbour(at, -1), at))
        self._pair_after = vocabulary.listed(words.pair_keys(at, words.neighbour(at, 1)))
        self._known = self._is(~Listed.DOMAIN)
        self.everyday = self._is(Listed.EVERYDAY)
        self.medical = self._is(Listed.MEDICAL) & self._is(Listed.THING) & ~self.everyday
        self.opens_a_firm = has(self._pair_after, Listed.FIRM)
        self.continues_a_firm = has(self._pair_before, Listed.FIRM)
        spelt = ~self._known & ~self._personal & (self._length >= MIN_SPELT) & (self.belief > FAINT)
        self._wordiness = np.zeros(len(at))
        self._wordiness[spelt] = vocabulary.wordiness(words, at[spelt])

        # What the post says.
        no_one = (self.medical | self._is(Listed.FIRM | Listed.KIN)) & ~self._given
        no_one |= self._public | cues.is_a_relation(words, at)
        self._as_a_person = cues.as_a_person(words, at) & ~no_one
        self._as_a_place = cues.as_a_place(words, at)
        self.owned = cues.owned(words, at)
        self.marked = self._capital & candidates.mid_sentence & ~candidates.in_a_heading
        self._ever_marked = candidates.anywhere(self.marked)
        self._a_thing = candidates.mean_of(self.owned) > OWNED
        terms = self._is(Listed.MEDICAL) & ~self.everyday & ~self._personal & ~self._mapped
        terms &= self.medical | ~self._is(Listed.WORD | Listed.SHARED)
        self._clinical = np.bincount(posts, terms)[posts] >= MIN_CLINICAL

    def _is(self, lists: Listed) -> Flags:
        return has(self._listed, lists)

    def spared(self) -> Flags:
        """Words that stay even beside a name, or where the post has the same word as a name."""
        words, at = self._candidates.words, self._candidates.at
        pairs = self._pair_before | self._pair_after
        term = has(pairs, Listed.THING | Listed.SHARED) & ~self._in_place | has(pairs, Listed.FIRM)
        nation = self._is(Listed.NATION) & ~self._in_place
        nation &= (self._births < 3) | (self._place > self.person) | cues.as_a_country(words, at)
        term |= self.medical & (self._births < 5) & cues.as_a_medicine(words, at)
        term |= self._is(Listed.EPONYM) & cues.as_a_condition(words, at)
        term |= (self._length == 1) & cues.in_a_term(words, at)
        kin = self._is(Listed.KIN) & self.owned
        return (term | nation) & ~self._as_a_person | has(pairs, Listed.NATION) | kin

    def names(self, threshold: float) -> Flags:
        """Words that are names on their own evidence."""
        shape = self._candidates.shape
        acronym = (shape == Shape.UPPER) & (self._length <= MAX_ACRONYM)
        fit = np.select(
            [self._length == 1, acronym],
            [self._initials(), self._named_by_capitals()],
            self._people() | self._places() | self._strangers(),
        )
        introduced = self._as_a_person & (self.person > np.where(self._capital, FAINT, LIKELY))
        introduced &= self._ever_marked | ~self._known | (self.person > LIKELY)
        return fit & (self.belief > threshold) | introduced | self._plainly_names() | self._coined()

    def plainly_places(self) -> Flags:
        """States with no other use, counties, and the unlisted place where someone lives."""
        candidates = self._candidates
        words, at = candidates.words, candidates.at
        unlisted = ~self._is(~(Listed.DOMAIN | Listed.SHARED)) & ~self._public & (self._length > 1)
        state = self._region & unlisted & (self._length > MAX_ACRONYM) & ~self._given
        home = self._capital & unlisted & ~self._given & cues.as_a_home(words, at)
        named = self.marked | self._capital & ~self._is(Listed.WORD)
        county = named & cues.is_a_district(words, at + 1)
        found = candidates.anywhere(home | county) & (named | unlisted) | home | state
        return found | self._capital & candidates.among_words(county)[at - 1]

    def _plainly_names(self) -> Flags:
        """A word with no other use needs next to no evidence."""
        listed = (self._births >= 3) | (self._surname >= 2)
        listed &= self._usually_capitalised & ~self._is(
            ~(Listed.DOMAIN | Listed.WORD | Listed.MEDICAL)
        )
        unheard = self._candidates.fact("frequency") == 0
        titled = (self._candidates.shape == Shape.TITLE) & self._usually_capitalised
        foreign = unheard & (self._wordiness < NAMELIKE) | titled & ~self._known & (
            self._wordiness < WORDLIKE
        )
        return (
            (listed | foreign & ~self._clinical)
            & ~(self._public | self._careless & (self._births < 5) | self.owned)
            & (self.person > FAINT)
        )

    def _coined(self) -> Flags:
        """Words run together and on no list, as in a username: "QuietRiverOtter"."""
        candidates = self._candidates
        unlisted = ~self._known & (candidates.fact("frequency") == 0)
        mixed = (candidates.shape == Shape.MIXED) & (self._length >= MIN_COINED)
        return mixed & unlisted & ~candidates.words.is_any("/", candidates.at - 1)  # not r/AForum

    def _initials(self) -> Flags:
        """Not the letters of "W-2", "AT&T", "L4" and "401(k)"."""
        words, at = self._candidates.words, self._candidates.at
        after = (words.shape[at + 1] == Shape.NUMBER) | words.is_any("-&", at + 1) & words.touch(
            at + 1
        )
        before = words.is_any("-&:$", at - 1) | (words.shape[at - 2] == Shape.NUMBER) & words.touch(
            at - 2
        )
        in_a_code = after & words.touch(at) | before & words.touch(at - 1)
        dotted = words.is_any(".", at + 1) & (self._place > POSSIBLE) & self._as_a_place  # L.A.
        article = words.is_any("a", at) & ~self._candidates.mid_sentence
        needed = np.where(self._careless | article, LIKELY, POSSIBLE)
        return ~in_a_code & ((self.person > needed) | dotted)

    def _named_by_capitals(self) -> Flags:
        """States, initials, shouted names and schools, among acronyms."""
        words, at = self._candidates.words, self._candidates.at
        short = self._length == 2
        known = (
            self._is(Listed.ACRONYM | Listed.FIRM | Listed.KIN)
            | self._is(Listed.THING | Listed.MEDICAL) & ~short
        )
        shouted = (words.shape[at - 1] == Shape.UPPER) | (words.shape[at + 1] == Shape.UPPER)
        ambiguous = np.where(self._region, short & self._is(Listed.ACRONYM), self._known)
        somewhere = self._mapped & (self._as_a_place | ~ambiguous)
        located = self._as_a_place & (self._place > LIKELY) | self._region & (self._place > SURE)
        somewhere |= short & located & ~(self._clinical | self._a_thing)
        someone = (
            self._personal & ~short & (~known | shouted & self._given) & (self.person > POSSIBLE)
        )
        initials = ~known & (self.person > np.where(short, POSSIBLE, LIKELY)) & (self._length <= 3)
        school = ~known & self._as_a_place & (self.belief - self.person > POSSIBLE)
        return somewhere | (school | (someone | initials) & ~self._a_thing) & ~self._clinical

    def _people(self) -> Flags:
        """Words on the lists of given names and surnames."""
        candidates, births = self._candidates, self._births
        common = (births >= 3) | (candidates.stem_fact("abroad") >= 4)
        family = self._capital & (self._surname >= 5)  # as in "the Bush family"
        common |= family & (self.person > LIKELY)
        word = self._is(Listed.WORD) & ~self._usually_capitalised | self.everyday & ~common
        thing = self._is(Listed.THING | Listed.FIRM | Listed.EPONYM)
        thing &= self._surname < np.where(self.medical, 5, 4)
        person = np.where(self._careless, candidates.mean_of(self.person), self.person)
        needed = np.select(
            [
                self._careless,
                self._capital & ~self._ever_marked & (births < 6) & self.everyday,
                ~common & self.everyday,
            ],
            [SURE, LIKELY, LIKELY],
            POSSIBLE,
        )
        as_a_word = (person > needed) & (self._capital & (births >= 5) | family | ~self._a_thing)
        as_a_word &= common | ~self.medical & (self._ever_marked | ~self.everyday)
        as_a_thing = (
            self._given & (person > np.minimum(needed, LIKELY)) & ((births >= 4) | ~self._a_thing)
        )
        plainly = (
            (births >= 3) & self._capital
            | (births >= 5)
            | family
            | ~self._a_thing & (~self._careless | (self.person > POSSIBLE))
        )
        complaint = self._clinical & self._is(Listed.MEDICAL) & (births < 5) & (thing | word)
        return (
            self._personal
            & ~complaint
            & np.select(
                [word, self._is(Listed.KIN), thing], [as_a_word, births >= 4, as_a_thing], plainly
            )
        )

    def _places(self) -> Flags:
        small = (self._candidates.fact("place") < 4) & ~self._region
        word = (
            self._is(Listed.WORD) & ~self._usually_capitalised
            | self._is(Listed.FIRM)
            | self.everyday & small
        )
        term = small & (self.medical | self._is(Listed.EPONYM))
        saint = cues.is_a_saint(self._candidates.words, self._candidates.at)
        return saint & (self._place > POSSIBLE) | self._mapped & (
            ~(word | term)
            | self._in_place & (self._place > POSSIBLE)
            | self._as_a_place & (self._place > np.where(self.marked, POSSIBLE, LIKELY))
            | self.marked & ~self.owned & ~term & (self._place > SURE)
        )

    def _strangers(self) -> Flags:
        """Aliases such as "Potato", and rare names, among brands and misspellings."""
        person = self._candidates.mean_of(self.person)
        alias = self._is(Listed.WORD) & ~self.medical & ~self._is(Listed.FIRM) & self._capital
        alias &= person > np.where(self.everyday | ~self._ever_marked, SURE, LIKELY)
        needed = np.select(
            [
                self._wordiness > np.where(self._clinical, 0, 2 * WORDLIKE),
                self._wordiness > WORDLIKE,
                self._clinical | self._careless & (self._wordiness > NAMELIKE),
            ],
            [1, SURE, LIKELY],
            POSSIBLE,
        )
        rare = ~self._known & (person > needed)
        located = ~self._known & (self._wordiness < WORDLIKE) & (self.belief - self.person > LIKELY)
        located |= self.marked & (self._place > SURE) & ~self._is(Listed.THING)
        located &= self._as_a_place
        return (alias & ~self._clinical | rare) & ~self._a_thing | located

    def aliases(self, cued: Flags, rests: Flags) -> Flags:
        """Every mention of what follows "let's call him", but not "a pickle" beside "Pickle"."""
        plain = ~self._capital & (
            self.owned & self._known | (self._length == 1) & (self.person < FAINT)
        )
        return cued | self._candidates.anywhere(cued) & ~plain | self._with_capitals(rests)

    def families(self) -> Flags:
        """Surnames that are everyday words, in a post that has "the Green family"."""
        named = self.marked & (self._surname >= 2) & ~self._public & ~self._is(Listed.NATION)
        return self._with_capitals(
            named & cues.as_a_family(self._candidates.words, self._candidates.at)
        )

    def _with_capitals(self, names: Flags) -> Flags:
        """Adds their other mentions that have a capital in mid-sentence."""
        return names | self._candidates.anywhere(names) & self.marked

    def employers(self, cued: Flags) -> Flags:
        """Names where someone works or studies, of which the network has seen few."""
        candidates = self._candidates
        words, at, group = candidates.words, candidates.at, candidates.fact("group")
        firm = self._is(Listed.FIRM) & (self._capital | ~self.everyday) | (group == Group.COMPANY)
        common = self._is(Listed.WORD | Listed.THING | Listed.ACRONYM | Listed.KIN)
        kept = self._public & common | self._is(Listed.NATION) | (self._length == 1)
        kept |= self._is(Listed.THING) & self._is(Listed.ACRONYM)
        odd = ~self._is(Listed.WORD) & (candidates.fact("suspicion") == Suspicion.ALWAYS)
        odd &= self._capital | ~self.owned & (self._wordiness < WORDLIKE)
        named = firm | self.opens_a_firm | (self.marked | odd) & ~kept
        # "A NASA internship" is a weaker cue, since "an IT internship" is written in the same way.
        sponsor = self._capital & ~self._known & ~self._given & (self._length > 2)
        sponsor |= firm & self._capital | (group == Group.COMPANY) | self.continues_a_firm
        sponsor &= ~self._is(Listed.NATION)
        likely = self.marked & ~kept & ~self.medical & (self._organisation > LIKELY)
        likely &= ~self._is(Listed.WORD | Listed.ACRONYM) | self._is(Listed.FIRM)
        likely |= (group == Group.COMPANY) | self.opens_a_firm & self._capital
        likely[likely] = cues.after_work(words, at[likely])
        return cued & named | sponsor & cues.before_a_job(words, at) | likely
