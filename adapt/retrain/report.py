"""The report of a retraining run. It holds figures only, and no word of any post."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from adapt.comparison import plots
from adapt.comparison.controls import CONTROLS, EVERYONE
from adapt.comparison.inference import MIN_AUTHORS
from adapt.comparison.pages import Section, file_report, report_page
from adapt.comparison.plots import Chart, panels
from adapt.comparison.tables import DIFFERENCE, HOLM, Row, Table
from adapt.retrain.promotion import slot
from adapt.retrain.results import AFTER, GroupResult, Retrained, TaskResult
from adapt.retrain.settings import RetrainSettings
from adapt.scoring.statistics import Figure
from harvester import sampling
from harvester.groups import Groups
from harvester.workspace import Workspace

TERMS = (
    "Gold is annotated text, and pooled gold is that of all authors together. Authors are split "
    "once: models learn from adaptation authors, are chosen on development authors, and are "
    "reported on test authors. Points are percentage points, with 95% intervals."
)
_CONTROLS = (
    "No adaptation is the starting model. The next ones learned from equally many sentences: of "
    "any author (pooled), of the other gender or age (opposite group), of the group itself, or of "
    "the least represented group. Intervals may overlap where a difference is clear, since the "
    "same authors are behind each; the answers above rest on paired tests."
)
_GATE = (
    f"A candidate replaces the serving model only with {MIN_AUTHORS} authors or more, a p under "
    "0.05 after Holm's correction for the number of candidates, and a gain above the luck of "
    "seeds: what training again with another random seed gives one time in forty."
)
# From the nearest to a promotion to the furthest.
_HELD_BACK = {
    "within the luck of seeds": "led by no more than the luck of seeds; more --seeds may settle it",
    "not better": "did not clearly beat it",
    "too few authors": f"had fewer than {MIN_AUTHORS} development authors to be judged on",
    "unevaluated": "had no development gold to be judged on",
}


def opening(result: Retrained) -> Iterator[tuple[str, str]]:
    """Which model serves each group, and why. Groups with one answer share a line."""
    for task in result.tasks:
        asking = task.task == "tagger" and any(inquiry.waiting for inquiry in result.questions)
        told: dict[tuple[str, str], list[str]] = {}
        for row in task.groups:
            name = "everyone" if row.group == EVERYONE else row.group
            told.setdefault((row.served_by, _why(task, row, asking)), []).append(name)
        for (model, why), names in told.items():
            yield f"{task.task.capitalize()} for {', '.join(names)}: {model}.", why
    yield from (("Questions.", inquiry.note) for inquiry in result.questions)


def _why(task: TaskResult, row: GroupResult, asking: bool) -> str:
    own, pooled = (row.served_by.startswith(f"{task.task}-{g}@") for g in (row.group, "pooled"))
    what = "It is the starting model, which this workspace has not adapted."
    if own or pooled:
        what = "It is the pooled model, which serves any group that has none of its own."
        what = "It is this group's own model." if own else what
    decisions = {d.verdict: d for d in task.decisions if d.group == slot(row.group)}
    if (won := decisions.get("promoted")) and won.gain:
        gold = f", on {won.sentences:,} sentences of gold" if won.sentences else ""
        basis = f", by {won.answers:,} answers" if won.answers else ""
        return (
            f"{what} This run promoted it ({won.candidate}{gold}): it beat "
            f"{won.rival} by {won.gain.points()} points of {task.metric} on {won.authors:,} "
            f"development authors{basis}."
        )
    if asking and decisions.keys() <= {"unevaluated", "too few authors"}:
        return f"{what} Whether a new one does better awaits the answers."
    new = "A new model" if row.group == EVERYONE else "A new model for the group"
    reason = next((words for verdict, words in _HELD_BACK.items() if verdict in decisions), None)
    if row.group == EVERYONE and (gains := [d.gain for d in decisions.values() if d.gain]):
        reason = f"{reason}: {max(gains, key=lambda gain: gain.value).points('+')} points"
    return f"{what} {new} {reason or 'would need more gold to adapt on'}."


def score_table(task: TaskResult) -> Table:
    rows = [
        Row(
            {"group": row.group, "authors": row.test_authors, "sentences": row.control_sentences},
            {c: row.scores[c] for c in (*CONTROLS, AFTER) if c in row.scores},
        )
        for row in task.groups
        if row.scores
    ]
    title = f"The {task.task}'s {task.metric} on test authors, in %"
    return Table("scores", title, rows, note=_CONTROLS)


def unknown_table(result: Retrained) -> Table:
    note = "This hints at where a tagger may do worse; only gold measures accuracy."
    if rarest := result.tasks[0].least_represented:
        note += (
            f" The largest share is that of {rarest}, so it counts as the least represented group "
            "in the starting model's training text, however much gold it has here."
        )
    rows = [Row({"group": g}, {"share": Figure(x)}) for g, x in result.unknown_words.items()]
    return Table("unknown", "Words that the starting tagger never saw, in %", rows, note=note)


def write_report(
    workspace: Workspace,
    result: Retrained,
    settings: RetrainSettings,
    groups: Groups,
    notice: str | None,
) -> Path:
    with workspace.open(sampling.MIGRATIONS) as db:
        grid = sampling.corpus_grid(db, sampling.IN_SAMPLE, [sampling.CURRENT])
    sections = [_section(task) for task in result.tasks]
    if result.unknown_words:
        sections.append(Section("text", "how unfamiliar it is", [unknown_table(result)], []))
    young = {"young from": groups.young_from}
    page = report_page(
        "retrain.html",
        sections,
        result=result,
        opening=opening(result),
        terms=TERMS,
        settings=young | msgspec.to_builtins(settings, enc_hook=str),
        notice=notice,
        grid=grid,
        grid_plot=plots.as_data_url(plots.sample_grid(grid)) if grid.total else None,
    )
    return file_report(workspace.reports, "retrain", page)


def _section(task: TaskResult) -> Section:
    scores = score_table(task)
    dots = panels(("", c, r.labels["group"], f) for r in scores.rows for c, f in r.values.items())
    gaps = panels(
        ("", when, " − ".join(gap.groups), figure)
        for gap in task.gaps
        for when, figure in (("before this run", gap.before), ("after it", gap.after))
    )
    charts = [
        Chart("scores", "Each group, by whose gold the model learned", f"{task.metric}, %", dots),
        Chart("gaps", "The gaps between groups", "points", gaps, differences=True),
    ]
    gate = [
        Row(
            {"for": d.group, "candidate": d.candidate, "sentences": d.sentences, "over": d.rival},
            {"authors": d.authors, DIFFERENCE: d.gain, HOLM: d.p}
            | {"luck of seeds": Figure(d.seed_margin) if d.seed_margin else None}
            | {"verdict": d.verdict},
        )
        for d in task.decisions
    ]
    gold = [Row({"group": row.group}, dict(row.sentences)) for row in task.groups]
    tables = [
        scores,
        *task.questions,
        Table("gate", "The gate, on development authors", gate, note=_GATE),
        Table("gold", "Sentences of gold", gold),
    ]
    shown = [table for table in tables if table.rows], [chart for chart in charts if chart.panels]
    return Section(task.task, "what helped", *shown)
