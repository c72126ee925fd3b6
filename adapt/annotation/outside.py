"""Decides what of an outside corpus is gold, and for which task."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace

from adapt.annotation.checking import check_tags
from adapt.annotation.items import Item, Sentences
from adapt.corpora.layout import file_id
from adapt.models.splitters.page import BREAK, JoinedTexts
from adapt.text.alignment import locate, squeezed
from adapt.text.documents import (
    Document,
    Sentence,
    Task,
    count_sentences,
    sentences_of,
    with_sentences,
)
from adapt.text.tagset import is_penn
from harvester.common.files import is_json_lines
from harvester.corpus.store import Post
from harvester.errors import InputError

Finished = tuple[Item, Sentences]

# Published treebanks have the odd stray tag (Switchboard has one), which their users cannot mend.
SENTENCES_PER_STRAY_TAG = 10_000


def without_stray_tags(documents: list[Document]) -> tuple[list[Document], int]:
    """Untags the rare sentence with a tag that is not Penn's, and counts those. More is refused."""
    strays = {tag for s in sentences_of(documents) for tag in s.tags if not is_penn(tag)}
    faulty = [(d, s) for d in documents for s in d.sentences if not strays.isdisjoint(s.tags)]
    if len(faulty) > count_sentences(documents) // SENTENCES_PER_STRAY_TAG:
        document, sentence = faulty[0]
        try:
            check_tags(sentence.tags)
        except InputError as error:
            number = document.sentences.index(sentence) + 1
            raise InputError(f"document {document.id}, sentence {number}: {error}") from None
    kept = (
        s if strays.isdisjoint(s.tags) else replace(s, tags=()) for s in sentences_of(documents)
    )
    return with_sentences(documents, kept), len(faulty)


def without_loose_sentences(documents: list[Document], paths: Sequence[Path]) -> list[Document]:
    """A file that names no documents may be sampled, shuffled or no gold at all, so its
    boundaries are taken only on request. JSON lines state theirs."""
    files = (file for path in paths for file in (path, *path.rglob("*")))
    names = {file_id(file.name) for file in files if not is_json_lines(file)}
    return [
        replace(d, has_layout=False) if names & {d.id, d.id.rpartition("-")[0]} else d
        for d in documents
    ]


def gold_by_task(
    documents: Sequence[Document], tasks: Sequence[Task]
) -> dict[Task, list[Document]]:
    by_task = {
        task: found for task in tasks if (found := [d for d in documents if _is_gold(d, task)])
    }
    if not by_task:
        raise InputError(
            f"these files hold no gold for the {' or '.join(tasks)}; give tagged sentences, trees, "
            "or whole documents with their sentences marked (for a sentence a line, add "
            "--task splitter)"
        )
    return by_task


def _is_gold(document: Document, task: Task) -> bool:
    if task == "splitter":
        if not document.has_layout or len(document.sentences) < 2:
            return False
        text = _without_rules(document.text)
        covered = "".join(text[s.start : s.end] for s in document.sentences)
        return squeezed(covered) == squeezed(text)
    return any(is_annotated(sentence, task) for sentence in document.sentences)


def _without_rules(text: str) -> str:
    """The text as a splitter sees it: a line such as `---` is blank, and needs no sentence."""
    return JoinedTexts([text]).text[len(BREAK) : -len(BREAK)]


def is_annotated(sentence: Sentence, task: Task) -> bool:
    return task == "splitter" or bool(sentence.tree if task == "parser" else sentence.tags)


def joined_to_post(document: Document, post: Post, task: Task) -> Document | None:
    """The document with its post's author; for boundaries, laid over the post's own text."""
    document = replace(
        document, author=post.author, gender=post.gender, birth_year=post.birth_year, age=post.age
    )
    if task != "splitter":
        return document
    pieces = [document.text[s.start : s.end] for s in document.sentences]
    bodies = (post.text, _without_rules(post.text))
    title = squeezed(post.title)
    openings = tuple(title + squeezed(body)[:1] for body in bodies)
    written = list(accumulate(len(squeezed(piece)) for piece in pieces))
    if squeezed(document.text).startswith(openings) and len(title) in written:
        del pieces[: written.index(len(title)) + 1]  # an export puts the title first
    marked = squeezed("".join(pieces))
    for body in bodies:
        # Sentences picked here and there say nothing of boundaries, but a post's beginning does.
        if marked and squeezed(body).startswith(marked):
            spans = list(locate(body, pieces))
            end = spans[-1][1]
            text = post.text[:end] if bodies[-1][end:].strip() else post.text
            return replace(document, text=text, sentences=tuple(Sentence(*at) for at in spans))
    return None


def at_most(finished: list[Finished], limit: int, seed: int) -> list[Finished]:
    """Items at random, up to so many sentences. A higher limit takes the same ones and more."""
    taken = []
    for item, sentences in random.Random(seed).sample(finished, len(finished)):
        if limit <= 0:
            break
        taken.append((item, sentences))
        limit -= len(sentences)
    return taken
