"""Who wrote each document: from a corpus's own fields, or from a side table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from msgspec.structs import replace

from adapt.documents import Document
from harvester.errors import InputError
from harvester.files import csv_rows, open_text

_GENDERS = {
    "female": ("f", "w", "woman"),
    "male": ("m", "man"),
    "nonbinary": ("nb", "non_binary", "enby"),
    "trans_female": ("trans_woman", "mtf"),
    "trans_male": ("trans_man", "ftm"),
    "unknown": ("u", "other"),
}
_GENDER_OF = {word: gender for gender, words in _GENDERS.items() for word in (gender, *words)}
_BLANK = {"", "_", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
_COLUMNS = {
    **dict.fromkeys(("id", "doc", "doc_id", "document_id", "file", "filename"), "document"),
    **dict.fromkeys(("speaker", "author_id", "speaker_id", "writer"), "author"),
    **dict.fromkeys(("born", "birthyear", "year_of_birth", "yob"), "birth_year"),
    "sex": "gender",
}


def describe_author(fields: Mapping[str, Any], place: str) -> dict[str, Any]:
    """Those of `author`, `gender` and `birth_year` that the fields give, as a document has them."""
    about: dict[str, Any] = {
        key: str(fields[key]).strip()
        for key in ("author", "gender", "birth_year")
        if key in fields and str(fields[key]).strip().lower() not in _BLANK
    }
    if gender := about.get("gender"):
        about["gender"] = _GENDER_OF.get(re.sub(r"[\s-]+", "_", gender.lower()))
        if not about["gender"]:
            raise InputError(
                f"{place}: the gender {gender[:20]!r} is not known; use {', '.join(_GENDERS)}"
            )
    if year := about.get("birth_year"):
        if not re.fullmatch(r"(1[0-9]|20)[0-9]{2}([.,]0+)?", year):
            raise InputError(f"{place}: {year[:20]!r} is not a birth year; write four digits")
        about["birth_year"] = int(year[:4])
    return about


def with_authors(documents: Sequence[Document], table: Path) -> list[Document]:
    """Gives documents the author, gender and birth year that a CSV table lists for them."""
    ids = {document.id.casefold() for document in documents}
    listed: dict[str, dict[str, Any]] = {}
    with open_text(table) as text:
        for line, row in csv_rows(text, str(table), ["document"], _COLUMNS):
            place, name = f"{table}, line {line}", row["document"].casefold()
            name = name if name in ids else PurePath(name).name.partition(".")[0]
            about = describe_author(row, place)
            if listed.setdefault(name, about) != about:
                raise InputError(f"{place}: an earlier row has this document too; keep one")
    if not any(listed.get(name) for name in ids):
        raise InputError(
            f"{table} describes none of the documents; it needs the columns document, author, "
            f"gender and birth_year, with names such as {documents[0].id!r}"
        )
    return [replace(d, **listed.get(d.id.casefold(), {})) for d in documents]
