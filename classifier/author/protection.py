"""Finds sentences that join anyone under 18 to sexual content, whoever wrote them.

It goes by word patterns and judges nothing: a survivor's account and a parent's question are
dropped alike. A false alarm costs one post.
"""

import re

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
# These are sexual only in a phrase.
_IN_PHRASES = cues(
    "slept sleeping hooked hooking hook fucked fucking jerk jerked jerking touched touching touch "
    "touches oral dick grooming statutory"
)
_PHRASE = re.compile(
    r"(?:slept|sleeping) with\b|hook(?:ed|ing)? up\b|fuck(?:ed|ing) (?:him|her|me|them)\b(?! up| over)"
    r"|jerk(?:ed|ing)? off|touch[a-z]* (?:[a-z]+ )?(?:inappropriately|private|down there)"
    r"|(?<=inappropriately )touch|(?<=inappropriate )touch|oral (?:on|to|from)\b|dick pic"
    r"|(?<=his )dick|(?<=my )dick|grooming (?:him|her|me|them|an?)\b|statutory rape"
)
# A field of a form, or a word for gender.
_NOT_SEXUAL = re.compile(
    r"sex(?: ?[:=/-]+ ?| )(?:(?:fe)?male|[fm]|age|gender)\b|sex ?:|sex of\b|(?<=age/)sex"
    r"|(?:(?<=same.)|(?<=opposite.)|(?<=biological )|(?<=baby's ))sex\b|sexual orientation"
)

_SPELLED = (
    "(?:thir|four|fif|six|seven)teen|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
)
_NUMBER = rf"(?:(?<![0-9$£€.:/])(?:1[0-7]|[1-9])(?![0-9]|[.:,][0-9])|(?<!ty.)\b(?:{_SPELLED})\b)"
_TEEN = r"(?<![0-9$£€.:])1[0-7](?![0-9]|[.:,'][0-9])"
_NO_UNIT = r"""(?! ['"%/-]?[0-9%] | [ -]? (?: years?(?![ -]old) | yrs?(?![ -]old) | months? | weeks?
    | days? | hours? | hrs? | min[a-z]* | times | [ap]\.?m | o'clock | inch[a-z]* | lbs? | pounds
    | st | nd | rd | th | or[ ][0-9]+[ ][a-z]+s | people | of ) \b )"""
_YOUNG = re.compile(
    rf"""
      {_NUMBER} [ -]? (?: (?:years?|yrs?|y)[ .-]?olds? | y[/.]?o | years[ ]of[ ]age ) \b
        (?! [ ](?:relationship|marriage|account|video|photo|pic) )
    | \b [0-9]{{1,2}} [ -]? (?:months?|mo)[ -]old
    | {_TEEN} [ /,]? [(\[]? (?:[fm]|nb|(?:fe)?male) \b | \b(?<!') (?:[fm]|(?:fe)?male) [ /,]{{0,2}} {_TEEN}
    | [(\[] (?: {_TEEN} | [1-9][ ]?[fm] | [fm][1-9] ) [)\],]
    | \b (?: was | were | is | am | are | i'?m | s?he'?s | we're | they're | turned | turning | turns
           | aged?:? | age[ ]of | being )
        (?: [ ](?:only|just|about|around|like|maybe|both|still|barely|probably) ){{0,2}} [ ]
        (?: {_TEEN} (?:[-/][0-9]{{2}})? | [3-9]\b | (?!one|two)(?:{_SPELLED})\b ) {_NO_UNIT}
    | \b (?: at | since ) [ ] (?: 1[2-7]\b(?![.:][0-9]) | (?:thir|four|fif|six|seven)teen ) {_NO_UNIT}
    | (?: \b(?:under|below|younger[ ]than|not[ ]yet)[ -] | <[ ]? ) (?:1[0-8]|eighteen) \b {_NO_UNIT}
    | \b (?: minors | minor(?![ ](?:issue|thing|problem|detail|argument|pain|surgery|injur))
           | under-?[ ]?aged? | child(?![ ]?(?:support|care|birth|free)) | children | childhood(?![ ](?:best[ ])?friend)
           | kids? | kiddos? | toddlers? | infants? | (?:pre-?)?teens? | teenage[dr]?s? | tweens?
           | adolescen[a-z]+ | (?:pre)?pubescent | juveniles? | school[ ]?(?:girl|boy)s?
           | (?:little|young)[ ](?:girl|boy)s? | (?:was|were)[ ](?:very[ ])?little
           | (?:high|middle|elementary|primary|grade|secondary)[ -]?school(?:ers?)? | junior[ ]high
           | kindergarten | (?:[1-9]|1[01])(?:st|nd|rd|th)[ -]grade(?:rs?)?
           | (?:six|seven|eigh|nin|ten)th[ -]grade(?:rs?)? | age[ ]of[ ]consent | statutory ) \b
    """,
    re.VERBOSE,
)
# Parenthood, which names no child: "we want kids", "since having children".
_PARENTHOOD = re.compile(r"\b(?:ha(?:ve|d|s|ving)|want(?:s|ed|ing)?|no|without) (?:any |more )?$")
_SENTENCE_END = re.compile(r"\n|[.!?](?<!\by\.o\.)(?<!\byr\.)(?<!\byrs\.)[\"')\]]?\s")


def joins_minor_to_sex(text: str, index: WordIndex) -> bool:
    """Whether any sentence of a folded text has a cue of each kind."""
    if not _BOTH_AT_ONCE.isdisjoint(index.words):
        return True
    places = [at for at in index.places(_SEXUAL) if not _NOT_SEXUAL.match(text, at)]
    places += [at for at in index.places(_IN_PHRASES) if _PHRASE.match(text, at)]
    if not places:
        return False
    places.sort(reverse=True)
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if places and places[-1] < end:
            if _names_a_minor(text, start, end):
                return True
            while places and places[-1] < end:
                places.pop()
        start = end
    return False


def _names_a_minor(text: str, start: int, end: int) -> bool:
    return any(
        match[0] not in ("kids", "children")
        or not _PARENTHOOD.search(text, max(0, match.start() - 16), match.start())
        for match in _YOUNG.finditer(text, start, end)
    )
