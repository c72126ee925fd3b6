"""A retraining run for one task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from joblib import Parallel, delayed

from adapt.corpora import read_gold
from adapt.documents import Document, Task
from adapt.models import load_model, model_class
from adapt.models.base import Model
from adapt.registry import Registry
from adapt.retrain import findings
from adapt.retrain.design import design
from adapt.retrain.gold import DividedGold
from adapt.retrain.promotion import Serving, promote
from adapt.retrain.results import AFTER, BEFORE, EVERYONE, NONE, GroupResult, TaskResult
from adapt.retrain.settings import Settings
from adapt.retrain.text import HarvestedText
from adapt.retrain.trials import Method, Recipe, Trial, run_trial
from adapt.scoring import Score, score, statistics
from adapt.scoring.statistics import Figure
from adapt.strategies import check_strategy, train_model
from harvester.console import progress
from harvester.groups import Groups
from harvester.workspace import Workspace

TEACHER_LABELS = "teacher-labels.db"


@dataclass(frozen=True)
class Context:
    """What the tasks of one run share."""

    workspace: Workspace
    settings: Settings
    groups: Groups
    names: Sequence[str]
    text: HarvestedText
    unknown_words: Mapping[str, float]
    jobs: int | None


def method_for(task: Task, settings: Settings, workspace: Workspace) -> Method:
    """Loads or trains the task's base model, having first refused what cannot work."""
    source: Sequence[Document] = ()
    if settings.source:
        kind = model_class(task, settings.kind)
        check_strategy(settings.strategy, kind, ["source", "target"])
        source = read_gold(settings.source, task, part="train")
        base = train_model("none", kind, source=source)
    else:
        given = (model for model in map(load_model, settings.base) if model.task == task)
        base = next(given, None) or load_model(f"base-{task}")
        check_strategy(settings.strategy, type(base), ["base", "target"])
    return Method(
        settings.strategy,
        base,
        () if settings.strategy == "continue" else source,
        settings.seeds,
        settings.teacher if task == "tagger" else None,
        settings.teacher_words,
        workspace.path / TEACHER_LABELS,
    )


def retrain_task(context: Context, method: Method, documents: Sequence[Document]) -> TaskResult:
    base: Model = method.base
    gold, everyone = DividedGold(documents, context.groups), (EVERYONE, *context.names)
    with_text = [name for name, words in context.text.words().items() if words and method.teacher]
    plan = design(gold, context.names, context.settings, context.unknown_words, with_text)
    trials = _run_trials(context, method, gold, plan.recipes)

    unadapted = score(base, gold.held_out)
    serving = Serving(Registry(context.workspace), base.task, gold, unadapted)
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
    def call(recipe: Recipe) -> object:
        words = method.teacher_words if recipe.distilled else 0
        text = context.text.documents(recipe.groups[0], words)
        pool = gold.of("adaptation", recipe.groups)
        return delayed(run_trial)(method, recipe, pool, text, gold.held_out)

    trials = {}
    with progress(f"Adapting {method.base.task}s", len(recipes)) as advance:
        # A teacher uses every core by itself, and later recipes reuse the labels of earlier ones.
        for distilled, jobs in ((False, context.jobs or -1), (True, 1)):
            some = [recipe for recipe in recipes if recipe.distilled == distilled]
            # No memory-mapped files: they would put models outside the reach of erasure.
            parallel = Parallel(jobs if some else 1, return_as="generator", max_nbytes=None)
            for recipe, trial in zip(some, parallel(map(call, some)), strict=True):
                trials[recipe] = trial
                advance(1)
    return trials
