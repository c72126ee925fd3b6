"""A retraining run for one task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapt.registry import Registry
from adapt.retrain import findings
from adapt.retrain.design import design
from adapt.retrain.gold import DividedGold
from adapt.retrain.method import Method
from adapt.retrain.promotion import Serving, promote
from adapt.retrain.results import AFTER, BEFORE, EVERYONE, NONE, GroupResult, TaskResult
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.teacher_cache import cache_path, caching
from adapt.retrain.text import HarvestedText
from adapt.retrain.trials import Assignment, Recipe, Trial, run_trial
from adapt.scoring import Score, score, statistics
from adapt.scoring.statistics import Figure
from adapt.strategies.labelling import CHOICE
from harvester.common.console import log, progress
from harvester.common.workers import spread
from harvester.groups import Groups
from harvester.workspace import Workspace


@dataclass(frozen=True)
class Context:
    """What the tasks of one run share."""

    workspace: Workspace
    settings: RetrainSettings
    groups: Groups
    names: Sequence[str]
    text: HarvestedText
    unknown_words: Mapping[str, float]
    jobs: int | None


def retrain_task(context: Context, method: Method, gold: DividedGold) -> TaskResult:
    base, everyone = method.base, (EVERYONE, *context.names)
    with_text = [name for name, words in context.text.words().items() if words]
    plan = design(
        gold,
        context.names,
        context.settings,
        context.unknown_words,
        with_text,
        method.text_strategy,
    )
    trials = _run_trials(context, method, gold, plan.recipes)

    registry = Registry(context.workspace)
    for name in registry.retire(base.task, gold.held_out_only()):
        log(f"{name} stops serving: it learned from gold whose authors are now held out.")
    unadapted = score(base, gold.held_out)
    serving = Serving(registry, base.task, gold, unadapted)
    before = {name: serving.of(name)[1] for name in everyone}
    decisions = promote(serving, plan.candidates, trials)

    tested: dict[str, dict[str, list[Score]]] = {}
    for name in everyone:
        if gold.sentences(name)["test"]:
            controls = {label: trials[r].scores for label, r in plan.controls[name].items()}
            runs = {
                NONE: [unadapted],
                **controls,
                BEFORE: [before[name]],
                AFTER: [serving.of(name)[1]],
            }
            tested[name] = {
                label: [gold.narrow(seed, "test", name) for seed in seeds]
                for label, seeds in runs.items()
            }
    metric = "accuracy" if base.task == "tagger" else "F1"
    return TaskResult(
        task=base.task,
        strategy=method.strategy,
        metric=metric,
        finding=findings.finding(tested, metric, plan.size),
        control_sentences=plan.size,
        least_represented=plan.rarest,
        groups=[
            GroupResult(
                name,
                sentences := gold.sentences(name),
                test_authors=tested[name][NONE][0].authors if name in tested else 0,
                scores={
                    label: Figure.of(statistics.estimate(seeds), floor=0)
                    for label, seeds in tested.get(name, {}).items()
                },
                served_by=serving.of(name)[0],
                falls_back=sentences["adaptation"] < context.settings.min_sentences,
            )
            for name in everyone
        ],
        gaps=findings.gaps(tested, context.groups),
        decisions=decisions,
    )


def _run_trials(
    context: Context, method: Method, gold: DividedGold, recipes: Sequence[Recipe]
) -> dict[Recipe, Trial]:
    def assign(recipe: Recipe, how: Method) -> Assignment:
        # A teacher labels only those sentences of the text that the student doubts most.
        words = method.text_words * (CHOICE if method.teacher else 1) if recipe.with_text else 0
        text = context.text.documents(recipe.groups[0], words) if words else ()
        pool = gold.of("adaptation", recipe.groups)
        return Assignment(how, recipe.sentences, pool, gold.held_out, text)

    # A teacher stays here with its cache: it uses every core by itself, is too large to send, and
    # later recipes reuse the labels of earlier ones.
    taught = [recipe for recipe in recipes if recipe.with_text and method.teacher]
    others = [recipe for recipe in recipes if recipe not in taught]
    assignments = [assign(recipe, method._replace(teacher=None)) for recipe in others]
    trials = {}
    with progress(f"Adapting {method.base.task}s", len(recipes)) as advance:
        done = spread(run_trial, assignments, context.jobs) if others else ()
        for recipe, trial in zip(others, done, strict=True):
            trials[recipe] = trial
            advance(1)
        for recipe in taught:
            assignment = assign(recipe, method._replace(cache=cache_path(context.workspace)))
            with caching(context.workspace, [post.id for post in assignment.text]):
                trials[recipe] = run_trial(assignment)
            advance(1)
    return trials
