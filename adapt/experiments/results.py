"""What an experiment found. `results.json` is this, and every other output is drawn from it."""

import msgspec

from adapt.experiments.settings import ExperimentSettings
from adapt.scoring.statistics import Figure
from adapt.text.documents import Task

Labels = dict[str, str | int]
Value = Figure | float | int | str | None
Series = dict[str, dict[str | int, Figure]]  # by name, a figure at each size or category

# The columns of a table of comparisons that are not plain text or whole numbers.
DIFFERENCE, REDUCTION, P, HOLM = "difference", "error reduction", "p", "Holm's p"


class Row(msgspec.Struct, frozen=True):
    labels: Labels
    values: dict[str, Value]


class Table(msgspec.Struct, frozen=True):
    name: str
    title: str
    rows: list[Row]
    answer: str | None = None  # where the title is a question


class Chart(msgspec.Struct, frozen=True):
    name: str
    title: str
    y: str
    panels: dict[str, Series]
    x: str
    differences: bool = False


class Section(msgspec.Struct, frozen=True):
    task: Task
    title: str
    tables: list[Table]
    charts: list[Chart]

    @property
    def heading(self) -> str:
        return f"{self.task.capitalize()}: {self.title}"


class CorpusFacts(msgspec.Struct, frozen=True):
    name: str
    task: Task
    sha256: str
    division: str
    training_sentences: int
    test_sentences: int
    test_authors: int
    young_from: int | None


class Results(msgspec.Struct, frozen=True):
    """It holds no time or output path, so the same inputs always give the same bytes."""

    experiment: str
    sections: list[Section]
    notes: list[str]
    corpora: list[CorpusFacts]
    settings: ExperimentSettings
    versions: dict[str, str]
    format: int = 1
