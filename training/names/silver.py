"""Turns the teacher's opinions into labels, keeping those that the word lists bear out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from classifier.tokens import token_spans
from training.names import LISTS
from training.names.corpora import UNKNOWN, Example, Piece
from training.names.sources import Sources, fold
from training.names.teacher import WORD, Opinion, is_likely_name

_NAMED = re.compile(
    r"\b(?:(?:call(?:ing)?|name) (?:him|her|them)|(?:will|ll|s) call|named|refer\w* to (?:\w+ )?as)"
    r"\W{1,3}([A-Z]\w*)"
)
# So sure a way to give a name that it needs no capital: "(let's call her m)".
_NAMED_IN_LOWER_CASE = re.compile(r"\b[Ll]et.?s call (?:him|her) (?!that)([a-z]+)[,.)]")
_WORKS_AT = re.compile(r"\b(?:work\w*|job|intern\w*|student|attend\w*) (?:at|for|with) (?:an? )?$")
_NOT_AN_INITIAL = re.compile(
    r"(?i:plan|vitamin|option|type|point|grade|cup|size|gen|the|an?|straight|big) $|[:;=&/\d]-?$"
)
_INITIAL = re.compile(
    r"['’]s | ?[(\[][MFmf]?\d\d?| (?:and I|is|was|has|had|said|says|told|and|\w{3,}ed)\b"
)
_OPEN_BRACKET = re.compile(r"\([^()]*$")
_MONTHS = ("april", "june", "august", "jan")

Votes = dict[str, list[list[float]]]  # for each word, the teacher's answers about it


def silver_examples(
    posts: Sequence[str], opinions: Iterable[Opinion], sources: Sources
) -> list[Example]:
    in_post: list[Votes] = [defaultdict(list) for _ in posts]
    anywhere: Votes = defaultdict(list)
    for post, start, end, probabilities in opinions:
        word = posts[post][start:end].lower()
        in_post[post][word].append(probabilities)
        anywhere[word].append(probabilities)
    usual = {word: np.mean(votes, axis=0) for word, votes in anywhere.items()}
    kept = sources.public | set(LISTS["function_words"])
    plain = _plain_words(posts, sources)

    examples = []
    for text, votes in zip(posts, in_post, strict=True):
        named = {name.lower() for name in _NAMED.findall(text) + _NAMED_IN_LOWER_CASE.findall(text)}
        words = [w for w in WORD.finditer(text) if w[0].lower() in usual or w[0].lower() in named]
        labels = {}
        for word in words:
            key = word[0].lower()
            if key in usual and key not in kept and is_likely_name(word, sources.log_frequency):
                label = _label(word, np.mean(votes.get(key, [usual[key]]), axis=0), sources)
                if word[0] in plain and key.title() not in text:
                    label = "none"
                labels[word.start()] = "person" if key in named and len(key) > 1 else label
        labels |= _letters(text, words, named, votes)
        labels |= {name.start(1): "person" for name in _NAMED_IN_LOWER_CASE.finditer(text)}
        examples.append(list(_long_places(_example(text, words, labels, sources), sources)))
    return examples


def _plain_words(posts: Sequence[str], sources: Sources) -> set[str]:
    """Words like "rocky": a name elsewhere, and to the teacher, but hardly ever in these posts."""
    uses = Counter(word for post in posts for word in set(WORD.findall(post)))
    return {word for word in sources.dictionary if uses[word] >= 3 * max(uses[word.title()], 1)}


def _label(word: re.Match[str], votes: np.ndarray, sources: Sources) -> str:
    key = fold(word[0])
    none, person, place, organisation, other = votes
    lower = sources.log_frequency.get(key, -20.0)
    ordinary = all(lower > sources.log_frequency.get(f, -20) for f in (key.title(), key.upper()))
    given = max(sources.births[key], sources.births[key.removesuffix("s")]) >= 200
    town = sources.population[key] >= 300_000 or key in sources.regions or word[0] in sources.states
    if organisation + place > 0.5 and _WORKS_AT.search(word.string[: word.start()][-30:]):
        return "organisation" if organisation > place else UNKNOWN
    country = key in sources.countries and key not in sources.regions
    if key in LISTS["companies"] or (country and person < 0.5):
        return "none"
    if other > 0.9 and key in sources.dictionary:  # "a Christian family"
        return "none"
    if person > 0.5:
        sure = given or (word[0].istitle() and not ordinary and person > 0.9)
        return "person" if sure else UNKNOWN
    if place > 0.5:
        return "place" if town and key not in sources.countries and not ordinary else UNKNOWN
    if given and not ordinary and none > 0.5 and key not in _MONTHS:
        return UNKNOWN
    doubtful = word[0].istitle() and (organisation > 0.5 or lower < -18)
    return UNKNOWN if none < 0.5 and (given or (town and not ordinary) or doubtful) else "none"


def _letters(
    text: str, words: Sequence[re.Match[str]], named: set[str], votes: Votes
) -> dict[int, str]:
    """The teacher is unsure of initials, so the words around a letter vote as well."""
    mentions = defaultdict(list)
    tokens = token_spans(text)
    labels = {}
    for word in words:
        start, end = word.span()
        if len(word[0]) > 1 or word[0] == "I" or not word[0].isupper():
            continue
        before = text[max(start - 12, 0) : start]
        labels[start] = "none"
        if not (
            any(a <= start < b for a, b in tokens)
            or _NOT_AN_INITIAL.search(before)
            or re.search(r"\w['’.]$", before)
            or re.match(r"[-+&*]|\.[A-Za-z]\b", text[end : end + 3])
            or (text.startswith(")", end) and not _OPEN_BRACKET.search(text, start - 80, start))
        ):
            opens = word[0] == "A" and re.search(r"(^|[.!?:\n-])\W*$", before)
            mentions[word[0].lower()].append((start, bool(_INITIAL.match(text, end)), opens))
    for letter, found in mentions.items():
        person = np.mean(votes.get(letter, [[1, 0]]), axis=0)[1]
        acts = sum(acts for _, acts, opens in found if not opens)
        is_name = (
            letter in named
            or acts >= 2
            or (person > 0.6 and (acts or len(found) > 1) and letter != "a")
        )
        for start, acts_here, opens in found:
            if is_name:
                labels[start] = UNKNOWN if opens and not acts_here else "person"
            elif not opens and (acts_here or person > 0.3 or text.startswith(")", start + 1)):
                labels[start] = UNKNOWN
    return labels


def _example(
    text: str, words: Sequence[re.Match[str]], labels: dict[int, str], sources: Sources
) -> Example:
    """Spreads each label over the mentions that the teacher was not asked about."""
    found = {
        w[0].lower(): labels[w.start()] for w in words if labels.get(w.start(), "none") != "none"
    }
    pieces, position = [], 0
    for word in words:
        label = labels.get(word.start())
        if label is None:
            label = found.get(key := word[0].lower(), "none")
            if key in ("a", "s", "t", "d", "m"):  # the article, and ends of contractions
                label = "none"
            elif word[0].islower() and sources.log_frequency.get(key, -20) > -13:
                label = UNKNOWN if label == "person" else "none"
        if label != "none":
            pieces += [(text[position : word.start()], "none"), (word[0], label)]
            position = word.end()
    return [*pieces, (text[position:], "none")]


def _long_places(example: Example, sources: Sources) -> Iterator[Piece]:
    """Makes one piece of "New York", and no place of "New Zealand"."""
    index = 0
    while index < len(example):
        three = example[index : index + 3]
        name = "".join(text for text, _ in three) if len(three) == 3 and three[1][0] == " " else ""
        key = fold(name)
        town = key in sources.regions or sources.population[key] >= 300_000
        if name and (town or key in sources.countries):
            yield name, "none" if key in sources.countries else "place"
            index += 3
        else:
            yield example[index]
            index += 1
