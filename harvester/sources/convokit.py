"""Reads the posts of a ConvoKit subreddit corpus, which keeps titles apart from texts."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from harvester.errors import InputError
from harvester.sources.base import NotADump, Record
from harvester.sources.lines import blocks, parse_lines

UTTERANCES = "utterances.jsonl"
CONVERSATIONS = "conversations.json"


def read_convokit(path: Path) -> Iterator[list[Record]]:
    """Reads a corpus's folder, or the zip file in which it is published."""
    decoder = msgspec.json.Decoder(dict)
    with _folder(path) as folder:
        conversations = _conversations(folder, path)
        with (folder / UTTERANCES).open("rb") as stream:
            for block in blocks(stream):
                lines = (
                    [block]
                    if isinstance(block, str)
                    else parse_lines(bytes(block).split(b"\n"), decoder, {"id"})
                )
                yield [
                    line if isinstance(line, str) else _submission(line, conversations)
                    for line in lines
                    if isinstance(line, str) or _opens_conversation(line)
                ]


@contextmanager
def _folder(path: Path) -> Iterator[Any]:
    if path.is_dir():
        yield path
        return
    try:
        with zipfile.ZipFile(path) as archive:
            found = [name for name in archive.namelist() if Path(name).name == UTTERANCES]
            if len(found) != 1:
                raise NotADump(
                    f"{path} is a zip file, but not of one ConvoKit corpus; unpack it and give the "
                    "folder, or save a spreadsheet as CSV"
                )
            yield zipfile.Path(archive, found[0].removesuffix(UTTERANCES))
    except zipfile.BadZipFile as error:
        raise EOFError from error


def _conversations(folder: Any, path: Path) -> dict[str, tuple[Any, Any]]:
    """The title and subreddit of each conversation."""

    def lean(fields: dict[str, Any]) -> Any:
        # Older corpora have no `meta` around these fields.
        if "title" in fields:
            return fields["title"], fields.get("subreddit")
        return fields.get("meta", fields)

    try:
        with (folder / CONVERSATIONS).open(encoding="utf-8-sig") as file:
            found = json.load(file, object_hook=lean)
        return {name: about for name, about in found.items() if isinstance(about, tuple)}
    except (FileNotFoundError, KeyError, ValueError, AttributeError):
        raise InputError(
            f"{path} has no readable {CONVERSATIONS}, which holds the titles; unpack it again"
        ) from None


def _opens_conversation(utterance: Mapping[str, Any]) -> bool:
    return utterance.get("id") == utterance.get("conversation_id", utterance.get("root"))


def _submission(utterance: Mapping[str, Any], conversations: dict[str, tuple[Any, Any]]) -> Record:
    title, subreddit = conversations.get(str(utterance.get("id")), (None, None))
    meta = utterance.get("meta")
    return {
        "id": utterance.get("id"),
        "subreddit": subreddit or (meta.get("subreddit") if isinstance(meta, dict) else None),
        "created_utc": utterance.get("timestamp"),
        "title": title,
        "selftext": utterance.get("text"),
        "author": utterance.get("speaker", utterance.get("user")),
    }
