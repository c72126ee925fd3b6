import bz2
import csv
import gzip
import io
import lzma
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.common import files
from harvester.common.dates import parse_instant
from harvester.errors import InputError


class Record(msgspec.Struct):
    text: str


def read(tmp_path, content):
    (tmp_path / "in").write_bytes(content)
    return [record.text for record in files.json_lines(tmp_path / "in", Record)]


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, files.zstd.compress]
)
def test_json_lines_as_windows_saves_them_in_any_compression(tmp_path, pack):
    content = b'\xef\xbb\xbf{"Text": "a"}\r\n\r\n{"text": "b\\ud83d"}'
    assert read(tmp_path, pack(content)) == ["a", "b\ufffd"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b'{"text": "a"}\nmy secret', "line 2: not a JSON object"),
        (b'{"title": "my secret"}', "line 1: .*`text`"),
        (b"[" * 100_000, "line 1: not a JSON object"),
        ('{"text": "a"}'.encode("utf-16"), "not UTF-8"),
        (gzip.compress(b'{"text": "a"}\n' * 99)[:-9], "cut off"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_never_quoted(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(tmp_path, content)
    assert "secret" not in str(refusal.value)


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 100)
    with pytest.raises(InputError, match="line 1: longer than 100"):
        read(tmp_path, b"x" * 500)


@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n ').map(lambda cell: f"x{cell}x")] * 2), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "My table\n\n", "sep=;\n"]),
)
def test_a_table_reads_the_same_however_it_was_saved(rows, separator, title):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, lineterminator="\n")
    writer.writerows([[" ID ", "Birth Year"], [], *rows, ["", ""]])
    found = files.csv_rows(io.StringIO(title + saved.getvalue()), "t", ["id", "birth_year"])
    assert [(row["id"], row["birth_year"]) for _, row in found] == rows


def test_a_row_with_too_many_cells_is_refused_by_its_line():
    with pytest.raises(InputError, match="line 4: 3 cells"):
        list(files.csv_rows(io.StringIO("Title\na,b\n1,2\n1,2,3\n"), "t", ["a", "b"]))


def test_a_failed_write_leaves_the_old_folder_and_no_draft(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old").touch()
    with pytest.raises(ZeroDivisionError), files.atomic_folder(tmp_path / "out") as draft:
        (draft / "new").write_text(str(1 / 0))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "out"]


@pytest.mark.parametrize(
    "written",
    [
        *["2023-11-01", "2023-11", "2023/11/01", "20231101", "Nov 2023", "1 November 2023"],
        *["Nov 1, 2023", "2023-11-01T01:00:00+01:00", "1698796800", "1698796800000", " 2023-11-1"],
    ],
)
def test_dates_as_people_write_them(written):
    assert parse_instant(written) == datetime(2023, 11, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "written",
    [
        "01/02/2024",
        "soon",
        "March",
        "",
        "2023-13-01",
        "201012",
        "12",
        "9" * 50,
        "1 May 2023 1:00+99:00",
    ],
)
def test_a_date_is_never_guessed(written):
    with pytest.raises(InputError, match="year-month-day"):
        parse_instant(written)
