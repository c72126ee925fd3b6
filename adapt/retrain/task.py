"""A retraining run for one task: its trials, its promotions, and what the test authors show."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple

from adapt.comparison import controls
from adapt.comparison.controls import EVERYONE, NONE, OWN, POOLED, Controls, opposed
from adapt.comparison.findings import Finding, ask
from adapt.comparison.inference import Runs, gain, gap, level
from adapt.comparison.tables import Table
from adapt.comparison.trials import Draw, Runner, Test, Trial
from adapt.registry import Registry
from adapt.retrain.data import DividedGold, HarvestedText
from adapt.retrain.design import Recipe, Recipes, design
from adapt.retrain.method import Method
from adapt.retrain.promotion import Entrant, Promoter
from adapt.retrain.results import ADAPTED, AFTER, BEFORE, Gap, GroupResult, TaskResult
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.teacher import cache_path, caching
from adapt.strategies.labelling import CHOICE
from harvester.common.console import log
from harvester.groups import Groups
from harvester.workspace import Workspace

Tested = Mapping[str, Controls]  # by group, on its test authors


class SharedInputs(NamedTuple):
    """What the tasks of one run share."""

    workspace: Workspace
    settings: RetrainSettings
    text: HarvestedText
    rarest: str | None
    tested_tasks: int
    jobs: int | None


def retrain_task(
    shared: SharedInputs, method: Method, gold: DividedGold
) -> tuple[TaskResult, list[Finding]]:
    task, settings, words = method.base.task, shared.settings, shared.text.words()
    planned, candidates = design(gold, words, settings, shared.rarest, method.text_strategy)
    trained = dict(_train(shared, method, gold, planned, candidates))

    registry = Registry(shared.workspace)
    for name in registry.retire(task, gold.held_out_only()):
        log(f"{name} stops serving: it learned from gold whose authors are now held out.")
    promoter = Promoter(registry, method, gold)
    before = {name: promoter.serving(name)[1] for name in words}
    entrants = {g: {k: trained[r] for k, r in named.items()} for g, named in candidates.items()}
    decisions = promoter.promote(entrants)
    # Controls may be small, so whether adapting helps is asked of what serves, or might have.
    pooled = next(iter(entrants[EVERYONE].values()), None)
    adapted = ({EVERYONE: pooled.runs} if pooled else {}) | promoter.winners

    tested, rows = {}, []
    for name in words:
        (served_by, after), sentences = promoter.serving(name), gold.sentences(name)
        runs = {NONE: Runs([promoter.unadapted])}
        runs |= {control: trained[recipe].runs for control, recipe in planned[name].items()}
        runs |= {BEFORE: Runs([before[name]]), AFTER: Runs([after])}
        runs |= {ADAPTED: adapted[name]} if name in adapted else {}
        if sentences["test"]:
            flags = gold.flags("test", name)
            tested[name] = {control: each.where(flags) for control, each in runs.items()}
        scores = {c: level(each) for c, each in tested.get(name, {}).items() if c != ADAPTED}
        authors = tested[name][NONE].authors if scores else 0
        size = max((recipe.sentences for recipe in planned[name].values()), default=0)
        thin = sentences["adaptation"] < settings.min_sentences
        rows.append(GroupResult(name, sentences, authors, scores, served_by, thin, size))

    answered = list(questions(task, tested, gold.groups, shared.tested_tasks))
    tables = [table for table, _ in answered if table.rows]
    return TaskResult(
        task=task,
        strategy=method.strategy,
        metric="accuracy" if task == "tagger" else "F1",
        finding=" ".join(f"{table.title} {table.answer}" for table in tables)
        or "There is too little gold to adapt and test on, so nothing is known yet of what helps.",
        control_sentences=min(row.control_sentences for row in rows),
        least_represented=shared.rarest,
        groups=rows,
        gaps=[
            Gap((a, b), *(gap(tested[a][when], tested[b][when]).figure for when in (BEFORE, AFTER)))
            for a, b in opposed(tested, gold.groups)
        ],
        decisions=decisions,
        questions=tables,
    ), [finding for _, findings in answered for finding in findings]


def questions(
    task: str, tested: Tested, groups: Groups, tasks: int
) -> Iterator[tuple[Table, list[Finding]]]:
    """What the test authors show. They are only ever reported: no decision reads this.

    The two questions about groups, in all `tasks`, share one chance in twenty of a false finding.
    """
    helped = {(name,): gain(c[ADAPTED], c[NONE]) for name, c in tested.items() if ADAPTED in c}
    yield ask("adaptation", task, "Does adapting beat no adaptation?", helped)
    own = {name: each for name, each in tested.items() if OWN in each}
    pools = {(name,): each for name, each in own.items()} | controls.by_axis(groups, own)
    gains = {pool: controls.control_gain(each, OWN, POOLED) for pool, each in pools.items()}
    title = "Does a group's own gold beat as much pooled gold?"
    yield ask("own-vs-pooled", task, title, gains, 2 * tasks)
    gaps = {(a, b): gap(tested[a][AFTER], tested[b][AFTER]) for a, b in opposed(tested, groups)}
    title = "Is the first group of each pair now served better than the second?"
    yield ask("gap", task, title, gaps, 2 * tasks)


def _train(
    shared: SharedInputs, method: Method, gold: DividedGold, planned: Recipes, candidates: Recipes
) -> Iterator[tuple[Recipe, Entrant]]:
    # With no held-out gold, nothing would measure how seeds differ.
    seeds = shared.settings.seeds if gold.held_out else 1
    runner = Runner(method.base.task, range(seeds), shared.jobs)
    kept = [recipe for named in candidates.values() for recipe in named.values()]
    every = dict.fromkeys([*(r for named in planned.values() for r in named.values()), *kept])
    start = Trial(method.base, {"": Test(Draw(gold.held_out))}, Draw(method.source))
    # A teacher labels only those sentences of the text that the student doubts most.
    words = shared.settings.teacher_words * (CHOICE if method.teacher else 1)
    teaching: dict[str, Any] = {"teacher": method.teacher, "cache": cache_path(shared.workspace)}
    teaching["teacher_words"] = shared.settings.teacher_words

    def trial(recipe: Recipe) -> Trial:
        single = gold.words(recipe.groups) if recipe.with_words else ()
        target = Draw(gold.of("adaptation", recipe.groups), recipe.sentences, single)
        on_gold = start._replace(strategy=method.strategy, target=target, keep=recipe in kept)
        if not (recipe.with_text and method.text_strategy):
            return on_gold
        text = Draw(shared.text.documents(recipe.groups[0], words))
        options = tuple(teaching.items()) if method.teacher else ()
        return on_gold._replace(strategy=method.text_strategy, unlabelled=text, options=options)

    # A teacher's text is large, so it is read for one recipe at a time.
    taught = [recipe for recipe in every if recipe.with_text and method.teacher]
    for batch in ([recipe for recipe in every if recipe not in taught], *zip(taught)):
        trials = {recipe: trial(recipe) for recipe in batch}
        posts = [post.id for r in batch if r in taught for post in trials[r].unlabelled.pool]
        with caching(shared.workspace, posts) if posts else nullcontext():
            scored = runner.run(trials)
        for recipe, each in trials.items():
            drawn = (each.target.documents(runner.task, seed) for seed in runner.seeds)
            learned = [{d.id for d in (*target, *each.unlabelled.pool)} for target in drawn]
            worth_asking = recipe in taught or (recipe.with_words and not method.teacher)
            yield recipe, Entrant(recipe.sentences, scored[recipe][""], learned, worth_asking)
