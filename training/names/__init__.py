"""Builds the shipped name detector: `python -m training.names`."""

import tomllib
from pathlib import Path

# Every entry is a list: a string in the file is a list of words.
LISTS: dict[str, list[str]] = {
    name: entry.split() if isinstance(entry, str) else entry
    for name, entry in tomllib.loads(Path(__file__).with_name("lists.toml").read_text()).items()
}
