"""The five experiments. Each turns a `Study` into sections of tables and charts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from adapt.experiments.definitions import amount, cross_domain, groups, self_training, tagsets
from adapt.experiments.results import Section
from adapt.experiments.settings import Name
from adapt.experiments.study import Study
from adapt.text.documents import Task


class Definition(NamedTuple):
    run: Callable[[Study], Iterable[Section]]
    # The share of a source, and of a target, to test on where it has no sound usual split.
    source_share: float
    target_share: float
    tasks: tuple[Task, ...] = ("tagger", "splitter")
    stand_ins: tuple[Task, ...] = ()  # tried in turn if the corpora support none of `tasks`


DEFINITIONS: dict[Name, Definition] = {
    "cross-domain": Definition(cross_domain.run, 0.2, 1),
    "amount": Definition(amount.run, 0, 0.5),
    "tagsets": Definition(tagsets.run, 0.2, 0.5, ("tagger",)),
    "groups": Definition(groups.run, 0, 0.5),
    "self-training": Definition(self_training.run, 0.2, 0.2, ("parser",), ("tagger", "splitter")),
}
