"""Finds sentences that join anyone under 18 to sexual content, whoever wrote them.

It goes by word patterns and judges nothing: a survivor's account and a parent's question are
dropped alike. A false alarm costs one post.
"""

import re

import regex

from classifier.tokens.index import WordIndex, cues

_BOTH_AT_ONCE = cues(
    "pedo pedos paedo paedos pedophile pedophiles paedophile paedophiles pedophilia paedophilia "
    "pedophilic csa csam cocsa jailbait loli lolis lolicon shota shotacon"
)
_SEXUAL = cues(
    "sex sexual sexually sexy sexualize sexualized sexualizing sexualise sexualised sexualising "
    "sext sexts sexted sexting intercourse porn porno pornography pornographic nude nudes naked "
    "topless erotic erotica horny aroused arousal arousing erection erections boner orgasm orgasms "
    "masturbate masturbates masturbated masturbating masturbation ejaculate ejaculated ejaculation "
    "cum cumming blowjob blowjobs handjob handjobs anal foreplay threesome orgy fetish kink kinky "
    "bdsm virginity rape rapes raped raping rapist molest molests molested molesting molestation "
    "molester incest incestuous fondle fondled fondling grope groped gropes groping groomed "
    "groomer seduce seduced seducing prostitute prostitutes prostitution onlyfans hentai lewd "
    "penis vagina genitals genitalia boobs tits pussy cock dildo vibrator fingered fingering"
)
# These are sexual only in a phrase, which in a run-on sentence joins only what is near it.
_NEAR = 100  # characters
_IN_PHRASES = cues(
    "slept sleeping hooked hooking hook fucked fucking jerk jerked jerking touched touching touch "
    "touches oral dick grooming statutory"
)
_PHRASE = re.compile(
    r"(?:slept|sleeping) with\b|hook(?:ed|ing)? up\b|jerk(?:ed|ing)? off|statutory rape"
    r"|fuck(?:ed|ing) (?:him|her|me|them)\b(?! up| over)|grooming (?:him|her|me|them|an?)\b"
    r"|touch[a-z]* (?:[a-z]+ )?(?:inappropriately|private|down there)|oral (?:on|to|from)\b"
    r"|(?<=inappropriately )touch|(?<=inappropriate )touch|dick pic|(?<=his )dick|(?<=my )dick"
)
# A field of a form, or a word for gender.
_NOT_SEXUAL = re.compile(
    r"sex(?: ?[:=/-]+ ?| )(?:(?:fe)?male|[fm]|age|gender)\b|sex ?:|sex of\b|(?<=age/)sex"
    r"|(?:(?<=same.)|(?<=opposite.)|(?<=biological )|(?<=baby's ))sex\b|sexual orientation"
)

_SMALL = "three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_SPELLED_TEEN = "(?:thir|four|fif|six|seven)teen"
_NUMBER = rf"""(?: (?<![0-9$£€.:/]) (?:1[0-7]|[1-9]) (?![0-9]|[.:,][0-9])
    | (?<!ty.) (?:one|two|{_SMALL}|{_SPELLED_TEEN}) \b )"""
_TEEN = r"(?<![0-9$£€.:])1[0-7](?![0-9]|[.:,'][0-9])"
_NO_UNIT = r"""(?! ['"%/?-]?[0-9%] | [ -]? (?: (?:years?|yrs?)(?![ -]old\b) | months? | weeks?
    | days? | hours? | hrs? | min[a-z]* | times | [ap]\.?m | o'clock | inch[a-z]* | lbs? | pounds
    | st | nd | rd | th | or[ ][0-9]+[ ][a-z]+s | people | of | and[ ]a[ ]half[ ][a-z]+s ) \b )"""
_YOUNG = re.compile(
    rf"""
    [(\[] (?: {_TEEN} | [1-9][ ]?[fm] | [fm][1-9] ) [)\],] | <[ ]?1[0-8]\b {_NO_UNIT} | \b (?:
      {_NUMBER} [ -]? (?: (?:years?|yrs?|y)[ .-]?olds? | y[/.]?o | years[ ]of[ ]age ) \b
        (?! [ ](?:relationship|marriage|account) )
    | [0-9]{{1,2}} [ -]? (?:months?|mo)[ -]old
    | {_TEEN} [ /,]{{0,2}} [(\[]? (?:[fm]|nb|(?:fe)?male) \b
    | (?<!') (?:[fm]|(?:fe)?male) [ /,]{{0,2}} {_TEEN}
    | (?<!there[ ]) (?: was | were | is | am | are | i'?m | s?he'?s | we're | they're | being
                      | turn(?:ed|ing|s) | aged?:? | age[ ]of )
        (?: [ ](?:only|just|about|around|like|maybe|both|still|barely|probably) ){{0,2}} [ ]
        (?: {_TEEN} (?:[-/][0-9]{{2}})? | (?:[3-9]|{_SMALL}|{_SPELLED_TEEN})\b ) {_NO_UNIT}
    | (?: at | since ) [ ] (?: 1[2-7]\b(?![.:][0-9]) | {_SPELLED_TEEN} ) {_NO_UNIT}
    | (?: under | below | younger[ ]than | not[ ]yet ) [ -]? (?:1[0-8]|eighteen) \b {_NO_UNIT}
    | (?P<word> minors? | under-?[ ]?aged? | child(?![ ]?(?:support|care|free)) | children
        | childhood(?![ ](?:best[ ])?friend) | kids? | kiddos? | toddlers? | infants? | tweens?
        | (?:pre-?)?teens? | teenage[dr]?s? | adolescen[a-z]+ | (?:pre)?pubescent | juveniles?
        | school[ ]?(?:girl|boy)s? | (?:little|young)[ ](?:girl|boy)s? | junior[ ]high
        | (?:was|were)[ ](?:very[ ])?little | kindergarten | age[ ]of[ ]consent | statutory
        | (?:high|middle|elementary|primary|grade|secondary)[ -]?school(?:ers?)?
          (?![ ](?:friend|sweet))
        | (?: (?:[1-9]|1[01])(?:st|nd|rd|th) | (?:six|seven|eigh|nin|ten)th ) [ -]grade(?:rs?)?
      ) \b )
    """,
    re.VERBOSE,
)
# Such a word, where it is about no child: "we want kids", "a friend from high school".
_NO_CHILD = regex.compile(
    r"""(?r) \b (?:
      (?: ha(?:ve|d|s|ving) | want(?:s|ed|ing)? | considering | planning | no | without | after
        | agree[ ]on )
        [ ] (?: (?:an?|any|more|biological|[0-9]|two|three)[ ] )? (?:kids?|children)
    | (?: first | second | third ) [ ] (?:kid|child) | (?: marriage | jobs? ) (?:,|[ ]and) [ ]kids
    | (?: act[a-z]* | behav[a-z]* | treat[a-z]*[ ][a-z]+ | out )
        [ ]like[ ] (?:an?[ ])? (?:child|kid|teenagers?)
    | (?: from | since ) [ ]high[ -]?school | late[ ]teens
    | (?: very | pretty | relatively | some | had ) [ ]minor
    )""",
    regex.VERBOSE,
)
_SENTENCE_END = re.compile(r"[\n.!?](?:(?<=\n)|(?<!\by\.o\.)(?<!\byr\.)(?<!\byrs\.)[\"')\]]?\s)")
_MAY_BE_YOUNG = re.compile(
    "[0-9]|minor|age|child|kid|todd|infant|een|adoles|pubes|juven|school|little|young|junior"
    f"|kinder|statut|grade|old|yo\\b|{_SMALL}"
)


def joins_minor_to_sex(text: str, index: WordIndex) -> bool:
    """Whether any sentence of a folded text has a cue of each kind."""
    if not _BOTH_AT_ONCE.isdisjoint(index.cues):
        return True
    if not index.cues:
        return False
    end = 0
    for place in index.places(_SEXUAL):
        if place >= end and not _NOT_SEXUAL.match(text, place):
            start, end = _sentence(text, place, end, len(text))
            if _names_a_minor(text, start, end):
                return True
    return any(
        _names_a_minor(text, *_sentence(text, place, max(0, place - _NEAR), place + _NEAR))
        for place in index.places(_IN_PHRASES)
        if _PHRASE.match(text, place)
    )


def _sentence(text: str, place: int, floor: int, ceiling: int) -> tuple[int, int]:
    start = max(floor, text.rfind("\n", floor, place))
    for boundary in _SENTENCE_END.finditer(text, start, place):
        start = boundary.end()
    end = _SENTENCE_END.search(text, place, ceiling)
    return start, end.end() if end else ceiling


def _names_a_minor(text: str, start: int, end: int) -> bool:
    return bool(_MAY_BE_YOUNG.search(text, start, end)) and any(
        not (match["word"] and _NO_CHILD.match(text, start, match.end()))
        for match in _YOUNG.finditer(text, start, end)
    )
