"""Unpacks an Excel workbook to CSV, so that whatever reads a table reads a workbook too."""

import csv
import io
import warnings
import zipfile
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from harvester.common.console import log
from harvester.common.files import OtherFormat

MAX_BYTES = 2**29  # unpacked; a workbook keeps its texts in one list, which is held in memory


def as_csv(stream: IO[bytes]) -> bytes:
    """The sheet with the most in it, since others tend to be a cover or notes."""
    packed = io.BytesIO(stream.read(MAX_BYTES))
    try:
        with zipfile.ZipFile(packed) as archive, warnings.catch_warnings(action="ignore"):
            if "xl/workbook.xml" not in archive.namelist():
                raise OtherFormat("an Office file, but no workbook; save it as text or CSV")
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise OtherFormat(f"a workbook of over {MAX_BYTES >> 20} MB; save it as CSV UTF-8")
            book = openpyxl.load_workbook(packed, read_only=True, data_only=True)
            sheets = [
                (sheet.title, text) for sheet in book if (text := _text(sheet)).strip(",\r\n")
            ]
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise EOFError from error
    title, text = max(sheets, key=lambda sheet: len(sheet[1]), default=("", ""))
    if sheets[1:]:
        log(f"only the largest of the workbook's {len(sheets)} sheets is read: {title!r}")
    return text.encode(errors="replace")


def _text(sheet: Any) -> str:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table short
    text = io.StringIO()
    csv.writer(text).writerows(
        [unescape(cell) if isinstance(cell, str) else cell for cell in row]
        for row in sheet.iter_rows(values_only=True)
    )
    return text.getvalue()
