"""Questions that teach: adaptation authors' most doubtful words, as gold for single words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from adapt.annotation import questions
from adapt.annotation.gold import open_gold
from adapt.annotation.questions import Asked, pending
from adapt.comparison.answers import (
    POPULATION_WORDS,
    Drawn,
    Inquiry,
    likeliest,
    waiting,
    word_questions,
)
from adapt.comparison.controls import EVERYONE
from adapt.models import default_model, load_model
from adapt.models.base import Model
from adapt.models.small.tagger import SmallTagger
from adapt.models.taggers.greedy import GreedyTagger
from adapt.retrain.data import HarvestedText
from adapt.strategies.labelling import prepare
from adapt.text.documents import Document, Sentence, sentences_of
from harvester.errors import InputError

# Every word is doubted this much: a tagger is sure of itself where only the convention differs.
LEAST_DOUBT = 0.02


def doubtful_words(tagger: GreedyTagger, text: Sequence[Document], count: int, seed: int) -> Drawn:
    """Asks about each pair of word and tag by the root of all the doubt that its tokens carry.

    The most doubtful tokens alone would be rare words, and an answer on those mends little else.
    """
    sentences = [sentence.words for sentence in sentences_of(text)]
    tags = [tag for each in tagger.tag(sentences) for tag in each]
    doubt = np.clip(1 - np.concatenate(tagger.margins(sentences)), 0, 1) + LEAST_DOUBT
    words = [word.lower() for each in sentences for word in each]
    alike = defaultdict(list)
    for place in np.argsort(np.random.default_rng(seed).exponential(size=len(doubt)) / doubt):
        alike[words[place], tags[place]].append(place)
    priority = np.zeros(len(doubt))
    for places in alike.values():
        priority[places] = np.sqrt(doubt[places].sum()) / np.arange(1, len(places) + 1)
    chosen = dict.fromkeys(np.argsort(-priority)[:count].tolist(), 1.0)
    adviser = cast(SmallTagger, load_model(default_model("tagger")))
    choices = likeliest(*adviser.probabilities(sentences))
    return word_questions(text, {"tagger": tags}, chosen, also=choices)


def ask(text: HarvestedText, start: Callable[[], Model], count: int) -> list[Inquiry]:
    """The open round, else a new one of `count` questions on posts not asked about before."""
    with open_gold(text.workspace) as db:
        opened, _ = pending(db, "teaching", force=False)
        if opened or not count:
            return [waiting(opened)] if opened else []
        if not isinstance(tagger := start(), GreedyTagger):
            raise InputError(f"a {tagger.kind} tagger cannot learn single words; leave out --teach")
        earlier = questions.rounds(db, "teaching")
        seen = {q.item.document for each in earlier for q in questions.questions_of(db, each.id)}
        if not (posts := text.documents(EVERYONE, POPULATION_WORDS, but=seen)):
            raise InputError("no settled posts are left to ask about; collect more first")
        drawn = doubtful_words(tagger, prepare("tagger", posts, None), count, len(earlier))
        reason = "To teach the tagger the words that it doubts most."
        population = "The words of adaptation authors, by doubt. They estimate no accuracy."
        new = questions.ask(db, "teaching", "tagger", *drawn, reason=reason, population=population)
        return [waiting(new)]


def word_gold(text: HarvestedText, force: bool) -> list[Document]:
    """The answers of finished rounds. One still open would start a run every night."""
    with open_gold(text.workspace) as db:
        opened, ready = pending(db, "teaching", force)
        if opened and ready:
            questions.close_round(db, opened.id)
        finished = [each.id for each in questions.rounds(db, "teaching") if each.closed]
        asked = [each for number in finished for each in questions.questions_of(db, number)]
    return text.without_reposts(as_documents(asked))


def as_documents(asked: Sequence[Asked]) -> list[Document]:
    """A document for each sentence, in which a word that has no answer has an empty tag."""
    labels: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    documents = {}
    for each in asked:
        item, q, place = each.item, each.question, (each.question.document, each.question.start)
        if each.label:
            labels[place][q.position] = each.label
            tags = tuple(labels[place].get(n, "") for n in range(len(q.words)))
            sentences = (Sentence(0, len(q.text), q.words, tags),)
            about = item.author, item.gender, item.birth_year
            documents[place] = Document(q.document, q.text, sentences, *about, age=item.age)
    return [documents[place] for place in sorted(documents)]
