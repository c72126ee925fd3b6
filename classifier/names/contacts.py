"""Finds links, e-mail addresses, handles, phone numbers and street addresses.

Every pattern runs in linear time: a repeat is either bounded, or possessive and unable to start
in the middle of the run that it consumes.
"""

import re
from collections.abc import Iterable, Iterator

from classifier.names.mention import Kind, Mention

REACH = 70  # characters searched on each side of a clue

# Markdown escapes the underscores in links and handles.
_NAME = r"(?:[\w-]|\\_)"
_PATH = r"""(?:[^\s<>()\[\]"“”]|\([^\s()]{0,200}\))"""
_HOST = r"(?:[^\W_][\w-]{0,62}+\.){1,8}"
# Endings that are also words ("I told.him", "left.so") count only before a path.
_ENDINGS = (
    "com|org|net|edu|gov|mil|io|co|uk|ca|au|nz|de|fr|nl|es|eu|ru|cn|jp|br|ie|za|se|ch|pl|dk|fi|mx"
    "|ph|sg|ly|gg|tv|fm|cc|ai|xyz|biz|info|dev|app|blog|site|online|tech|shop|onion"
)
_LINK = rf"""
    (?:https?|s?ftp):\\?/\\?/{_PATH}++
  | (?<![\w-])www\d?\.[^\W_]{_PATH}++
  | (?<![\w-]){_HOST}(?-i:[a-z]{{2,12}}|[A-Z]{{2,3}})(?::\d{{2,5}})?/(?=[\w@~?\#]){_PATH}++
  | (?<![\w-]){_HOST}(?:{_ENDINGS})(?![^\W_]|['’-]\w)(?:[/?\#:]\w{_PATH}*+)?
  | (?<![\w/])(?:/?r/{_NAME}{{2,30}}/(?:comments|s)|/comments)/{_PATH}++
  | (?<=\]\()(?:/|[a-z]{{2,12}}:(?!\s)){_PATH}++
  | (?<![\w.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\.?\d)
"""

_DOT = r"(?:\ ?[(\[{]dot[)\]}]\ ?|\ dot\ )"
_LOCAL_PART = rf"(?<![\w.+%-])\w(?:[\w.+%-]|\\_|'\w|{_DOT}){{0,64}}+"
_PROVIDER = r"(?:gmail|googlemail|hotmail|yahoo|outlook|icloud|aol|protonmail)"
_EMAIL = rf"""
    (?:mailto:)?{_LOCAL_PART}
    (?: [@＠]{_HOST}[a-z]{{2,24}}\b
      | \ ?@\ ?{_PROVIDER}\b(?:\.[a-z]{{2,3}}\b){{0,2}}
      | \ at\ {_PROVIDER}(?:\.[a-z]{{2,3}}\b){{1,2}}
      | \ ?[(\[{{]at[)\]}}]\ ?[\w-]{{1,63}}+(?:(?:\.|{_DOT})[\w-]{{2,63}}+){{1,4}}
      | (?:\ at\ (?!the\b)|\ ?@\ ?)[\w-]{{1,63}}+
        (?:{_DOT}[\w-]{{2,63}}){{0,2}}{_DOT}(?:{_ENDINGS})\b )
"""

_DOTTED_NAME = rf"{_NAME}++(?:\.(?-i:[a-z\d_]){_NAME}*+)*+"
_HANDLE = rf"""
    (?<![^\W_])(?:/?u|/user)\\?/{_NAME}{{3,}}+
  | (?<![^\W_])[@＠](?!\d{{1,4}}(?:[ap]m|ish)?\b|_@){_DOTTED_NAME}
  | (?<![\w.])[\w.]{{2,32}}+\#\d{{4}}\b
  | (?<![\w$])\$[a-z]{{3}}\w{{1,30}}+
"""
# The words of `[otter](/user/otter)`.
_PROFILE = rf"\[(?P<only>{_NAME}{{3,30}}+)\]\ ?\((?:[\w:/.]{{0,20}}reddit\.com)?/?u(?:ser)?/"
PROFILE_LINK = re.compile(_PROFILE, re.IGNORECASE)
# Nothing marks these as handles but their spelling: `quiet_otter`, `ThrowRA4471`.
_UNDERSCORED = r"(?<![^\W_])(?<![^\W_]_)(?<!r/)[^\W_]++(?:(?:\\?_){1,3}[^\W_]++)++"
_THROWAWAY = rf"\bthrow(?:ra|away)(?!s?\b|acc(?:oun)?t\b){_NAME}++"
_SERVICES = (
    "name|handle|tag|account|snap|snapchat|insta|instagram|ig|tiktok|twitter|discord|telegram|kik"
    "|venmo|cashapp|skype|psn|steam|onlyfans"
)
# After "my snap is", a word spelt like a handle is one; after "username is", so is a quoted word.
_INTRODUCED = rf"""
    (?: (?:user\ ?name|screen\ ?name|handle|gamer\ ?tag)(?:(?:\ is|\ was|:)?\ ["“'‘]|:\ ?)
      | (?:{_SERVICES})(?:\ is|\ was|:|\ at|\ as|\ -)\ ?["“'‘]?
        (?=[a-z]{{2,30}}+(?:\d|\.[a-z]{{3}})|(?-i:[A-Z]?[a-z]{{1,30}}+[A-Z][a-z])) )
    (?P<only>{_DOTTED_NAME})
"""

_PHONE = r"""
    (?:[+\d]|\((?=\+?\d{1,5}\)))(?<![\d$£€].)(?<!\d[.:].)
    (?:(?:[ .\-–‑/\u00a0]|\ [-–]\ |\)[ .-]?|[ .-]?\(|\+)?\d){6,40}
    (?:\ ?(?:x|ext\.?)\ ?\d{1,5})?(?![%\d]|[mfk]\b|[ap]m\b|:\d)
"""
_NOT_A_PHONE = re.compile(
    r"""(?: (?:19|20)\d\d(?:\D{1,3}(?:19|20)\d\d)+                    # years
          | (?:\d\ )?(?:\D{0,3}\d{1,2}[./-]\d{1,2}[./-](?:19|20)?\d\d){1,2}(?:\ \d\d?)?
          | (?:19|20)\d\d[./-]\d\d?[./-]\d\d?                         # dates
          | \d{1,2}(?:\D{1,3}\d{1,2}){1,3}                            # ages, times, scores
          | [1-9]\d{0,4}0\ ?[-–/]\ ?[1-9]\d{0,3}[05]0                 # a range of round sums
          | [1-9]\d{0,2}(?:[ .]?\d{3})?(?:[ .]?000)+ | \d{1,3}\.\d+   # large and exact numbers
          | (?:19|20)\d\d\D{1,3}\d\d?(?:\D\d\d?)? | \d\d?(?:\D\d\d?)?\D{1,3}(?:19|20)\d\d
        )""",
    re.VERBOSE,
)

_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|terrace|crescent"
    "|parkway|pkwy|highway|hwy|way(?=[,.]|$)"
)
# Too often plain words to count without their capitals.
_OTHER_STREETS = (
    "Way|Place|Pl|Close|Circle|Cir|Square|Sq|Trail|Row|Gardens|Grove|Mews|Loop|Plaza|Alley|Walk"
    "|Hill|Park|Parade|Broadway"
)
_NO_STREET_NAME = (
    "the|a|an|to|of|on|in|at|and|or|i|we|he|she|they|you|my|his|her|our|their|that|this|is|was"
    "|(?:hour|hr|minute|min|day|week|month|year|yr|mile|km|block|time|lane|wheel|way)s?"
    "|h|m|f|am|pm|sex|not|t|can|cant|dont|will|would|could|for|with|but|so|from|by|ish"
)
_ADDRESS = rf"""
    \d(?<![\w$£€.,:].)\d{{0,5}}[a-z]?(?:[-/]\d{{1,4}})?,?[ ]
    (?: (?:(?!(?:{_NO_STREET_NAME})\b)[\w'’]{{1,20}}+(?:(?<=\b[nsew])\.|(?<=\bst)\.)?\ ){{1,4}}
        (?:{_STREETS})\b
      | (?-i:(?:[A-Z\d][\w'’.]{{0,20}}+\ ){{1,3}}(?:{_OTHER_STREETS}))\b
      | (?:rue|calle|avenida|(?-i:Via))(?:\ (?:de|la|du|des|del)){{0,2}}\ [\w'’-]{{2,30}} )
    (?-i:\ [NS][EW]\b)?
    (?:\.?,?\ (?:(?:apt|apartment|unit|suite|flat)\.?\ ?\#?|\#)
       (?:\d{{1,5}}[a-z]?|[a-z]\d{{0,4}})\b)?
"""
_POSTAL = r"""
    \b(?: (?i:p\.?\ ?o\.?\ box)\ \d{1,6}
        | [A-Z]{1,2}\d[A-Z\d]?\ \d(?![AP]M)[ABD-HJLNP-UW-Z]{2}
        | [A-Z]\d[A-Z]\ ?\d[A-Z]\d
        | (?:(?<=\b[A-Z]{2}\ )|(?<=[a-z],\ )|(?<=zip\ )|(?<=code\ )|(?<=(?:zip|ode)\ is\ ))
          (?!\d\d000)\d{5}(?:-\d{4})? )\b
"""


def _rule(kind: Kind, clue: str, pattern: str) -> tuple[Kind, re.Pattern[str], re.Pattern[str]]:
    case = re.NOFLAG if pattern is _POSTAL else re.IGNORECASE
    return kind, re.compile(clue), re.compile(pattern, re.VERBOSE | case)


# A clue is a far quicker search, in lower-cased text, for something that every match holds.
_RULES = [
    _rule("email", r"[@＠]", _EMAIL),
    _rule("email", r"at(?:[)\]}]| [\w-]{1,63}+(?: ?[(\[{]| )dot| \w{3,10}\.[a-z])", _EMAIL),
    _rule("link", r"/(?:/|(?<=comments/)|(?<=/s/)|(?<=\(/)|(?<=\\/))", _LINK),
    _rule("link", r"\.(?<=[\w-]\.)\w", _LINK),
    _rule("link", r"\]\(", _LINK),
    _rule("handle", r"/(?:(?<=u/)|(?<=user/)|(?<=\\/))", _HANDLE),
    _rule("handle", r"[@＠#$](?:[^\W\d]|\d{4}|(?<=[@＠]))", _HANDLE),
    _rule("handle", r"\] ?\(", _PROFILE),
    _rule("handle", r"_", _UNDERSCORED),
    _rule("handle", r"throw(?:ra|away)[\w\\-]", _THROWAWAY),
    _rule("handle", rf"(?:{_SERVICES})(?::| \W| is | was | a[st] )", _INTRODUCED),
    _rule("address", r"\d[a-z]?,? (?!(?:year|month|week|day|hour|time)s?\b)", _ADDRESS),
    _rule("address", r"\d(?:\d{4}|[a-z]? \d[a-z]|[a-z]\d|(?<=box \d))", _POSTAL),
    _rule("phone", r"\d(?:\W{0,3}+\d){6}", _PHONE),
]


def find_contacts(text: str) -> list[Mention]:
    """Mentions in no order. They may overlap, as a handle within a link does."""
    lowered = text.replace("İ", "I").lower()  # the one letter that grows when lower-cased
    mentions = []
    for kind, clue, pattern in _RULES:
        if not (first := clue.search(lowered)):
            continue
        for left, right in _surroundings(lowered, clue, first.start()):
            for match in pattern.finditer(text, left, right):
                start, end = match.span(match.lastgroup or 0)
                if kind == "link":
                    end = start + len(match[0].rstrip(".,;:!?'’*\\…"))
                if kind != "phone" or _is_phone(text[start:end]):
                    mentions.append(Mention(start, end, kind))
    return mentions


def _surroundings(text: str, clue: re.Pattern[str], first: int) -> Iterator[tuple[int, int]]:
    """Stretches of whole words that reach well past every clue on both sides, and never overlap."""
    left = right = text.rfind(" ", 0, max(first - REACH, 0)) + 1
    for found in clue.finditer(text, first):
        if found.start() - REACH > right:
            yield left, right
            left = max(text.rfind(" ", right, found.start() - REACH), right)
        if found.end() + REACH > right:
            right = text.find(" ", found.end() + REACH) % (len(text) + 1)
    yield left, right


def _is_phone(number: str) -> bool:
    return sum(map(str.isdigit, number)) >= 7 and not _NOT_A_PHONE.fullmatch(number)


def blank(text: str, mentions: Iterable[Mention]) -> str:
    """Overwrites mentions, keeping offsets, so that the words in a link are not read as prose."""
    pieces: list[str] = []
    position = 0
    for mention in sorted(mentions):
        start = max(mention.start, position)
        if start < mention.end:
            pieces += text[position:start], "@".ljust(mention.end - start)
            position = mention.end
    return "".join(pieces) + text[position:]
