"""Takes in gold: exported batches that come back, and corpora from outside. All or nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from adapt.annotation import gold, outside
from adapt.annotation.checking import annotator_name, is_complete
from adapt.annotation.exporting import FILE_NAMES
from adapt.annotation.items import DEFAULT_ANNOTATOR, Item, items_of
from adapt.annotation.outside import Finished
from adapt.annotation.parts import PARTS, Part
from adapt.annotation.rejoining import Rejoined, rejoin
from adapt.corpora import read_corpus
from adapt.corpora.reader import refuse_predictions
from adapt.text.documents import Document, Task
from harvester.common.files import STDIN, open_text, plain_suffix
from harvester.corpus import store
from harvester.errors import InputError
from harvester.workspace import Workspace

ALL_TASKS: tuple[Task, ...] = ("tagger", "splitter", "parser")
_EDITED_SUFFIXES = (".conllu", ".conll", ".txt", ".tsv", "")
_MAX_EDITED_CHARACTERS = 2**25  # a batch of 10,000 sentences has a fifth of this


class Imported(msgspec.Struct):
    """Counts of items: a sentence for tags and trees, a document for boundaries."""

    added: int = 0  # new gold, or gold that changed
    known: int = 0  # stored just so already
    accepted: int = 0  # of those added: a model's suggestions, taken as checked
    waiting: int = 0  # untouched in the file, so left open
    erased: int = 0  # left out, because they were discarded or their post was erased
    unfit: int = 0  # left out: boundaries of a text that is not their post's
    stray: int = 0  # left out: the odd sentence of a large corpus with a tag that is not Penn's
    ungrouped: int = 0  # stored, but with neither gender nor birth year
    sentences: dict[Task, dict[Part, int]] = {}  # of those added and known


def import_gold(
    workspace: Workspace,
    paths: Sequence[Path],
    authors: Path | None = None,
    sentences: int | None = None,
    *,
    tasks: Sequence[Task] = ALL_TASKS,
    annotator: str = DEFAULT_ANNOTATOR,
    all_checked: bool = False,
    seed: int = 0,
) -> Imported:
    """Imports exported batches, and outside corpora up to about `sentences` for each task."""
    annotator = annotator_name(annotator)
    drawn: list[Item] = []
    if workspace.exists():
        with gold.open_gold(workspace) as db:
            drawn = list(gold.find_items(db, "batch IS NOT NULL"))
    result = Imported()
    returned: list[tuple[Path, list[Rejoined]]] = []
    corpora: list[Path] = []
    for path in chain.from_iterable(map(_files, paths)):
        if found := _rejoin_file(path, drawn):
            returned.append((path, [each for each in found[0] if each.item.task in tasks]))
            result.erased += found[1]
        else:
            corpora.append(path)
    documents = read_corpus(corpora, authors=authors, trees=list(tasks) == ["parser"])
    if not all_checked:
        refuse_predictions(documents)
    if list(tasks) != ["splitter"]:
        documents = outside.without_loose_sentences(documents, corpora)
    if "tagger" in tasks:
        documents, result.stray = outside.without_stray_tags(documents)
    by_task = outside.gold_by_task(documents, tasks) if corpora else {}

    with gold.open_gold(workspace, create=True) as db, store.transaction(db):
        for path, rejoined in returned:
            finished = list(_finished(db, path, rejoined, annotator, all_checked, result))
            _save(db, finished, annotator, result)
        for task, annotated in by_task.items():
            _save(db, _outside(db, annotated, task, sentences, seed, result), annotator, result)
    return result


def import_documents(
    workspace: Workspace,
    documents: Sequence[Document],
    tasks: Sequence[Task] = ALL_TASKS,
    annotator: str = DEFAULT_ANNOTATOR,
) -> Imported:
    """Stores documents as gold. One whose id is a stored post's is joined to that post."""
    checked, stray = outside.without_stray_tags(list(documents))
    result, by_task = Imported(stray=stray), outside.gold_by_task(checked, tasks)
    with gold.open_gold(workspace, create=True) as db, store.transaction(db):
        for task, annotated in by_task.items():
            _save(db, _outside(db, annotated, task, None, 0, result), annotator, result)
    return result


def _files(path: Path) -> list[Path]:
    """An exported folder's files. Any other folder is one corpus, and is read as a whole."""
    return [path / name for name in FILE_NAMES.values() if (path / name).is_file()] or [path]


def _rejoin_file(path: Path, drawn: Sequence[Item]) -> tuple[list[Rejoined], int] | None:
    if path == STDIN:
        raise InputError("gold is not read from standard input; save it and name the file")
    if path.is_dir() or plain_suffix(path) not in _EDITED_SUFFIXES:
        return None
    with open_text(path) as file:
        text = file.read(_MAX_EDITED_CHARACTERS)
    return rejoin(text, str(path), drawn) if len(text) < _MAX_EDITED_CHARACTERS else None


def _finished(
    db: Database,
    path: Path,
    rejoined: Sequence[Rejoined],
    annotator: str,
    all_checked: bool,
    result: Imported,
) -> Iterator[Finished]:
    """Leaves out what nobody has looked at, for a model's own output must not pass as gold.

    People work from the top, so suggestions count as checked down to the last edit.
    """
    work = gold.annotations_by(db, annotator, "batch IS NOT NULL")
    stored = {item_id for (item_id,) in db.execute("SELECT id FROM items WHERE batch IS NOT NULL")}
    # What was done on the page before the export says nothing of how far the file was read.
    edits = [
        line
        for line, item, sentences in rejoined
        if sentences not in (item.offered.sentences, work.get(item.id, (None, None))[1])
    ]
    last_edit = max(edits, default=0)
    for line, item, sentences in rejoined:
        state, earlier = work.get(item.id, (None, None))
        untouched = sentences == item.offered.sentences
        if item.id not in stored:
            result.erased += 1
        elif state == "done" and earlier and untouched:
            yield item, earlier  # finished on the page since the file was written
        elif not is_complete(item, sentences):
            if sentences != earlier and any(sentence.tags for sentence in sentences):
                raise InputError(
                    f"{path}, line {line}: a word has no tag; tag all of this item, or none"
                )
            result.waiting += 1
        elif all_checked and state != "skipped":
            result.accepted += untouched
            yield item, sentences
        elif state in ("draft", "skipped") and (untouched or sentences == earlier):
            result.waiting += state == "draft"
        elif not untouched or (item.offered.model and line < last_edit):
            result.accepted += untouched
            yield item, sentences
        else:
            result.waiting += 1


def _outside(
    db: Database,
    documents: Sequence[Document],
    task: Task,
    limit: int | None,
    seed: int,
    result: Imported,
) -> list[Finished]:
    ids = [document.id for document in documents]
    posts = {p.id: p for p in store.stream_posts(db, f"id IN {store.LISTED}", [store.as_json(ids)])}
    erased = store.tombstoned(db, [*ids, *(d.author for d in documents if d.author)])
    finished: list[Finished] = []
    for document in documents:
        post = posts.get(document.id)
        joined = outside.joined_to_post(document, post, task) if post else document
        if joined is None:
            result.unfit += 1
            continue
        found = [
            (replace(item, post=post.id) if post else item, sentences)
            for item, sentences in items_of(joined, task)
            if outside.is_annotated(sentences[0], task)
        ]
        if erased.isdisjoint((document.id, document.author)):
            finished += found
        else:
            result.erased += len(found)
    return outside.at_most(finished, limit, seed) if limit else finished


def _save(db: Database, finished: Sequence[Finished], annotator: str, result: Imported) -> None:
    finished = list({item.id: (item, sentences) for item, sentences in finished}.values())
    gold.add_items(db, (item for item, _ in finished))
    gold.describe_authors(db, (item for item, _ in finished))
    added = gold.save_annotations(db, annotator, "done", ((i.id, s) for i, s in finished))
    result.added += added
    result.known += len(finished) - added
    result.ungrouped += sum(not (item.gender or item.birth_year) for item, _ in finished)
    counts: Counter[tuple[Task, Part]] = Counter()
    for item, sentences in finished:
        counts[item.task, item.part] += len(sentences)
    for (task, part), count in counts.items():
        result.sentences.setdefault(task, dict.fromkeys(PARTS, 0))[part] += count
