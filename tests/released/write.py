"""Writes the fixture: an invented workspace, made by the commands of a released version.

git worktree add ../released 874de03 && python tests/released/write.py ../released
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

KEY = "5eed" * 16
WHO = ["My/PRP$ roommate/NN", "My/PRP$ sister/NN", "Our/PRP$ neighbour/NN", "His/PRP$ boss/NN"]
DID = ["borrowed/VBD", "hid/VBD", "lost/VBD", "painted/VBD", "sold/VBD", "repaired/VBD"]
WHAT = ["my/PRP$ bike/NN", "the/DT key/NN", "our/PRP$ kettle/NN", "the/DT old/JJ sofa/NN"]
THEN = "and/CC it/PRP honestly/{} was/VBD fine/JJ ./."
AUTHORS = {1: "u/plumtree", 2: "/u/Pear_Tree", 3: "[deleted]", 4: "u/[deleted]", 5: "u/[deleted]"}


def tagged(number, honestly="UH"):
    rng = random.Random(number)
    return [" ".join([*map(rng.choice, (WHO, DID, WHAT)), THEN.format(honestly)]) for _ in "123456"]


def plain(sentence):
    return " ".join(token.rpartition("/")[0] for token in sentence.split()).replace(" .", ".")


def post(number):
    """Post 61 is post 60 with a line appended, 62 is an update, and 63 holds a postcode."""
    body = " ".join(map(plain, tagged(60 if number == 61 else number)))
    extra = {
        1: " Everyone calls me plumtree here.",
        61: "\n\nThanks, all.",
        63: " I am in ls6 2ab.",
    }
    return {
        "id": f"old{number:03}",
        "author": AUTHORS.get(number, f"invented_{number}"),
        "subreddit": "relationships",
        "created_utc": 1_690_000_000 + 86_400 * number,
        "title": f"{'Update: ' * (number == 62)}I ({20 + number // 2 % 8}{'FM'[number % 2]}) "
        "need some advice",
        "selftext": body + extra.get(number, ""),
    }


def conllu(name, sentences, author=None):
    lines = [f"# newdoc id = {name}", *([f"# author = {author}"] if author else [])]
    for sentence in sentences:
        lines.append(f"# text = {plain(sentence)}")
        for n, token in enumerate(sentence.split(), 1):
            word, _, tag = token.rpartition("/")
            lines.append(f"{n}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


def write(released, folder):
    def harvest(command):
        environment = os.environ | {"PYTHONPATH": str(released), "HARVEST_KEY_FILE": "key"}
        arguments = [sys.executable, released / "cli.py", *command.split()]
        subprocess.run(arguments, cwd=folder, env=environment, check=True)

    (folder / "key").write_text(KEY)
    child = post(64) | {"title": "I (16F) need some advice"}
    rows = [*map(post, range(64)), child, post(65) | {"selftext": "[removed]"}]
    (folder / "dump.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    harvest("--subreddit relationships --dump dump.jsonl --jobs 1")
    harvest("forget --post old000")
    harvest("sample study --per-cell 2")
    harvest("export export --all")

    sys.path.insert(0, str(released))
    from harvester.key import Key

    key = Key(bytes.fromhex(KEY))
    gold = [conllu(key.post(f"old{n:03}"), tagged(n)[:2]) for n in range(1, 50)]
    gold += [conllu("diary", tagged(100), "Jane Doe"), conllu("abc123", tagged(101))]
    (folder / "gold.conllu").write_text("".join(gold))
    harvest("annotate import gold.conllu --task tagger")
    # A tiny base keeps the fixture small, since a model's folder holds its base too.
    (folder / "news.pos").write_text("\n".join(s for n in range(9) for s in tagged(n, "RB")))
    harvest("train tagger news.pos --out tiny")
    harvest("retrain --task tagger --by gender --from tiny --teacher tiny --seeds 2 --jobs 1")
    harvest("annotate --adaptation 2 --development 1 --test 1")
    harvest("annotate export batch")

    workspace = folder / "harvest-data"
    shutil.rmtree(workspace / "reports")
    shutil.rmtree(workspace / "locks")
    with closing(sqlite3.connect(workspace / "corpus.db", isolation_level=None)) as db:
        db.execute("UPDATE exports SET folder = replace(folder, ?, '/study')", [str(folder)])
        db.execute("VACUUM")

    def unowned(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(Path(__file__).with_name("874de03.tar.xz"), "w:xz") as archive:
        for name in ("harvest-data", "export", "batch", "dump.jsonl", "gold.conllu"):
            archive.add(folder / name, name, filter=unowned)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(sys.argv[1]).resolve(), Path(scratch).resolve())
