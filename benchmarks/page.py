"""The annotation page: how many of 100 real sentences are wholly in view in a small window."""

import argparse
import json
import os
import secrets
import shutil
import tempfile
from itertools import islice
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from adapt.annotation.batches import draw_batch
from adapt.annotation.plan import Plan
from benchmarks.measure import SHARED, report
from benchmarks.service import server
from harvester.common.files import open_text
from harvester.corpus.posts import StoredPost
from harvester.corpus.store import save_posts
from harvester.groups import Groups
from harvester.workspace import Workspace

SENTENCES, TARGET = 100, 95
WINDOWS = ((1024, 600), (1366, 650))
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
]

# Turns the pages as `>` does, and asks the browser what it shows of each sentence.
_COUNT_IN_VIEW = """async ([total, key]) => {
  const title = () => document.querySelector("#about b").textContent;
  let whole = 0;
  for (let left = total; left--;) {
    const frame = document.querySelector("#text").getBoundingClientRect();
    whole += [...document.querySelectorAll(".token")].map((token) => token.getBoundingClientRect())
      .every(({ top, bottom, right }) =>
        top >= frame.top && bottom <= Math.min(frame.bottom, innerHeight) && right <= frame.right);
    const shown = title();
    if (left) document.querySelector("#query").dispatchEvent(new KeyboardEvent("keydown", { key }));
    while (left && title() === shown) await new Promise((wake) => setTimeout(wake, 20));
  }
  return whole;
}"""


def real_batch(workspace: Workspace) -> None:
    """A sentence at random from each of 100 posts."""
    with open_text(SHARED / "reddit" / "submissions.ndjson.zst") as lines:
        bodies = (json.loads(line).get("selftext") or "" for line in lines)
        texts = list(islice((body for body in bodies if len(body) > 300), 3 * SENTENCES))
    with workspace.open(create=True) as db:
        who = ("advice", "2024-01", 30, 1994, "female", "")
        save_posts(
            db,
            (
                StoredPost(f"{n}", None, *who, t, words=len(t.split()), fingerprint=n)
                for n, t in enumerate(texts)
            ),
        )
    draw_batch(workspace, Groups(), Plan(("tagger",), ("female",), SENTENCES, 0, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path, help="a folder; they will show real posts")
    screenshots = parser.parse_args().screenshots
    rows, token = [], os.environ.setdefault("HARVEST_TOKEN", secrets.token_hex())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        real_batch(Workspace(folder))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        with server(Workspace(folder)) as (address, _):
            page = browser.new_page()
            page.goto(f"http://{address}/?token={token}")
            page.locator("#names button").click()
            expect(page.locator("#about b")).to_have_text(
                f"Sentence 1 of {SENTENCES}", timeout=60_000
            )
            for (width, height), key in zip(WINDOWS, "><", strict=True):
                page.set_viewport_size({"width": width, "height": height})
                rows.append(
                    [f"{width}×{height}", page.evaluate(_COUNT_IN_VIEW, [SENTENCES, key]), TARGET]
                )
                if screenshots:
                    page.screenshot(path=screenshots / f"{width}.png")
    report(f"Of {SENTENCES} real sentences", [["window", "wholly in view", "target"], *rows])


if __name__ == "__main__":
    main()
