"""Harvesting from dumps, beside `zstd -t`, `json.loads` and a plain script with Presidio.

    python -m benchmarks.dumps monthly
    python -m benchmarks.dumps subreddit --presidio OTHER_VENV/bin/python

Needs Linux, the `zstd` program and ../shared. The dumps are made on first use, in up to a minute,
and kept in --folder. `--scale 10` shows the memory at ten times the input.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import HARVEST, ROOT, SHARED, Run, report, run

MONTHLY_POSTS = 800_000  # 2.0 GB unpacked
SUBREDDIT_POSTS = 30_000
PRESIDIO_POSTS = 100
WINDOW_MB = 2048

READER = """
import sys
from pathlib import Path
from harvester.sources.base import Selection
from harvester.sources.dumps import Dump, read_dump
batches = read_dump(Dump(Path(sys.argv[1])), Selection(("relationships",)))
print(sum(len(batch.posts) for batch in batches))
"""
JSON_LOADS = """
import json, sys
from pathlib import Path
from harvester.common.files import open_bytes
with open_bytes(Path(sys.argv[1])) as lines:
    print(sum(json.loads(line)["subreddit"] == "relationships" for line in lines))
"""
# The thesis's regex. Only posts that it matches go to Presidio, and loading Presidio is not timed.
PLAIN_SCRIPT = r"""
import itertools, json, re, subprocess, sys, time
from anon_peers import CONTACT, presidio
token = re.compile(r"[\[({][a-zA-Z]* */?,*-* *[0-9][0-9]?'?[sS]? */?,?[a-zA-Z]?/?[a-zA-Z]*[\])}]")
find = presidio(["PERSON", "LOCATION", *CONTACT])
find("The first call loads the recognisers.")
unpack = subprocess.Popen(["zstd", "-dcq", "--long=31", sys.argv[1]], stdout=subprocess.PIPE)
lines = list(itertools.islice(unpack.stdout, int(sys.argv[2])))
unpack.kill()
start = time.perf_counter()
for post in map(json.loads, lines):
    if token.search(post["title"]):
        find(post["title"] + "\n\n" + post["selftext"])
print(len(lines) / (time.perf_counter() - start))
"""


def make_dump(folder: Path, posts: int, share: float) -> Path:
    path = folder / f"dump-{posts}-{share}.zst"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        tool = SHARED / "tools" / "make_dump.py"
        run([sys.executable, tool, draft, "--posts", posts, "--share", share])
        draft.rename(path)
    return path


def harvest(dump: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--subreddit", "relationships", "--dump", dump, "--workspace", f"{scratch}/w"]
        return run(
            [*HARVEST, *options, "--json"], env=os.environ | {"HARVEST_KEY_FILE": f"{scratch}/key"}
        )


def harvest_memory(dump: Path) -> float:
    """The peak, in MB, of all the harvest's processes together, with shared pages counted once."""
    peak, done = 0.0, threading.Event()

    def held(pid: str) -> float:
        with suppress(OSError, IndexError):
            own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
            return int(own) / 1024 + below(pid)
        return 0

    def below(pid: str) -> float:
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return sum(held(child) for path in lists for child in path.read_text().split())

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.2):
            peak = max(peak, below("self"))

    threading.Thread(target=watch, daemon=True).start()
    harvest(dump)
    done.set()
    return peak


def monthly(dump: Path, repeats: int) -> None:
    limit = ["zstd", "-qt", "--long=31", dump]
    memory = harvest_memory(dump)  # and fills the caches
    pairs = [(run(limit).wall, harvest(dump).wall) for _ in range(repeats)]
    zstd, command = map(statistics.median, zip(*pairs, strict=True))
    reader, loads = (
        run([sys.executable, "-c", code, dump], cwd=ROOT) for code in (READER, JSON_LOADS)
    )
    assert reader.stdout == loads.stdout, "the two readers found different numbers of posts"
    report(
        f"Monthly dump ({int(reader.stdout):,} posts wanted)",
        [
            ["Measure", "Ours", "Peer", "Ratio", "Target"],
            ["whole command, s; `zstd -t`", command, zstd, command / zstd, "1.3 or less"],
            ["reader, s; `json.loads`", reader.wall, loads.wall, loads.wall / reader.wall, "3.5"],
            ["the same in CPU s", reader.cpu, loads.cpu, loads.cpu / reader.cpu, ""],
            ["memory, MB; the window", memory, WINDOW_MB, "", "400 more"],
        ],
    )


def subreddit(dump: Path, presidio: Path | None) -> None:
    memory = harvest_memory(dump)
    timed = harvest(dump)
    read = json.loads(timed.stdout)["read"]
    speed = read / timed.wall
    rows: list[list[object]] = [
        ["Measure", "Ours", "Peer", "Ratio", "Target"],
        ["whole command, posts a second", speed, "", "", "1,500"],
    ]
    if presidio:
        environment = os.environ | {"PYTHONPATH": str(SHARED / "peers")}
        script = run([presidio, "-B", "-c", PLAIN_SCRIPT, dump, PRESIDIO_POSTS], env=environment)
        peer = float(script.stdout)
        rows.append(["the same; a script with Presidio", speed, peer, speed / peer, "50"])
    # Only as much of the window is in memory as has been filled.
    window = run(["zstd", "-qt", "--long=31", dump]).peak_mb
    rows.append(["memory, MB; `zstd -t`", memory, window, "", "400 more"])
    report(f"Per-subreddit dump ({read:,} posts)", rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", nargs="?", choices=["monthly", "subreddit"], help="default: both")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "harvest-dumps"))
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--presidio", type=Path, help="a Python that has Presidio and en_core_web_sm"
    )
    args = parser.parse_args()
    if args.kind != "subreddit":
        monthly(make_dump(args.folder, MONTHLY_POSTS * args.scale, 0.002), args.repeats)
    if args.kind != "monthly":
        subreddit(make_dump(args.folder, SUBREDDIT_POSTS * args.scale, 1), args.presidio)


if __name__ == "__main__":
    main()
