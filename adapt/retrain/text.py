"""The harvest's unannotated text, as far as models may see it: that of adaptation authors."""

from collections.abc import Sequence
from typing import NamedTuple

from adapt.annotation.parts import part_of
from adapt.models.base import Tagger
from adapt.retrain.results import EVERYONE
from adapt.text import tokenizer
from adapt.text.documents import Document, sentences_of
from harvester.groups import Groups
from harvester.workspace import Workspace

WORDS_FOR_RATES = 50_000


class _UnannotatedPost(NamedTuple):
    id: str
    words: int


class HarvestedText:
    def __init__(self, workspace: Workspace, groups: Groups, names: Sequence[str]) -> None:
        self.workspace = workspace
        self._posts: dict[str, list[_UnannotatedPost]] = {name: [] for name in (EVERYONE, *names)}
        with workspace.open() as db:
            rows = db.execute(
                "SELECT id, coalesce(author, id), gender, birth_year, words, fingerprint "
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
        # Ids are hashes, so their order is a random one that new posts hardly disturb.
        for post_id, _, gender, birth_year, words, fingerprint in sorted(rows):
            if fingerprint not in held_out:
                for name in (EVERYONE, *groups.of(gender, birth_year)):
                    self._posts.get(name, []).append(_UnannotatedPost(post_id, words))

    def without_reposts(self, gold: Sequence[Document]) -> list[Document]:
        """Leaves out adaptation gold from a post whose body a held-out author posted too."""
        return [document for document in gold if document.id not in self._reposts]

    def words(self) -> dict[str, int]:
        return {name: sum(post.words for post in posts) for name, posts in self._posts.items()}

    def documents(self, group: str, words: int) -> list[Document]:
        """The group's posts, until they hold this many words."""
        documents: list[Document] = []
        query = "SELECT id, text FROM posts WHERE id = ?"
        with self.workspace.open() as db:
            for post in self._posts[group]:
                if words <= 0:
                    break
                documents += (Document(*row) for row in db.execute(query, [post.id]))
                words -= post.words
        return documents


def unknown_rate(tagger: Tagger, documents: Sequence[Document]) -> float | None:
    """The share of running words that the tagger's training never showed it."""
    words = [word for sentence in sentences_of(documents) for word in sentence.words]
    words = words or [word for document in documents for word in tokenizer.words(document.text)]
    unknown = tagger.unknown(set(words))
    return sum(word in unknown for word in words) / len(words) if words else None
