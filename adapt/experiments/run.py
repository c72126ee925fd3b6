"""Runs one experiment, task by task, and writes what it found."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from adapt.experiments.cells import Cache, versions
from adapt.experiments.corpora import Library, Unsupported
from adapt.experiments.definitions import DEFINITIONS
from adapt.experiments.results import CorpusFacts, Results, Section
from adapt.experiments.settings import ExperimentSettings
from adapt.experiments.study import Study
from adapt.experiments.writing import write_results
from adapt.models import KINDS, model_class
from adapt.text.documents import count_sentences
from harvester.errors import InputError
from harvester.workspace import Workspace

CELLS = "cells"


def run_experiment(
    settings: ExperimentSettings, out: Path, workspace: Workspace, *, jobs: int | None = None
) -> Results:
    """Resumes from the cells that `out` holds. The workspace is read only if no target is named."""
    settings, definition = settings.completed(), DEFINITIONS[settings.name]
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; name a folder with --out")
    library = Library(settings, workspace, definition.source_share, definition.target_share)
    stand_ins = () if settings.tasks else definition.stand_ins
    sections: list[Section] = []
    corpora: list[CorpusFacts] = []
    notes: list[str] = []
    for task in dict.fromkeys((*(settings.tasks or definition.tasks), *stand_ins)):
        if sections and task in stand_ins:
            break
        remarks: list[str] = []
        try:
            # Here, a missing extra is found before any corpus is read.
            if not [model_class(task, kind) for kind in settings.grid.kinds if kind in KINDS[task]]:
                raise Unsupported(f"--kind names none of {', '.join(KINDS[task])}")
            roles = library.for_task(task, remarks)
            study = Study(task, settings, Cache(out / CELLS, jobs), *roles, remarks)
            if found := list(definition.run(study)):
                sections += (replace(s, tables=[t for t in s.tables if t.rows]) for s in found)
                corpora += _facts(study)
        except Unsupported as reason:
            remarks.append(f"left out, since {reason}")
        notes += (f"{task.capitalize()}: {remark}." for remark in dict.fromkeys(remarks))
    if not sections:
        raise InputError(" ".join([f"{settings.name} cannot run on these corpora.", *notes]))
    if settings.grid.repeats == 1:
        notes.append("With one repeat, the intervals leave out the luck of seeds and draws.")
    results = Results(settings.name, sections, notes, corpora, settings, versions())
    write_results(results, out)
    return results


def _facts(study: Study) -> Iterator[CorpusFacts]:
    for corpus in study.corpora:
        yield CorpusFacts(
            corpus.name,
            study.task,
            corpus.sha256,
            corpus.division,
            count_sentences(corpus.train),
            count_sentences(corpus.test),
            len({document.writer for document in corpus.test}),
            next((band.first for band in corpus.groups.bands if band.name == "young"), None),
        )
