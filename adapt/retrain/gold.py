"""One task's gold, divided by part and by group."""

from collections.abc import Collection, Sequence

from adapt.annotation.parts import PARTS, Part, part_of
from adapt.retrain.results import EVERYONE
from adapt.scoring import Score
from adapt.text.documents import Document, count_sentences
from harvester.groups import Groups


class DividedGold:
    def __init__(self, documents: Sequence[Document], groups: Groups) -> None:
        self.groups = groups
        self._labels = [
            (part_of(d.writer), {EVERYONE, *groups.of(d.gender, d.birth_year)}) for d in documents
        ]
        self._documents = documents
        self.held_out = [*self.of("development", [EVERYONE]), *self.of("test", [EVERYONE])]
        self._held_out_labels = [
            label for part in ("development", "test") for label in self._labels if label[0] == part
        ]

    def of(self, part: Part, names: Collection[str]) -> list[Document]:
        """The part's documents whose authors are in any of these groups."""
        return [
            document
            for document, (its_part, its_groups) in zip(self._documents, self._labels, strict=True)
            if its_part == part and not its_groups.isdisjoint(names)
        ]

    def held_out_only(self) -> set[str]:
        """The ids of the documents that no model may have learned from."""
        return {d.id for d in self.held_out} - {d.id for d in self.of("adaptation", [EVERYONE])}

    def sentences(self, group: str) -> dict[str, int]:
        return {part: count_sentences(self.of(part, [group])) for part in PARTS}

    def narrow(self, score: Score, part: Part, group: str) -> Score:
        """A score on `held_out`, cut down to one part of one group."""
        return score.where([its == part and group in names for its, names in self._held_out_labels])
