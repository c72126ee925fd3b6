"""The database, its key, and living beside other processes."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlite_utils import Migrations

from harvester.corpus import store
from harvester.corpus.key import Key
from harvester.errors import InputError
from harvester.workspace import Workspace
from tests.harvester.dump_files import all_bytes, post, rows, write


@pytest.fixture
def key_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HARVEST_KEY_FILE", str(tmp_path / "config" / "key"))
    return tmp_path / "config" / "key"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "corpus")


@pytest.fixture
def run(harvest, tmp_path, workspace):
    def run(number, status=0):
        dump = write(tmp_path / "posts.zst", [post(number)])
        options = ["--subreddit", "relationships", "--dump", dump, "--workspace", workspace.path]
        return harvest(*options, status=status)

    return run


def test_opening_what_is_no_corpus_makes_and_changes_nothing(workspace):
    with pytest.raises(InputError, match="no corpus"):
        workspace.open()
    assert not workspace.path.exists()
    workspace.path.write_text("notes")
    with pytest.raises(InputError, match="is a file"):
        workspace.open(create=True)
    workspace.path.unlink()
    workspace.path.mkdir()
    workspace.database.write_text("notes " * 100)
    with pytest.raises(InputError, match="not a database"):
        workspace.open(create=True)
    assert all_bytes(workspace.path) == b"notes " * 100


def test_tables_of_a_later_version_are_refused(workspace):
    older, newer = Migrations("notes"), Migrations("notes")
    for steps in older, newer:
        steps(name="first")(lambda db: db.execute("CREATE TABLE notes (a)"))
    newer(name="second")(lambda db: db.execute("ALTER TABLE notes ADD b"))
    workspace.open(older, create=True).close()
    with workspace.open(newer) as db:
        assert list(db.table("notes").columns_dict) == ["a", "b"]
    with pytest.raises(InputError, match="newer version"):
        workspace.open(older)


def test_racing_writers_make_one_corpus_one_key_and_lose_no_update(workspace, key_file):
    def count(_):
        with workspace.open(create=True) as db:
            for _ in range(5):
                with store.transaction(db):
                    store.set_setting(db, "count", store.get_setting(db, "count", 0) + 1)
            return workspace.key(db).fingerprint

    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(count, range(6)))) == 1
    with workspace.open() as db:
        assert store.get_setting(db, "count") == 30


def test_a_failed_transaction_leaves_nothing(workspace):
    with workspace.open(create=True) as db:
        with pytest.raises(KeyboardInterrupt), store.transaction(db):
            store.set_setting(db, "cursor", 1)
            raise KeyboardInterrupt
        assert store.get_setting(db, "cursor") is None


def test_a_second_harvest_stops_while_the_first_runs(run, workspace):
    run(1)
    with workspace.lock("harvest"):
        assert "another harvest is running" in run(2, status=1).stderr
    run(2)
    assert len(rows(workspace.path)) == 2


def test_the_key_is_private_and_outside_the_workspace(run, workspace, key_file):
    run(1)
    assert list(key_file.parent.iterdir()) == [key_file]
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    secret = key_file.read_text().strip()
    assert secret.encode() not in all_bytes(workspace.path)
    assert bytes.fromhex(secret) not in all_bytes(workspace.path)


@pytest.mark.parametrize(
    ("content", "message"), [(None, "is not at"), ("ab" * 32, "not the key"), ("", "not a key")]
)
def test_a_lost_or_wrong_key_is_refused_before_any_write(
    run, workspace, key_file, content, message
):
    run(1)
    before = all_bytes(workspace.path)
    backup = shutil.move(key_file, key_file.with_name("backup"))
    if content is not None:
        key_file.write_text(content)
    assert message in run(2, status=2).stderr
    assert all_bytes(workspace.path) == before
    assert key_file.exists() == (content is not None)
    key_file.write_bytes(b"\xef\xbb\xbf" + backup.read_bytes().replace(b"\n", b"\r\n"))
    run(2)


def test_a_key_inside_the_workspace_is_refused(run, workspace, monkeypatch):
    monkeypatch.setenv("HARVEST_KEY_FILE", str(workspace.path / "key"))
    assert "inside the workspace" in run(1, status=2).stderr
    assert not (workspace.path / "key").exists()


def test_pseudonyms_never_change_between_versions():
    key = Key(bytes(range(32)))
    assert key.post("abc12") == key.post("t3_ABC12") == "de5c3b79caf0b3bc"
    assert key.author("abc12") == "c4a9657f0e51df39"
    assert key.fingerprint == "117fc51bc4f82bc81e6457d046c2153b"


def test_a_post_forgotten_while_it_was_being_prepared_is_not_stored(workspace):
    def prepared(name, author):
        return store.StoredPost(name, author, "cats", "2020-01", 20, 2000, "male", "t", "b", 1, 1)

    with workspace.open(create=True) as db:
        store.add_tombstones(db, ["a", "writer"])
        posts = [prepared("a", None), prepared("b", "writer"), prepared("c", None)]
        assert store.save_posts(db, posts * 2) == 1
        assert [post.id for post in store.stream_posts(db)] == ["c"]
