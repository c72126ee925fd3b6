import doctest
import re
import shlex
from pathlib import Path

import pytest

from adapt import sample_table
from tests.adapt.study.invented import post, sampled

ROOT = Path(__file__).parents[3]


def test_the_page_from_a_dump_to_a_paper(harvest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("adapt").symlink_to(ROOT / "adapt")
    page = (ROOT / "docs/paper.md").read_text("utf-8")
    for line in re.findall(r"^harvest (.*)", page, re.MULTILINE):
        harvest(*shlex.split(line))
    files = re.findall(r"^\| `([\w/.-]+)`", page, re.MULTILINE)
    assert len(files) == 4 and all(Path("paper", name).stat().st_size for name in files)
    pytest.importorskip("pandas")
    assert doctest.testfile(str(ROOT / "docs/paper.md"), module_relative=False) == (0, 3)


def test_a_sample_as_a_table(tmp_path):
    posts = [post(n, 20 + 20 * (n > 1)) for n in range(4)]
    rows = sample_table(sampled(tmp_path, posts).path, "all").to_pylist()
    assert {(r["id"], r["text"], r["gender_group"], r["age_group"]) for r in rows} == {
        (p.id, p.text, p.gender, "young" if p.age == 20 else "old") for p in posts
    }
