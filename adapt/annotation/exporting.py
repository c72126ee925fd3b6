"""Writes a batch for outside editors: tags as CoNLL-U, boundaries as a sentence a line."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path

import msgspec

from adapt.annotation.checking import annotator_name, locate
from adapt.annotation.gold import Sentences, annotations_by, find_items, open_gold
from adapt.annotation.items import DEFAULT_ANNOTATOR, Item
from adapt.text.documents import Task
from harvester.common.files import atomic_file
from harvester.corpus import exports
from harvester.corpus.store import transaction
from harvester.errors import InputError
from harvester.workspace import Workspace, migrate

ID_PREFIX = "item-"
FILE_NAMES: dict[Task, str] = {"tagger": "tags.conllu", "splitter": "boundaries.txt"}
_INSTRUCTIONS = """\
# Put each sentence on a line of its own: add and remove line breaks, and change nothing else.
# Blank lines mean nothing. Keep the lines that start with ===, or delete a whole post.

"""


class Exported(msgspec.Struct, frozen=True):
    path: Path
    task: Task
    items: int


def export_batch(
    workspace: Workspace, path: Path, batch: int | None = None, annotator: str = DEFAULT_ANNOTATOR
) -> list[Exported]:
    """Writes the waiting items, or every item of `batch`, with the annotator's work so far.

    A path that ends in `.conllu` or `.txt` gets that task's file. Any other is a folder for both.
    """
    targets = {
        t: path for t, name in FILE_NAMES.items() if Path(name).suffix == path.suffix.lower()
    }
    targets = targets or {task: path / name for task, name in FILE_NAMES.items()}
    where = "batch = ?" if batch else "id IN (SELECT id FROM open_items)"
    # In one transaction, so that no erasure comes between reading a post and recording its copy.
    with open_gold(workspace) as db, transaction(db):
        migrate(db, exports.MIGRATIONS)
        items = list(find_items(db, where, [batch] if batch else []))
        work = annotations_by(db, annotator_name(annotator), "batch IS NOT NULL")
        chosen = {t: found for t in targets if (found := [i for i in items if i.task == t])}
        if not chosen:
            raise InputError(
                f"{f'batch {batch} has no items' if batch else 'no items are waiting'} for {path}; "
                "draw a batch with `harvest annotate`, or name an earlier one with --batch"
            )
        for task in chosen:
            if targets[task].exists():
                raise InputError(
                    f"{targets[task]} exists and may hold someone's work; import it and delete it, "
                    "or export to another path"
                )
        for task, found in chosen.items():
            write = _conllu if task == "tagger" else _lines
            with atomic_file(targets[task]) as staged, staged.open("w", encoding="utf-8") as file:
                file.write("" if task == "tagger" else _INSTRUCTIONS)
                for item in found:
                    _, sentences = work.get(item.id, (None, item.offered.sentences))
                    file.writelines(f"{line}\n" for line in write(item, sentences))
            posts = exports.marks({item.document for item in found})
            exports.remember(db, targets[task].resolve(), "annotation", posts)
    return [Exported(targets[task], task, len(found)) for task, found in chosen.items()]


def _conllu(item: Item, sentences: Sentences) -> Iterator[str]:
    for number, sentence in enumerate(sentences, 1):
        text = item.text[sentence.start : sentence.end]
        yield f"# sent_id = {ID_PREFIX}{item.id}{f'-{number}' if number > 1 else ''}"
        yield f"# text = {_one_line(text)}"
        joined = [a[1] == b[0] for a, b in pairwise(locate(text, sentence.words))]
        columns = zip_longest(sentence.words, sentence.tags, joined)
        for position, (word, tag, no_space) in enumerate(columns, 1):
            misc = "SpaceAfter=No" if no_space else "_"
            yield f"{position}\t{_one_line(word)}\t_\t_\t{tag or '_'}\t_\t_\t_\t_\t{misc}"
        yield ""


def _lines(item: Item, sentences: Sentences) -> Iterator[str]:
    yield f"=== {ID_PREFIX}{item.id} ==="
    reached = 0
    for sentence in sentences:
        if "\n\n" in item.text[reached : sentence.start]:
            yield ""
        yield _one_line(item.text[sentence.start : sentence.end])
        reached = sentence.end
    yield ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
