"""A tagger's gate with no gold: one run asks where its candidates differ, and a later one decides.

The candidates wait in the registry. A round is judged only once, since every look at a growing
pile of answers would be another chance for luck.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np

from adapt.annotation import questions
from adapt.annotation.gold import open_gold
from adapt.annotation.questions import pending
from adapt.comparison.answers import (
    MOST_QUESTIONS,
    POPULATION_WORDS,
    Answers,
    Drawn,
    Inquiry,
    differing,
    pick,
    waiting,
    word_questions,
)
from adapt.comparison.controls import EVERYONE, in_pool
from adapt.comparison.findings import Finding
from adapt.comparison.gate import Contest, Ruling, judge
from adapt.models import load_model
from adapt.models.base import Model, Tagger
from adapt.registry import LAST_INPUTS, POOLED, Registry
from adapt.retrain.data import HarvestedText
from adapt.retrain.promotion import slot, with_ruling
from adapt.retrain.results import Decision
from adapt.scoring.statistics import Figure
from adapt.strategies.labelling import prepare
from adapt.text.documents import Document, sentences_of
from harvester.common.console import log
from harvester.corpus import store
from harvester.groups import Groups

# A group's own model seldom beats the pooled one, so the words where only it differs count less.
OWN_WEIGHT = 0.25


class Lineup(msgspec.Struct, frozen=True):
    """By group, the names of the candidate and of the model that it would replace."""

    candidates: dict[str, str]
    serving: dict[str, str]
    groups: Groups

    def draw(
        self, models: Mapping[str, Model], text: Sequence[Document], count: int, seed: int
    ) -> Drawn:
        lengths = [sum(len(sentence.words) for sentence in d.sentences) for d in text]
        said = {}
        for name, model in models.items():
            pool = [g for g in self.candidates if name in (self.candidates[g], self.serving[g])]
            flags = in_pool(text, self.groups, pool)
            said[name] = tags = np.full(sum(lengths), "", object)
            tagged = sentences_of(model.annotate(list(compress(text, flags))))
            tags[np.repeat(flags, lengths)] = [tag for s in tagged for tag in s.tags]
        weights = OWN_WEIGHT * differing(said)
        if EVERYONE in self.candidates:
            weights[said[self.candidates[EVERYONE]] != said[self.serving[EVERYONE]]] = 1
        return word_questions(text, said, pick(weights, count, seed))

    def rule(self, answers: Answers) -> Iterator[tuple[str, str, Ruling]]:
        """Each group, its candidate's rival, and the ruling. The pooled one is settled first."""
        rivals = dict(self.serving)
        for is_pooled in (True, False):
            contests = {}
            for group, name in self.candidates.items():
                new, old = (answers.wins(m, self.groups, [group]) for m in (name, rivals[group]))
                if (group == EVERYONE) == is_pooled and old.authors:
                    # One seed is all there is, and these very models are what the answers judge.
                    contests[group] = Contest([new], old, start=old)
            rulings = judge(list(contests.values()), len(self.candidates))
            for group, ruling in zip(contests, rulings, strict=True):
                yield group, rivals[group], ruling
                if is_pooled and ruling.verdict == "passed":
                    old_name, new_name = rivals[group], self.candidates[group]
                    rivals = {g: new_name if n == old_name else n for g, n in rivals.items()}


class Decided(NamedTuple):
    decisions: list[Decision]
    findings: list[Finding]
    inquiry: Inquiry


def ask(
    registry: Registry, text: HarvestedText, decisions: Sequence[Decision], teacher: Model | None
) -> Inquiry:
    """Opens a round, unless no candidate would pass even if its `teacher` gave the answers.

    With no teacher, the best case is that the candidates are always right.
    """
    kept = {EVERYONE if d.group == POOLED else d.group: d.version for d in decisions if d.version}
    if not (kept or teacher):
        return Inquiry(
            "With no gold and no stronger tagger to learn from, no gain is in reach, so nothing is "
            "asked. `--teacher auto` builds a stronger tagger (with the extra `neural`), and "
            "`--teach 300` asks about the words that this one doubts most."
        )
    if not (kept and (posts := text.development(POPULATION_WORDS))):
        return Inquiry(
            "There are too few posts to learn from and to judge on, so nothing is asked."
        )
    serving = {group: registry.serving_name("tagger", slot(group)) for group in kept}
    lineup = Lineup(kept, serving, text.groups)
    models = {name: load_model(registry.folder(name)) for name in lineup.candidates.values()}
    models |= dict(registry.serving("tagger", slot(group)) for group in lineup.candidates)
    with open_gold(registry.workspace) as db:
        drawn = lineup.draw(
            models, prepare("tagger", posts, None), MOST_QUESTIONS, len(questions.rounds(db))
        )
        if isinstance(teacher, Tagger) and drawn[0]:
            tagged = teacher.tag([question.words for question in drawn[0]])
            best = [tags[q.position] for q, tags in zip(drawn[0], tagged, strict=True)]
        else:
            names = lineup.candidates.values()
            best = [next(q.said[name] for name in names if name in q.said) for q in drawn[0]]
        if all(r.verdict != "passed" for *_, r in lineup.rule(Answers.supposing(drawn, best))):
            return Inquiry(
                "No gain that answers could detect is in reach: at best, the candidates do too "
                "little better than what serves, on too few words. So nothing is asked."
            )
        opened = questions.ask(
            db,
            "retrain",
            "tagger",
            *drawn,
            reason="To decide whether new taggers should replace the serving one.",
            population="The words of development authors on which the taggers differ.",
            details=msgspec.to_builtins(lineup),
        )
    return waiting(opened)


def decide(registry: Registry, force: bool) -> Decided | None:
    """Rules on the open round if it is ready. None if no round is open, or none can be used."""
    with open_gold(registry.workspace) as db:
        opened, ready = pending(db, "retrain", force)
        if not opened:
            return None
        lineup = msgspec.convert(opened.details, Lineup)
        versions = {version.name: version for version in registry.versions()}
        for group, name in list(lineup.candidates.items()):
            if name not in versions:  # a post that it learned from has been erased
                del lineup.candidates[group]
        now = {group: registry.serving_name("tagger", slot(group)) for group in lineup.candidates}
        if not now or not now.items() <= lineup.serving.items():
            log(f"Round {opened.id} is closed unused: its models were erased or replaced.")
            questions.close_round(db, opened.id)
            store.set_setting(db, LAST_INPUTS, None)
            return None
        if not ready:
            return Decided([], [], waiting(opened))
        answers = Answers.of(db, opened.id)

    decisions, findings, given = [], [], opened.questions - opened.waiting
    for group, rival, ruling in lineup.rule(answers):
        name, won = lineup.candidates[group], ruling.verdict == "passed"
        facts = versions[name].facts
        decision = Decision(
            slot(group), facts["candidate"], facts["sentences"], rival, "unevaluated"
        )
        decision = with_ruling(decision, ruling, won, version=name, answers=given)
        decisions.append(decision)
        own = group != EVERYONE and "-pooled@" in rival
        gain = Figure.of(ruling.gain)
        figures = gain.value, gain.low, gain.high, won
        findings.append(
            Finding("own-vs-pooled" if own else "adaptation", "tagger", [group], *figures)
        )
    registry.judged({d.version: d.facts for d in decisions if d.version})
    with open_gold(registry.workspace) as db:
        questions.close_round(db, opened.id)
    note = f"This run decided on {given:,} answers, weighted by their chances of being asked."
    return Decided(decisions, findings, Inquiry(note, opened.id, opened.questions))
