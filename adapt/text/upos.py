"""Universal Dependencies' word classes from Penn tags, as the English Web Treebank assigns them.

Most follow from the tag. Penn does not tell auxiliaries from verbs, or subordinators from
prepositions, so those take the word and a look at its neighbours.
"""

from collections.abc import Callable, Sequence

Tags = Sequence[str]
Rule = Callable[[Sequence[str], Tags, int], str]

_CLASSES = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD BES HVS",
    "CCONJ": "CC",
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD LS",
    "PART": "POS TO",
    "PRON": "EX PRP PRP$ WDT WP WP$",
    "PROPN": "NNP NNPS ADD",
    "PUNCT": ". , : `` '' \" ( ) -LRB- -RRB- HYPH NFP",
    "SCONJ": "",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "",
}
# A tagger trained on universal tags gives those, and they stand.
_BY_TAG = {tag: name for name, tags in _CLASSES.items() for tag in (name, *tags.split())}

_VERBS = frozenset(_CLASSES["VERB"].split())
_FINITE = frozenset(["VBD", "VBP", "VBZ", "MD"])
_MODIFIERS = frozenset(["JJ", "JJR", "JJS", "CD", "HYPH", "``"])
_NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS"])
_NOUN_PHRASE = _NOUNS | _MODIFIERS | {"DT", "PDT", "PRP", "PRP$", "POS", "EX"}
_ADVERBS = frozenset(["RB", "RBR"])
_SUBJECTS = frozenset(["i", "he", "she", "we", "they"])
_REACH = 8  # tokens; keeps the time linear on any input


def _next_tag(tags: Tags, at: int, skipping: frozenset[str]) -> str:
    for tag in tags[at + 1 : at + _REACH]:
        if tag not in skipping:
            return tag
    return ""


def _verb_after(tags: Tags, at: int) -> str:
    """The tag that follows, past adverbs and, in a question, past the subject."""
    before = tags[at - 1] if at else ""
    inverted = tags[at] in _FINITE and before not in {"PRP", "RB", "WDT", *_NOUNS}
    return _next_tag(tags, at, _ADVERBS | _NOUN_PHRASE if inverted else _ADVERBS)


def _be(words: Sequence[str], tags: Tags, at: int) -> str:
    existential = "EX" in tags[max(at - 3, 0) : at + 2]
    return "VERB" if existential else "AUX"


def _have(words: Sequence[str], tags: Tags, at: int) -> str:
    return "AUX" if _verb_after(tags, at) in ("VBN", "VBD") else "VERB"


def _do(words: Sequence[str], tags: Tags, at: int) -> str:
    negated = at + 1 < len(words) and _plain(words[at + 1]) in ("not", "n't", "nt")
    return "AUX" if negated or _verb_after(tags, at) in ("VB", "VBP") else "VERB"


def _get(words: Sequence[str], tags: Tags, at: int) -> str:
    return "AUX" if _next_tag(tags, at, _ADVERBS) == "VBN" else "VERB"


def _demonstrative(words: Sequence[str], tags: Tags, at: int) -> str:
    after = _next_tag(tags, at, _ADVERBS)
    return "DET" if after in _NOUNS or after in _MODIFIERS else "PRON"


def _preposition(words: Sequence[str], tags: Tags, at: int) -> str:
    return "SCONJ" if _next_tag(tags, at, _ADVERBS) == "VBG" else "ADP"


def _preposition_or_subordinator(words: Sequence[str], tags: Tags, at: int) -> str:
    after = _next_tag(tags, at, _ADVERBS)
    clause = (
        after in _VERBS
        or after == "IN"
        or (after == "PRP" and words[at + 1].lower() in _SUBJECTS)
        or _next_tag(tags, at, _ADVERBS | _NOUN_PHRASE) in _FINITE
    )
    return "SCONJ" if clause else "ADP"


def _because(words: Sequence[str], tags: Tags, at: int) -> str:
    return "ADP" if at + 1 < len(words) and words[at + 1].lower() == "of" else "SCONJ"


def _table(*rows: tuple[str, str, str | Rule]) -> dict[str, dict[str, str | Rule]]:
    table: dict[str, dict[str, str | Rule]] = {}
    for tags, words, answer in rows:
        for tag in tags.split():
            table.setdefault(tag, {}).update(dict.fromkeys(words.split(), answer))
    return table


_BY_WORD = _table(
    (_CLASSES["VERB"], "be am is are was were been being 'm 's 're m s re r ai", _be),
    (_CLASSES["VERB"], "have has had having", _have),
    (_CLASSES["VERB"], "'ve ve 'd", "AUX"),
    ("VB VBD VBP VBZ", "do does did", _do),
    (_CLASSES["VERB"], "get gets got getting gotten", _get),
    ("DT WDT", "this that these those", _demonstrative),
    ("WDT", "that", "PRON"),
    ("WDT", "what whatever which", _demonstrative),
    ("RB", "not n't nt", "PART"),
    ("NN", "something anything nothing everything someone anyone everyone noone none", "PRON"),
    ("NN", "somebody anybody nobody everybody", "PRON"),
    ("NN", "% #", "SYM"),
    (",", "/", "SYM"),
    ("NFP", ":) :-) :( :-( ;) ;-) :d :p :/ =) <3", "SYM"),
    ("FW", "etc etc. ect", "NOUN"),
    (
        "IN",
        "that if whether while although though unless so whereas once cause cuz b/c bc",
        "SCONJ",
    ),
    ("IN", "because", _because),
    ("IN", "as after before since until till like", _preposition_or_subordinator),
)
_OTHERWISE: dict[str, str | Rule] = {**_BY_TAG, "IN": _preposition}


def _plain(word: str) -> str:
    return word.lower().replace("’", "'")


def upos(words: Sequence[str], tags: Tags) -> list[str]:
    """The class of every word of a sentence; `X` for a tag that is not Penn's.

    >>> upos("I have left as I have work".split(), "PRP VBP VBN IN PRP VBP NN".split())
    ['PRON', 'AUX', 'VERB', 'SCONJ', 'PRON', 'VERB', 'NOUN']
    """
    classes = []
    for at, tag in enumerate(tags):
        answer = _OTHERWISE.get(tag, "X")
        if tag in _BY_WORD:
            answer = _BY_WORD[tag].get(_plain(words[at]), answer)
        classes.append(answer if isinstance(answer, str) else answer(words, tags, at))
    return classes
