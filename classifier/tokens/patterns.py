"""The grammar's patterns. They read folded text, and none looks more than a few words away."""

import re

import regex

from classifier.tokens.genders import NOUN, WORD
from classifier.tokens.index import cues
from classifier.tokens.people import ADJECTIVE

# One or two digits that are no part of a price, a time, a height or a longer number.
DIGITS = re.compile(
    r"[0-9](?<![0-9$£€#₹¥][0-9])(?<![0-9][.:'][0-9])(?<!\b[12],[0-9])"
    r"[0-9]?(?![0-9]|[.:'][0-9]|,[0-9]{3})"
    # Nor of the commonest durations, which would only be refused later, and more slowly.
    r"(?! (?:(?:month|week|day|hour|minute)s?|times)\b| years? (?:ago|now|older|younger|[ibt]))"
)

_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("thir", "four", "fif", "six", "seven", "eigh", "nine")
_TENS = ("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine")
SPELLED = {f"{stem}teen": number for number, stem in enumerate(_TEENS, 13)} | {
    stem + ending: 10 * tens + ones
    for tens, stem in enumerate(_TENS, 2)
    for ones, ending in [(0, "ties"), *enumerate(f"ty{one}" for one in ("", *_ONES))]
}
NUMBER_WORDS = cues(" ".join(SPELLED))
NUMBER_WORD = re.compile(rf"[a-z]+?t(?:een|ies|y(?:[- ]?(?:{'|'.join(_ONES)}))?)\b")

_MARKER = rf"(?:{WORD}|[fm])"
_GAP = r"[ ]{0,2}[,/|;:'?._-]?[ ]{0,2}"
_GAP_OR_BRACKET = rf"[ ]?[(\[][ ]?|[ ]?[)\]][ ]?[(\[]?|{_GAP}"

# Matched backwards from the number: "trans F, late 20s", "[M]e 24".
BEFORE = regex.compile(
    rf"""(?r)
    (?: (?<! [\w'] | \bi'[ ] | [ap]\. )
        (?P<gender> (?: {_MARKER} [ ]{{0,5}}[/&+,]?[ ]? (?<![a-z]) ){{0,2}}
                    (?: {WORD} (?:[ ]{NOUN})? | [fm] )
                  | w | t[fm] )
        (?<=[a-z]) (?P<gap> (?<=[(\[]m) [)\]][ey] [ ]?[(\[]? | {_GAP_OR_BRACKET} ) (?: aged?:?[ ] )?
    )?
    (?: (?<![a-z]) (?P<part> early | mid | middle | later? ) [ -]{{0,2}} )?
    ~?
    """,
    regex.VERBOSE,
)

# Matched from the end of the number: "25ish F", "25-year-old single trans woman".
AFTER = re.compile(
    rf"""
    (?: (?P<decade> (?: (?<=0) (?:'?s|ies) | (?<=[0y]) [ -]?somethings? )
                    (?: [-/] (?P<last_decade> [2-9]0 ) '?s )? (?=[fm]?\b) )
      | (?P<about> [ -]?ish | s(?=[ /]?[fm]\b) )
      | (?P<open> \+ (?![ ]?[0-9]|[fm][0-9]) )
      | - (?P<upper> [1-9][0-9] ) (?![0-9]) s?
    )?
    (?P<old> [ -]? (?: (?:years?|yrs?\.?|y) [ -]? old | years[ ]of[ ]age | old(?=[ ]{NOUN})
                     | y[/.]o\.? | yo
                     | y(?:rs?)? (?=[ ]?(?:[fm]|female|male)\b) ) (?![a-eg-ln-z]) )?
    (?P<gender>
        (?: (?P<gap> {_GAP_OR_BRACKET} ) (?:(?:gender|sex):[ ]?)? {_MARKER}
          | fm | t[fmw] | gq | w(?![ ]?(?:preg|[0-9]d|pp)) | x(?![0-9])
          | [ ,/]{{1,2}} (?: t[fm] | x | w | {NOUN} | (?:{ADJECTIVE}[ ,]{{1,2}}){{1,2}} {_MARKER} )
            (?=[ ]?[)\]])
          | [ ]and[ ] (?: {WORD} | an?[ ](?:{WORD}|{NOUN}) ) (?=[ ]?[,.;!)\n]|$)
          | (?(old) ,? (?:[ ]and(?=[ ]{WORD}))? (?:[ ]{ADJECTIVE},?){{0,3}} [ ] (?:{WORD}|{NOUN})
                  | (?:[ ]{ADJECTIVE}){{0,2}} [ ]
                    (?: {WORD} | {NOUN} (?![ ](?!here|and|with|who)[a-z]) ) )
        ) (?! [a-z] | '[a-rt-z] | &m | 4[a-z] )
        # Further markers, unless they begin the next person's token.
        (?: [ ]{{0,5}} [/&+,(-]? [ ]{{0,5}}
            (?: {WORD} | (?<![ ,])[fm] | (?<=[ ,])[fm](?=[)\],]) | (?<=[a-z]{{2}}[ -]){NOUN}
              | (?<=trans[ ])[fm] )
            (?! [a-z'] | [ /,(\[-]{{0,2}}[0-9] )
        ){{0,2}}
    )?
    """,
    re.VERBOSE,
)

# It reads a text whose brackets all open round: one first character is found much quicker than two.
GENDER_IN_BRACKETS = re.compile(
    rf"\( ?({_MARKER}(?:[ /,]{{1,2}}(?:{_MARKER}|{NOUN})){{0,2}}) ?[)\]]"
)
TWO_GENDERS = re.compile(r"[(\[] ?([fm]) {0,5}(?:[,&+]|and) {0,5}([fm])(?=[ ,;]{1,2}both| ?[)\]])")
# It starts at the "m" of "I'm", which is much rarer than an "i".
I_AM_A_WOMAN = re.compile(
    rf"""
    m[ ] (?: (?<=\bi'm[ ]) | (?<=\bim[ ]) | (?<=\bi[ ]am[ ]) )
    (?:also[ ])? (an?[ ])? (?:{ADJECTIVE},?[ ]){{0,3}}
    ( (?:{WORD}[ ]){{0,2}} (?: {WORD} | [fm](?=[ ]and[ ][0-9]) | (?(1){NOUN}|(?!)) ) )
    (?= [ ]?[,.!;()\n] | $
      | [ ] (?:and|who|in|with|but|so|from|of|btw|by|if|myself|too|i|that|[0-9]+) \b )
    """,
    re.VERBOSE,
)

_NOT_PLURALS = "was|has|hes|shes|its|this|his|yes|plus|does|always|sometimes|guys|thanks"
# What makes a plain number a count or a measure: a unit, or any plural noun.
UNIT = re.compile(
    rf"""
    ['"$€£] | [/+][0-9] | [ ]?[%°] | \+? [ -]?
    (?: (?: to | or(?:[ ]so)? | and[ ]a[ ]half ) [ ] [0-9]{{0,3}} [ ]? [a-z]+s
      | year | yr | month | mo | mth | week | wk | day | hour | hr | h | minute | min
      | feet | foot | ft | cm | km | kg | lb | stone | inch | mile | pound | dollar | k | percent
      | grand | million | [ap]\.?m | o'clock | th | st | nd | rd | x | out[ ]of | of | again
      | people | more | away | tall | ago | behind | ahead | short | late | overweight | sure
      | (?! (?:{_NOT_PLURALS})\b ) [a-z]+[^\Wsu]s
    ) \b
    """,
    re.VERBOSE,
)
# What makes `m`, `f` or `w` stand for metres, minutes, millions, Fahrenheit or weeks.
MEASURED = re.compile(
    r" (?:outside|degrees|weather|bra)\b|(?<!f) (?:away|tall|deep|wide|apart|ago|later|late|race"
    r"|sprint|run|walk|drive|dollars|views|followers|rifle|motorway"
    r"|old(?! (?:fe)?male)|net worth|revenue"
    r"|in (?:assets|revenue|sales|funding|debt|cash|stocks?)"
    r"|long(?![ -](?:term|time|distance))|high(?![ -]school))\b"
)
OPENING_TAG = re.compile(r"[0-9]{2} ?(?:[fm] (?:high|long|deep|late)|x(?:,| \())")
AFTER_HOURS = re.compile(r"[0-9] ?h(?:rs?)?,? ?$")  # "2h 55m"
AT_THE_TIME = re.compile(r"[ ,]{1,2}(?:at (?:the|that) time|back then|then ?[,)\]])")
NOT_A_PERSON = re.compile(
    r" (?:relationship|marriage|friendship|car|truck|house|post|account|photo|picture|video|text"
    r"|message|dog|cat|puppy|whisky|scotch|me|self)s?\b"
)
THE_WRITER = re.compile(
    r"[)\]]? {0,2}(?:(?:over )?here\b|me\b(?! ?[(\[0-9,:])|(?P<me>[(\[](?:me|op|myself)[)\]]))"
)
OPENING_NOUN = re.compile(r"(?:^|[.!?:\n])\s*(?:(?!(?:my|our|his|her|the) )[a-z-]++ ?){1,3}[(\[]?$")
NEXT_TAG = re.compile(r" ?(?:[)\]] ?)?[(\[] ?[a-z]{1,6}[ /,-]{0,2}[0-9]")

OPEN_BRACKET = re.compile(r"[(\[][^()\[\]\n]*+\Z")
ITEM_START = regex.compile(
    r"(?r)(?:[(\[,;&+/]|\b(?:and|now|aged?:?|both|all|also|about|around|older))[ ]{0,5}"
)
ITEM_END = re.compile(r"(?:y|yrs?)?[?!]? {0,5}(?:[)\],;&+/]|and\b|now\b|also\b|- )")
STRAY_LETTERS = re.compile(r"[a-z]{1,2}[)\]]")
CLAUSE_END = re.compile(r" {0,2}(?:[,.;:\n)]|$|(?:and|her|him|he|she|gf|bf|with|turning)\b)")
