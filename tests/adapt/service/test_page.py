"""The annotation page in a real browser, and the whole loop that it is part of."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from adapt.annotation.gold import add_items, load_gold, open_gold
from adapt.annotation.items import Item
from adapt.annotation.offers import blank_offer
from adapt.models import load_model
from adapt.text.documents import count_sentences
from harvester.workspace import Workspace
from tests.adapt.annotation.invented import corpus, post, write_dump
from tests.adapt.service.client import TOKEN, Client

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def desk(page, serve, tmp_path):
    """Opens the page on one post, whole and with nothing suggested: no model has a say."""

    def open_page(task, text):
        workspace, name = corpus(tmp_path, [post(1, text)]), post(1).id
        item = Item("one", task, name, 0, text, name, batch=1, offered=blank_offer(task, text))
        with open_gold(workspace) as db:
            db.table("batches").insert({"created": 0, "settings": {"groups": {}}})
            add_items(db, [item])
        page.goto(f"{serve(workspace).url}/?token={TOKEN}")
        expect(page.locator("#query")).to_be_focused()
        return workspace

    return open_page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page, done=None):
    if done:
        expect(page.locator("#progress button").first).to_contain_text(done)
    expect(page.locator("#saving")).to_have_text("Saved")


def test_tagging_by_keyboard(page, desk):
    workspace = desk("tagger", "🙂 Alot can't wait")
    words, tags = page.locator(".word"), page.locator(".token .tag")
    expect(words).to_have_text(["🙂", "Alot", "ca", "n't", "wait"])
    press(page, "Space / Enter")
    page.keyboard.type("dt noun +")
    expect(words).to_have_text(["🙂", "A", "lot", "can't", "wait"])
    press(page, "Control+z")
    page.keyboard.type("mod")
    expect(page.locator("#choices li")).to_have_text([re.compile("MD.*modal")])
    page.keyboard.type(" rb ")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("needs a tag")
    saved(page)
    assert load_gold(workspace, "tagger") == []

    page.reload()
    expect(tags).to_have_text(["NFP", "DT", "NN", "MD", "RB", "?"])
    assert TOKEN not in page.url
    press(page, "v ArrowDown ArrowUp Enter Home | Enter")
    saved(page, "1 / 1")
    [document] = load_gold(workspace, "tagger")
    assert [(s.words, s.tags) for s in document.sentences] == [
        (("🙂",), ("NFP",)),
        (("A", "lot", "ca", "n't", "wait"), ("DT", "NN", "MD", "RB", "VB")),
    ]


def test_boundaries_by_keyboard_and_markup_stays_text(page, desk):
    markup = "<script>alert(1)</script> <img src=x onerror=alert(2)>"
    workspace = desk("splitter", f"It broke. I typed {markup}\n\nthen wept")
    expect(page.locator("#sentences")).to_contain_text(markup)
    assert page.locator("#text script, #text img").count() == 0
    press(page, "Space Home Tab Tab Space Control+z Control+y Enter")
    saved(page, "1 / 1")
    [d] = load_gold(workspace, "splitter")
    sentences = [d.text[s.start : s.end] for s in d.sentences]
    assert sentences == ["It broke.", f"I typed {markup}\n\nthen wept"]


def test_a_change_made_with_no_connection_is_saved_when_it_returns(page, desk):
    workspace = desk("tagger", "Hello")
    page.context.set_offline(True)
    press(page, "u Space Enter")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    page.context.set_offline(False)
    saved(page, "1 / 1")
    assert load_gold(workspace, "tagger")[0].sentences[0].tags == ("UH",)


@contextmanager
def harvest_serve(workspace):
    """The real command. Yields the link that it prints."""
    command = [sys.executable, "-m", "cli", "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stderr if line.startswith("Annotate"))
        finally:
            server.terminate()


def house_style(words, tags):
    """This annotator takes "honestly" for an interjection. The shipped tagger does not."""
    return ["UH" if word == "honestly" else tag for word, tag in zip(words, tags, strict=True)]


def test_the_loop_from_harvest_to_rollback(page, harvest, tmp_path):
    pytest.importorskip("fastapi")
    workspace, base = Workspace(tmp_path / "corpus"), load_model("base-tagger")

    def run(*args):
        return harvest(*args, "--workspace", workspace.path, "--json").json

    dump = write_dump(tmp_path / "dump.ndjson", range(200))
    assert run("--subreddit", "relationships", "--dump", dump)["stored"] == 200
    sizes = ("--adaptation", 30, "--development", 15, "--test", 5)
    total = run("annotate", "--task", "tagger", *sizes)["items"]

    with harvest_serve(workspace.path) as link:
        client = Client(link.partition("/?")[0])

        def tagged():
            answer = client("/tag", {"text": "I honestly don't know.", "group": "female"}).json()
            return answer["model"], answer["sentences"][0]["tokens"][1]["xpos"]

        assert tagged() == ("base-tagger", "RB")

        page.goto(link)
        for number in (1, 2):
            expect(page.locator("#about b")).to_have_text(f"Sentence {number} of {total}")
            words = page.locator(".word").all_inner_texts()
            page.keyboard.type(" ".join(house_style(words, *base.tag([words]))) + " \n")
        saved(page, f"2 / {total}")
        assert count_sentences(load_gold(workspace, "tagger")) == 2

        rest = tmp_path / "rest.conllu"
        run("annotate", "export", rest)
        blocks = [[*map(str.split, b.split("\n"))] for b in rest.read_text().strip().split("\n\n")]
        for _, _, *rows in blocks:
            words = [row[1] for row in rows]
            for row, tag in zip(rows, house_style(words, *base.tag([words])), strict=True):
                row[4] = tag
        rest.write_text("\n\n".join("\n".join(map(" ".join, rows)) for rows in blocks))
        assert run("annotate", "import", rest, "--all-checked")["added"] == total - 2

        assert run("retrain", "--task", "tagger", "--by", "gender", "--jobs", 1)["promoted"]
        name, tag = tagged()
        assert (tag, name in [m["name"] for m in run("models")["models"]]) == ("UH", True)

        page.goto(f"{client.url}/reports")
        page.locator("article a").first.click()
        expect(page.locator("body")).to_contain_text("female")

        while (serving := tagged()[0]) != "base-tagger":
            group = re.fullmatch(r"tagger-(.+)@\d+", serving)[1]
            assert run("models", "rollback", "tagger", "--group", group)["retired"] == serving
        assert tagged() == ("base-tagger", "RB")
        run("models", "promote", name)
        assert tagged() == (name, "UH")
