"""What a run learns from and is judged on: gold by part and group, and unannotated text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from adapt.annotation.parts import PARTS, Part, part_of
from adapt.comparison.controls import EVERYONE, Pool, in_pool, written_by
from adapt.comparison.inference import MIN_AUTHORS
from adapt.text.documents import Document, count_sentences
from harvester.groups import Groups
from harvester.workspace import Workspace


class DividedGold:
    """One task's gold. That of single words is only ever learned from."""

    def __init__(
        self, documents: Sequence[Document], groups: Groups, words: Sequence[Document] = ()
    ) -> None:
        self._words = [document for document in words if part_of(document.writer) == "adaptation"]
        self.groups, self._parts = groups, {part: list[Document]() for part in PARTS}
        for document in documents:
            self._parts[part_of(document.writer)].append(document)
        self.held_out = [*self._parts["development"], *self._parts["test"]]

    def of(self, part: Part, pool: Pool) -> list[Document]:
        return written_by(self._parts[part], self.groups, pool)

    def words(self, pool: Pool) -> list[Document]:
        return written_by(self._words, self.groups, pool)

    @property
    def can_judge(self) -> bool:
        return len({document.writer for document in self._parts["development"]}) >= MIN_AUTHORS

    def held_out_only(self) -> set[str]:
        """The ids of the documents that no model may have learned from."""
        return {d.id for d in self.held_out} - {d.id for d in self._parts["adaptation"]}

    def sentences(self, group: str) -> dict[str, int]:
        return {part: count_sentences(self.of(part, (group,))) for part in PARTS}

    def flags(self, part: Part, group: str) -> list[bool]:
        """Which of `held_out` are in one part of one group."""
        members = zip(self.held_out, in_pool(self.held_out, self.groups, [group]), strict=True)
        return [member and part_of(document.writer) == part for document, member in members]


class _UnannotatedPost(NamedTuple):
    id: str
    words: int


class HarvestedText:
    """The unannotated text that models may see, which is that of adaptation authors."""

    def __init__(self, workspace: Workspace, groups: Groups, names: Pool) -> None:
        self.workspace, self.groups, self.names = workspace, groups, names
        self._posts: dict[str, list[_UnannotatedPost]] = {name: [] for name in (EVERYONE, *names)}
        with workspace.open() as db:
            rows = db.execute(
                "SELECT id, coalesce(author, id), gender, birth_year, age, words, fingerprint "
                "FROM posts WHERE settled AND words > 0"
            ).fetchall()
        parts = [part_of(row[1]) for row in rows]
        # A held-out author may have posted the same text again from another account.
        held_out = {row[-1] for row, part in zip(rows, parts, strict=True) if part != "adaptation"}
        self._reposts = {
            row[0]
            for row, part in zip(rows, parts, strict=True)
            if part == "adaptation" and row[-1] in held_out
        }
        self._development = sorted(
            _UnannotatedPost(row[0], row[-2])
            for row, part in zip(rows, parts, strict=True)
            if part == "development"
        )
        # Ids are hashes, so their order is a random one that new posts hardly disturb.
        for post_id, _, gender, birth_year, age, words, fingerprint in sorted(rows):
            if fingerprint not in held_out:
                for name in (EVERYONE, *groups.of(gender, birth_year, age)):
                    self._posts.get(name, []).append(_UnannotatedPost(post_id, words))

    def without_reposts(self, gold: Sequence[Document]) -> list[Document]:
        """Leaves out adaptation gold from a post whose body a held-out author posted too."""
        return [document for document in gold if document.id not in self._reposts]

    def words(self) -> dict[str, int]:
        return {name: sum(post.words for post in posts) for name, posts in self._posts.items()}

    def documents(self, group: str, words: int, but: Collection[str] = ()) -> list[Document]:
        """The group's posts, until they hold this many words."""
        return self._read([post for post in self._posts[group] if post.id not in but], words)

    def development(self, words: int) -> list[Document]:
        """Posts to ask questions about, which no model may learn from."""
        return self._read(self._development, words)

    def _read(self, posts: Sequence[_UnannotatedPost], words: int) -> list[Document]:
        documents: list[Document] = []
        query = "SELECT text, author, gender, birth_year, age FROM posts WHERE id = ?"
        with self.workspace.open() as db:
            for post in posts:
                if words <= 0:
                    break
                for text, author, gender, born, age in db.execute(query, [post.id]):
                    documents.append(Document(post.id, text, (), author, gender, born, age=age))
                words -= post.words
        return documents
