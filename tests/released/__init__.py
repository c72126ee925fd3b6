"""What commit 874de03 wrote from the invented posts of `write.py`: a workspace and its files."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from harvester.workspace import Workspace


def unpack(folder):
    """The workspace, which no later version has opened. Beside it lie `dump.jsonl`,
    `gold.conllu`, and the folders `export` and `batch`, which it has on record."""
    with tarfile.open(Path(__file__).with_name("874de03.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    workspace = Workspace(folder / "harvest-data")
    with closing(sqlite3.connect(workspace.database)) as db, db:
        db.execute("UPDATE exports SET folder = replace(folder, '/study', ?)", [str(folder)])
    return workspace
