"""With no gold: where a tool is most likely wrong, which questions that calls for, and what so
many answers can show."""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import special

from adapt.annotation.questions import BOUNDARY, NO_BOUNDARY, Counted, Question
from adapt.audit.evidence import AUDITED
from adapt.audit.gaps import Members
from adapt.comparison.answers import (
    CUTS,
    DOUBT,
    FALSE_CUTS,
    Drawn,
    by_doubt,
    likeliest,
    pick,
    word_questions,
)
from adapt.comparison.controls import EVERYONE, opposed
from adapt.models import default_model, load_model
from adapt.models.small.tagger import SmallTagger
from adapt.scoring.statistics import ALPHA
from adapt.text.documents import Document, Task, sentences_of
from harvester.groups import Groups

DIFFERS = "differs"  # in a document: the items on which the tool and the reference differ
POWER = 0.8
# The chance that a splitter is wrong: where the default one differs, at another likely place for
# a boundary, and between any other two words.
DISPUTED, LIKELY, UNLIKELY = 0.6, 0.015, 0.001

_GAP = re.compile(r"(?<=\S)\s+(?=\S)")


class Doubts(NamedTuple):
    """A tool's predictions on some posts, with an array of each item: a word, or a gap."""

    documents: Sequence[Document]
    sizes: Sequence[int]  # the items of each document
    said: NDArray
    differs: NDArray  # from the reference
    doubt: NDArray
    choices: Sequence[NDArray] = ()  # for words
    ends: Sequence[int] = ()  # for gaps: the offset of each

    def by_document(self, values: NDArray) -> list[NDArray]:
        return np.split(values, np.cumsum(self.sizes)[:-1])


def reference_for(task: Task, tool: str) -> str:
    """No model disagrees with itself."""
    return default_model(task) if tool != default_model(task) else f"base-{task}"


def doubts(task: Task, predicted: Sequence[Document], reference: str) -> Doubts:
    return (_about_words if task == "tagger" else _about_gaps)(predicted, reference)


def _about_words(predicted: Sequence[Document], reference: str) -> Doubts:
    sentences = [sentence.words for sentence in sentences_of(predicted)]
    said = _tags(predicted)
    names, chances = cast(SmallTagger, load_model(default_model("tagger"))).probabilities(sentences)
    ranked = likeliest(names, chances)
    theirs = ranked[0]
    if reference != default_model("tagger"):
        theirs = _tags(load_model(reference).annotate(predicted))
    number = {name: n for n, name in enumerate(names)}
    given = np.array([number.get(tag, -1) for tag in said], int)
    right = np.where(given < 0, 0, chances[np.arange(len(said)), given])
    sizes = [sum(len(sentence.words) for sentence in d.sentences) for d in predicted]
    doubt = np.clip(1 - right.astype(float), 0, 1)
    return Doubts(predicted, sizes, said, said != theirs, doubt, ranked)


def _tags(documents: Sequence[Document]) -> NDArray:
    return np.array([tag for sentence in sentences_of(documents) for tag in sentence.tags], object)


def _about_gaps(predicted: Sequence[Document], reference: str) -> Doubts:
    sizes, ends, cut, differs, likely = [], [], [], [], []
    for document, other in zip(predicted, load_model(reference).annotate(predicted), strict=True):
        text = document.text
        own, theirs = ({s.end for s in d.sentences[:-1]} for d in (document, other))
        places = sorted({*(gap.start() for gap in _GAP.finditer(text)), *own, *theirs})
        sizes.append(len(places))
        ends += places
        cut += [end in own for end in places]
        differs += [(end in own) != (end in theirs) for end in places]
        likely += [not text[end - 1].isalnum() or "\n" in text[end : end + 2] for end in places]
    doubt = np.select([differs, np.logical_or(cut, likely)], [DISPUTED, LIKELY], UNLIKELY)
    said = np.where(cut, BOUNDARY, NO_BOUNDARY)
    return Doubts(predicted, sizes, said, np.array(differs), doubt, ends=ends)


def weights_of(found: Doubts, flags: Members) -> NDArray:
    """By doubt, and so that a small group gets about as many questions as a large one."""
    sizes = np.array(found.sizes)
    shares = [np.array(each) / max(sizes @ each, 1) for each in flags.values()]
    return by_doubt(found.doubt) * np.repeat(np.sqrt(np.square(shares).sum(0)), sizes)


def draw(found: Doubts, flags: Members, count: int, seed: int) -> Drawn:
    chances = pick(weights_of(found, flags), count, seed)
    if found.ends:
        questions, counted = _gap_questions(found, chances)
    else:
        questions, counted = word_questions(
            found.documents,
            {AUDITED: found.said.tolist()},
            chances,
            also=found.choices,
            doubt=found.doubt,
        )
    differing = zip(counted, found.by_document(found.differs), strict=True)
    return questions, [replace(c, totals=c.totals | {DIFFERS: int(d.sum())}) for c, d in differing]


def _gap_questions(found: Doubts, chances: dict[int, float]) -> Drawn:
    owners = np.repeat(np.arange(len(found.sizes)), found.sizes)
    questions = [
        Question.about_boundary(
            found.documents[owners[n]],
            found.ends[n],
            chance,
            {AUDITED: str(found.said[n])},
            doubt=float(found.doubt[n]),
        )
        for n, chance in chances.items()
    ]
    parts = (found.by_document(each) for each in (found.said == BOUNDARY, found.doubt))
    return questions, [
        Counted(
            d,
            len(cut),
            {CUTS: int(cut.sum()), FALSE_CUTS: float(doubt @ cut), DOUBT: float(doubt.sum())},
        )
        for d, cut, doubt in zip(found.documents, *parts, strict=True)
    ]


def detectable(found: Doubts, flags: Members, groups: Groups, count: int) -> str:
    """In words. It takes the doubts to be true, and so is a forecast and no promise."""
    weights = weights_of(found, flags)
    chances = np.minimum(count * weights / weights.sum(), 1)
    noise = found.doubt * (1 - found.doubt) / chances
    # F1 falls by half of what accuracy does for each error among its items.
    items = 2 * (found.said == BOUNDARY) if found.ends else np.ones(len(noise))
    variance = {
        name: noise[own].sum() / max(items[own].sum(), 1) ** 2
        for name, each in flags.items()
        for own in [np.repeat(each, found.sizes)]
    }
    margin = 100 * special.ndtri(1 - ALPHA / 2) * np.sqrt(variance[EVERYONE])
    told = f"{count:,} answers will give the overall score to within about {margin:.1f} points"
    if not (pairs := opposed(flags, groups)):
        return f"{told}. These posts have no two groups to compare."
    errors = special.ndtri(1 - ALPHA / 2 / len(pairs)) + special.ndtri(POWER)
    least = (
        f"{100 * errors * np.sqrt(variance[a] + variance[b]):.1f} points between {a} and {b}"
        for a, b in pairs
    )
    return (
        f"{told}. Four times in five they will find a gap of {', or of '.join(least)}, and a "
        "smaller one less often. Four times as many --questions halve these figures."
    )
