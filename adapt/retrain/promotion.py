"""Takes one task's candidates through the gate and into the registry."""

from collections.abc import Mapping, Sequence

import msgspec

from adapt.comparison.gate import MIN_AUTHORS, Contest, Ruling, judge
from adapt.registry import POOLED, Registry
from adapt.retrain.gold import DividedGold
from adapt.retrain.results import EVERYONE, Decision, Verdict
from adapt.retrain.trials import Recipe, Trial
from adapt.scoring import Score, score
from adapt.scoring.statistics import ALPHA, Figure
from adapt.text.documents import Task

Candidates = Mapping[str, Mapping[str, Recipe]]


class Serving:
    """The models that serve a task just now, and their scores on the held-out authors."""

    def __init__(self, registry: Registry, task: Task, gold: DividedGold, base: Score) -> None:
        self.registry, self.task, self.gold = registry, task, gold
        # No parser ships, so until one is promoted the unadapted parser stands in.
        self._scores = {"base-parser": base}

    def of(self, group: str) -> tuple[str, Score]:
        name = self.registry.serving_name(self.task, slot(group))
        if name not in self._scores:
            model = self.registry.serving(self.task, slot(group)).model
            self._scores[name] = score(model, self.gold.held_out)
        return name, self._scores[name]

    def has_own_model(self, group: str) -> bool:
        version = self.registry.serving_version(self.task, group)
        return bool(version and version.group == group)


def slot(group: str) -> str:
    return POOLED if group == EVERYONE else group


def promote(
    serving: Serving, candidates: Candidates, trials: Mapping[Recipe, Trial]
) -> list[Decision]:
    """The pooled model is settled first, so that a group's own must beat the new pooled one."""
    pooled = {EVERYONE: candidates[EVERYONE]}
    # An old model of a group's own would otherwise shut out a better pooled one for ever.
    own = {
        group: {**recipes, **(pooled[EVERYONE] if serving.has_own_model(group) else {})}
        for group, recipes in candidates.items()
        if group != EVERYONE
    }
    family = sum(map(len, (*pooled.values(), *own.values())))
    return [d for stage in (pooled, own) for d in _stage(serving, stage, trials, family)]


def _stage(
    serving: Serving, candidates: Candidates, trials: Mapping[Recipe, Trial], family: int
) -> list[Decision]:
    contests = {}
    for group, recipes in candidates.items():
        for label, recipe in recipes.items():
            scores = (serving.of(group)[1], *trials[recipe].scores)
            rival, *seeds = (serving.gold.narrow(s, "development", group) for s in scores)
            if rival.authors:
                contests[group, label] = Contest(seeds, rival)
    rulings = dict(zip(contests, judge(list(contests.values()), family), strict=True))

    decisions = []
    for group, recipes in candidates.items():
        own = {label: rulings.get((group, label)) for label in recipes}
        gains = {
            label: ruling.gain.value for label, ruling in own.items() if ruling and ruling.wins
        }
        best, rival_name = max(gains, key=gains.__getitem__, default=None), serving.of(group)[0]
        for label, recipe in recipes.items():
            verdict = "promoted" if label == best else _verdict(own[label])
            decision = Decision(slot(group), label, recipe.sentences, rival_name, verdict)
            decisions.append(_register(serving, _with_ruling(decision, own[label]), trials[recipe]))
    return decisions


def _verdict(ruling: Ruling | None) -> Verdict:
    if ruling is None:
        return "unevaluated"
    if ruling.gain.authors < MIN_AUTHORS:
        return "too few authors"
    if ruling.wins:
        return "passed"
    return "within the luck of seeds" if ruling.p < ALPHA else "not better"


def _with_ruling(decision: Decision, ruling: Ruling | None) -> Decision:
    if ruling is None:
        return decision
    return msgspec.structs.replace(
        decision,
        authors=ruling.gain.authors,
        gain=Figure.of(ruling.gain),
        p=ruling.p,
        seed_margin=ruling.seed_margin,
    )


def _register(serving: Serving, decision: Decision, trial: Trial) -> Decision:
    """Keeps the winner; and a distilled model that no gold has tested, as it took long to make."""
    promoted = decision.verdict == "promoted"
    costly = decision.verdict == "unevaluated" and "teacher" in trial.model.lineage
    if not (promoted or costly):
        return decision
    facts = msgspec.to_builtins(decision)
    name = serving.registry.add(
        trial.model,
        decision.group,
        trained_on=trial.trained_on,
        facts={key: value for key, value in facts.items() if key not in ("group", "version")},
        promote=promoted,
    )
    return msgspec.structs.replace(decision, version=name)


def promoted_names(decisions: Sequence[Decision]) -> list[str]:
    return [d.version for d in decisions if d.version and d.verdict == "promoted"]
