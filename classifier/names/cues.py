"""Phrases that say outright that a name follows, or went before."""

import numpy as np

from classifier.names.patterns import Search
from classifier.names.words import Flags, Ints, Keywords, Shape, Words

WORK_REACH = 5  # words

# What follows "call him" when a telephone or a quarrel is meant.
_NO_ALIAS = (
    "back|again|later|soon|now|then|today|tonight|tonite|tomorrow|sometimes?|anymore|anyways?"
    "|anytime|first|next|last|once|twice|every|each|out|up|over|off|down|after|before|until|till"
    "|when|whenever|if|as|and|or|but|so|because|since|while|though|just|more|less|right|straight"
    "|asap|early|late|by|in|into|for|from|about|around|during|instead|too|also|either|both|all"
    "|some|any|no|one|my|an?|names|whatever|here|there|often|always|never|maybe|please|home|daily"
    "|myself|even|only|still|very|without|unless|regardless|parents?|family|mom|mum|dad|mother"
    "|father|doctor|phone|cell|number|work|office|house|school|bluff|friends"
    r"|\w+(?:ing|[elt]ly|day)"
)
_ALIAS = rf"""
    (?: (?: (?<=let['’]s\ )|(?<=lets\ )|(?<=let\ us\ )|(?<=['’]ll\ )|(?<=will\ )|(?<=\bill\ )
          | (?<=shall\ )|(?<=we\ can\ )|(?<=(?:ll|['’t]s)\ just\ )|(?<=\bwell\ ) )
        (?:call|name)(?:\ (?:him|her|them|this\ (?:guy|girl|friend|person))|(?=\ ["“]))
      | refer(?:ring)?\ to\ (?:him|her|them)\ as | nicknamed(?:\ (?:me|him|her|them))?+
      | nickname(?:\ is|(?:\ was|:)(?=\ ["“]))
      | (?<=\b(?:his|her)\ )name\ is(?=\ \w+[.,)]) )
    [ :,]{{1,3}}(?:["“](?:the\ )?(?=\w+(?P<rest>(?:[ -]\w+){{1,3}})[.,!]?["”])|["“'‘]?)
    (?!(?-i:{_NO_ALIAS})\b)(?P<only>\w)
"""
_ROLES = (
    "job|jobs|shift|shifts|position|role|career|manager|boss|supervisor|employee|employees|coworker"
    "|coworkers|colleague|student|teach|teaches|teaching|teacher|taught|professor|study|studies"
    "|studying|studied|intern|interns|interned|interning|internship|apprenticeship|residency"
    "|stationed|enrolled|interview|interviewed|interviewing|volunteer|volunteers|volunteering"
    "|cashier|barista|server|waitress|waiter|nurse|engineer|developer|analyst|driver|clerk|cook"
    "|freshman|sophomore|junior|senior|undergrad|degree|school|college|employment|gig|director"
)
_WORK = "work|works|worked|working"
_EMPLOYER = rf"""
    (?: (?:{_WORK})(?:\ (?:(?:part|full)[ -]?time|\w+ly|nights|weekends|retail))?
        (?:\ (?:as\ an?|in)(?:\ [\w-]+){{1,3}}?)?\ (?:at|for|@)
      | (?:employed|hired)(?:\ on)?\ (?:by|at|with) | attend(?:s|ed|ing)?
      | (?:{_ROLES})\ (?:at|@) | (?:job|position|internship|interview|career|role)\ with
      | (?:graduat\w+|fired|laid\ off|resigned|retired|(?<=job\ )offer|expelled)\ (?:from|by)
      | (?:accepted|admitted|transferr\w+)\ (?:to|into|at) | drives?\ for | driving\ for
      | employer(?:\ is|\ was|:|,|\ ?\() | company\ (?:is\ )?(?:called|named) )
    \ ?(?<!\w)(?:(?:the|an?)\ (?:local\ )?)?["“]?
    (?!(?:university|college|uni|school|church|high\ school)\b(?!\ of))(?P<only>\w)
"""
_INSTITUTIONS = (
    "University|College|Academy|Institute|School|Elementary|Hospital|Clinic|Center|Centre"
)
_GENERIC = (
    f"{_INSTITUTIONS}|High|Middle|Junior|Primary|Secondary|Grammar|Grad|Graduate|Law|Med|Medical"
    "|Nursing|Business|Community|State|Public|Private|Catholic|Sunday|Summer|Care|Urgent|Health"
    "|Call|Emergency|General|The|My|Our"
)
_INSTITUTION = rf"""
    (?-i:\b(?!(?:{_GENERIC})\b)(?P<only>[A-Z])[\w'’]{{1,30}}+\ (?:(?:{_GENERIC})\ ){{0,2}}
         (?:{_INSTITUTIONS})\b)
"""
_ALIASES = Search(Keywords("call name refer referring nickname nicknamed").find, _ALIAS)
_EMPLOYERS = Search(
    Keywords(
        f"{_WORK}|{_ROLES} employed hired attend attends attended attending graduate graduated "
        "graduating fired laid resigned retired offer expelled accepted admitted transferred "
        "transferring drive drives driving employer company"
    ).find,
    _EMPLOYER,
)
_INSTITUTION_WORDS = Keywords(_INSTITUTIONS)


def _institutions(words: Words) -> Ints:
    at = _INSTITUTION_WORDS.find(words)
    return at[words.shape[at] == Shape.TITLE]


_NAMED_INSTITUTIONS = Search(_institutions, _INSTITUTION, reach=40)

_SAINTS = Keywords("st mt ft")
_EMPLOYED = Keywords(
    "internship internships intern employee job coworker coworkers paycheck apprenticeship alum "
    "alumni alumnus grad student"
)
_PEOPLE = Keywords(
    """friend friends boyfriend girlfriend bf gf wife husband partner ex sister brother cousin
    coworker roommate fiance fiancee boss daughter son niece nephew neighbor neighbour colleague
    crush classmate mate buddy guy girl kid baby aunt auntie uncle grandma grandpa dog cat puppy
    kitten person mr mrs ms miss dr professor coach named aka dear hi hey"""
)
_NAMING = Keywords("call calls called calling name names named nickname refer referred")
_WILL = Keywords("will ll shall")
_AT_WORK = Keywords(
    f"{_WORK} job jobs employer employee employees employed hired fired quit shift shifts "
    "internship intern interview recruiter promoted"
)
_TAGS = Keywords("f m 0f 0m 00f 00m")
_OBJECTS = Keywords("him her them me as is was s")
_TAKING = Keywords("take takes taking took prescribed tried using use started mg")
_AFTER_A_PERSON = Keywords("to out home back along with on there")
_HAVING = Keywords("have has had having with")
_AND = Keywords("and but or since so")
_OWNERS = Keywords("my our your his their the a an")
_IN = Keywords("in")
_TRAVELLING = Keywords("move moved moving trip flew fly flying emigrated immigrated originally m")
_LOCATION = Keywords("location state area resident suburbs native city")
_LIVING = Keywords("live lives lived living reside resides located based born raised")
_MOVING = Keywords("move moves moved moving relocate relocated relocating")
_TO_OR_FROM = Keywords("to from")
_DISTRICTS = Keywords("county township borough")
_THE = Keywords("the")
_FAMILY = Keywords("family household")
_LABELLED = Keywords("vitamin vit hepatitis hep column row schedule")
_PLACING = Keywords(
    "in to from at near into of around outside northern southern central upstate rural"
)


def aliases(words: Words) -> tuple[Flags, Flags]:
    """The first word of an alias ("we will call him pickle"), and the rest of one in quotes."""
    firsts: list[int] = []
    rests: list[int] = []
    for number, match in _ALIASES.matches(words):
        shift = words.text_starts[number]
        firsts.append(shift + match.start("only"))
        rests += range(shift + match.start("rest"), shift + match.end("rest"))
    return _words_at(firsts, words), _words_at(rests, words)


def employers(words: Words) -> Flags:
    """The first word of a school, a hospital or where someone works, if it is a name at all."""
    return _pointed_at(_EMPLOYERS, words) | _pointed_at(_NAMED_INSTITUTIONS, words)


def is_a_saint(words: Words, at: Ints) -> Flags:
    """The "St." of "St. Louis"."""
    return _SAINTS.are(words, at) & words.is_any(".", at + 1)


def near_employers(words: Words, employers: Flags) -> Flags:
    """Words that may be part of an employer's name, though they are common and in lower case."""
    near = np.zeros(len(words.start), bool)
    near[np.flatnonzero(employers)[:, None] + np.arange(3)] = True
    near[_EMPLOYED.find(words)[:, None] - np.arange(1, 3)] = True
    return near


def before_a_job(words: Words, at: Ints) -> Flags:
    """As in "a NASA internship"."""
    return _EMPLOYED.are(words, at + 1)


def as_a_person(words: Words, at: Ints) -> Flags:
    """After "my friend", "Dr." or "call her", or before "(25F)"."""
    before = at - 1 - words.is_any("\"'", at - 1)
    title = words.is_any(".", before) & (words.length[before - 1] <= 3)
    noun = before - (title | words.is_any(",(", before))
    related = _PEOPLE.are(words, noun) & ~words.is_any(";/", noun - 1)  # not "tl;dr"
    named = _NAMING.are(words, before - 1) | _NAMING.are(words, before - 2)
    named &= _OBJECTS.are(words, before)
    named |= _NAMING.are(words, before) & _WILL.are(words, before - 1)
    return related | named | words.is_any("(", at + 1) & _TAGS.are(words, at + 2)


def is_a_relation(words: Words, at: Ints) -> Flags:
    return _PEOPLE.are(words, at) & (words.shape[at] == Shape.LOWER)


def after_work(words: Words, at: Ints) -> Flags:
    """A word such as "job" or "quit" comes shortly before, in the same sentence."""
    before = np.maximum(at[:, None] - np.arange(1, WORK_REACH + 1), 0)
    same_sentence = ~np.logical_or.accumulate(words.is_any(".!?\n", before), axis=1)
    return (_AT_WORK.are(words, before) & same_sentence).sum(axis=1) > 0


def as_a_medicine(words: Words, at: Ints) -> Flags:
    """As in "I take Allegra", and not "I take Allegra to school"."""
    return _TAKING.are(words, at - 1) & ~_AFTER_A_PERSON.are(words, at + 1)


def as_a_condition(words: Words, at: Ints) -> Flags:
    """As in "she has Addison's", with no noun to follow."""
    last = (words.shape[at + 3] == Shape.SYMBOL) | _AND.are(words, at + 3)
    return _HAVING.are(words, at - 1) & words.is_any("'", at + 1) & last


def as_a_country(words: Words, at: Ints) -> Flags:
    """As in "in Chad" and "we moved to Jordan"."""
    return _IN.are(words, at - 1) | _TRAVELLING.are(words, at - 2) & _PLACING.are(words, at - 1)


def owned(words: Words, at: Ints) -> Flags:
    """After "my" or "the", where a person's name seldom stands."""
    return _OWNERS.are(words, at - 1)


def as_a_place(words: Words, at: Ints) -> Flags:
    """After "in" or "Location:", before "area", or alone in brackets."""
    alone = words.is_any("(-,/", at - 1) & words.is_any(")", at + 1)
    field = words.is_any(":-", at - 1) & _LOCATION.are(words, at - 2)
    return _PLACING.are(words, at - 1) | _LOCATION.are(words, at + 1) | alone | field


def as_a_home(words: Words, at: Ints) -> Flags:
    """After "live in" or "moved to"."""
    lives = _LIVING.are(words, at - 2) & _IN.are(words, at - 1)
    return lives | _MOVING.are(words, at - 2) & _TO_OR_FROM.are(words, at - 1)


def is_a_district(words: Words, at: Ints) -> Flags:
    """The second word of "Tolland County"."""
    return _DISTRICTS.are(words, at)


def as_a_family(words: Words, at: Ints) -> Flags:
    """As in "the Green family"."""
    return _THE.are(words, at - 1) & _FAMILY.are(words, at + 1)


def in_a_term(words: Words, at: Ints) -> Flags:
    """The letter of "C4", "vitamin D" or "F*ck", but not of "J25F"."""
    numbered = (words.shape[at + 1] == Shape.NUMBER) & (words.length[at + 1] <= 2)
    starred = words.is_any("*", at + 1) & words.touch(at + 1) & (words.shape[at + 2] >= Shape.LOWER)
    return (numbered | starred) & words.touch(at) | _LABELLED.are(words, at - 1)


def _pointed_at(search: Search, words: Words) -> Flags:
    starts = [words.text_starts[n] + match.start("only") for n, match in search.matches(words)]
    return _words_at(starts, words)


def _words_at(characters: list[int], words: Words) -> Flags:
    pointed = np.zeros(len(words.start), bool)
    pointed[words.around(np.array(characters, np.intp))] = True
    return pointed
