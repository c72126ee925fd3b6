"""The annotation page in real browsers, and the whole loop that it is part of."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from adapt.annotation import questions
from adapt.annotation.gold import add_items, discard_batch, load_gold, open_gold
from adapt.annotation.items import Item, Offer
from adapt.annotation.offers import blank_offer
from adapt.models import load_model
from adapt.text.documents import Sentence, count_sentences, sentences_of
from adapt.text.tagset import TAGS
from harvester.workspace import Workspace
from tests.adapt.annotation.invented import ask, corpus, post, retag, write_dump
from tests.adapt.service.client import TOKEN, Client

expect = pytest.importorskip("playwright.sync_api").expect

# A suggestion, with a doubt about its last word.
SUGGESTED = Offer((Sentence(0, 9, ("Dogs", "bark"), ("NNS", "VBP")),), "some-tagger", (9,))


def batch(path, task, *texts, offer=None):
    """Each post is one item. Unless `offer` is given nothing is suggested: no model has a say."""
    posts = [post(n, text) for n, text in enumerate(texts, 1)]
    workspace = corpus(path, posts)
    with open_gold(workspace) as db:
        db.table("batches").insert({"created": 0, "settings": {"groups": {}}})
        for n, p in enumerate(posts):
            how = {"drawn": "random", "batch": 1, "offered": offer or blank_offer(task, p.text)}
            add_items(db, [Item(f"{n:020x}", task, p.id, 0, p.text, p.id, **how)])
    return workspace


def sign_in(page, link, name="main"):
    page.goto(link)
    page.locator("#name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#query")).to_be_focused()


@pytest.fixture
def desk(page, serve, tmp_path):
    def open_page(task, *texts, **how):
        workspace = batch(tmp_path / "corpus", task, *texts, **how)
        page.server = serve(workspace)
        page.link = f"{page.server.url}/?token={TOKEN}"
        sign_in(page, page.link)
        return workspace

    return open_page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page, done=None):
    if done:
        expect(page.locator("#progress button").first).to_contain_text(done)
    expect(page.locator("#saving")).to_have_text("Saved")


def shows(page, title):
    expect(page.locator("#about b")).to_have_text(title)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def gold_tags(workspace):
    return [" ".join(s.tags) for s in sentences_of(load_gold(workspace, "tagger"))]


def test_tagging_by_keyboard(page, desk):
    workspace = desk("tagger", "🙂 Alot can't wait")
    words, tags = page.locator(".word"), page.locator(".token .tag")
    expect(words).to_have_text(["🙂", "Alot", "ca", "n't", "wait"])
    press(page, "Space / Enter")
    page.keyboard.type("dt noun  +")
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


def test_the_first_space_never_joins_paragraphs(page, desk):
    workspace = desk("splitter", "It broke.\n\nI wept. Then I left.")
    press(page, "Space Enter")
    saved(page, "1 / 1")
    assert count_sentences(load_gold(workspace, "splitter")) == 3


def test_a_stale_tab_overwrites_nothing_and_any_version_can_be_restored(page, new_page, desk):
    workspace = desk("tagger", "Dogs bark", offer=SUGGESTED)
    other = new_page(beside=page)
    other.goto(page.link)
    shows(other, "Sentence 1 of 1")
    page.bring_to_front()
    press(page, "Enter")
    saved(page, "1 / 1")
    other.bring_to_front()
    other.keyboard.type("jj \n ")
    expect(other.locator("dialog h1")).to_have_text("This item was changed elsewhere")
    assert gold_tags(workspace) == ["NNS VBP"]
    other.reload()
    click(other, "Use my edit")
    expect(other.locator(".token .tag")).to_have_text(["JJ", "VBP"])
    press(other, "Enter")
    expect(other.locator("#about .done")).to_be_visible()
    saved(other)
    assert gold_tags(workspace) == ["JJ VBP"]
    press(other, "_")
    other.locator(".version", has_text="NNS").get_by_role("button").click()
    expect(other.locator(".token .tag")).to_have_text(["NNS", "VBP"])
    assert gold_tags(workspace) == ["NNS VBP"]


def test_enter_does_not_undo_an_import(page, desk, harvest, tmp_path):
    workspace = desk("tagger", "Dogs bark", offer=SUGGESTED)
    file, place = tmp_path / "t.conllu", ("--workspace", workspace.path)
    harvest("annotate", "export", file, *place)
    file.write_text(retag(file.read_text(), lambda word, tag: "NN"))
    harvest("annotate", "import", file, *place)
    press(page, "Enter")
    click(page, "Keep the stored one")
    expect(page.locator(".token .tag")).to_have_text(["NN", "NN"])
    saved(page, "1 / 1")
    assert gold_tags(workspace) == ["NN NN"]


def test_a_second_annotator_repeats_items_and_the_first_finished_is_gold(page, new_page, desk):
    workspace = desk("tagger", "Cats sleep", "Fish swim")
    hers = new_page()
    hers.goto(page.link)
    hers.locator("#name").fill("a/b")
    press(hers, "Enter")
    expect(hers.locator("#who .failed")).to_contain_text("1 to 40 letters")
    assert "Cats" not in hers.content()
    sign_in(hers, page.link, "second")
    press(hers, "u Space Control+z")
    expect(hers.locator("#about .draft")).to_be_visible()
    saved(hers)
    page.keyboard.type("nns vbp \n")
    saved(page, "1 / 2")
    hers.reload()
    click(hers, "Repeat others")
    shows(hers, "Sentence 1 of 1")
    expect(hers.locator(".token .tag")).to_have_text(["?", "?"])
    hers.keyboard.type("uh uh \n")
    saved(hers, "1 / 1")
    assert gold_tags(workspace) == ["NNS VBP"]
    click(hers, "Annotator")
    hers.locator("#name").fill("third")
    press(hers, "Enter")
    expect(hers.locator("#message")).to_contain_text("measure agreement")
    shows(hers, "Sentence 1 of 1")


def test_a_second_press_or_click_finishes_nothing_unseen(page, desk):
    workspace = desk("tagger", *["Dogs bark"] * 3, offer=SUGGESTED)
    # With the clock stopped, a busy machine cannot turn two quick presses into two slow ones.
    page.evaluate("() => { performance.now = () => Infinity; }")
    press(page, "Enter Enter")
    expect(page.locator("#message")).to_contain_text("Read it")
    saved(page, "1 / 3")
    press(page, "ArrowRight")
    page.get_by_role("button", name="Finish").last.dblclick()
    shows(page, "Sentence 3 of 3")
    press(page, "ArrowRight")
    expect(page.locator(".current")).to_contain_text("bark")
    saved(page, "2 / 3")
    assert len(gold_tags(workspace)) == 2
    press(page, "Control+z")
    saved(page, "1 / 3")
    assert len(gold_tags(workspace)) == 1
    page.evaluate("() => { performance.now = () => -1000; }")
    press(page, "Enter")
    shows(page, "Sentence 3 of 3")
    press(page, "Enter")  # after time enough to read
    saved(page, "3 / 3")


def test_what_is_typed_reaches_its_token(page, desk):
    desk("tagger", "Gone far away .. but not lost now")
    page.keyboard.type("past participle rb")
    press(page, "ArrowRight")
    page.keyboard.type("rp")
    page.locator(".token").nth(3).click()
    page.keyboard.type(" cc noun noun plural zzz")
    press(page, "ArrowLeft")
    expect(page.locator("#message")).to_contain_text("No tag matches")
    expect(page.locator(".token .tag")).to_have_text(
        ["VBN", "RB", "RP", ",", "CC", "NN", "NNS", "?"]
    )


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_every_meaning_can_be_typed_as_the_list_spells_it(page, desk):
    desk("tagger", " ".join(["word"] * len(TAGS)))
    typing = """(text) => [...text].forEach((key) =>
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key })))"""
    page.evaluate(typing, " ".join(tag.meaning for tag in TAGS) + " ")
    expect(page.locator(".token .tag")).to_have_text([tag.name for tag in TAGS])


@pytest.mark.parametrize("size", [(1024, 600), (1366, 650)])
def test_a_long_sentence_is_in_view_and_the_mouse_alone_finishes_one(size, page, desk):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    workspace = desk("tagger", "Dogs bark", "My roommate borrowed the spare key again, and " * 7)
    for tag in TAGS[0], TAGS[-1]:
        expect(page.locator(f'#reference [data-tag="{tag.name}"]')).to_be_in_viewport(ratio=1)
        page.locator(f'#reference [data-tag="{tag.name}"]').click()
    click(page, "←")
    expect(page.locator(".current")).to_contain_text("Dogs")
    page.locator('[data-command="finish"]').click()
    saved(page, "1 / 2")
    assert gold_tags(workspace) == ["NN NFP"]
    expect(page.locator(".token")).to_have_count(63)
    expect(page.locator("#sentences")).to_be_in_viewport(ratio=0.99)


def test_a_reload_keeps_her_place_and_the_list_tells_the_truth(page, desk):
    workspace = desk("tagger", *["Dogs bark"] * 4, offer=SUGGESTED)
    expect(page.locator("#about")).to_contain_text("yellow: some-tagger was unsure")
    press(page, "# > Tab Space")
    expect(page.locator("#about .draft")).to_be_visible()
    saved(page, "0 / 4, 1 skipped")
    discard_batch(workspace, 1)
    page.reload()
    shows(page, "Sentence 2 of 2")
    expect(page.locator(".current:not(.doubtful)")).to_contain_text("bark")
    press(page, "=")
    click(page, "Skipped1")
    expect(page.locator(".row")).to_have_count(1)
    page.locator(".row").click()
    shows(page, "Sentence 1 of 2")
    click(page, "Boundaries")
    shows(page, "There are no posts to split")
    page.server.stop()
    click(page, "Tags")
    shows(page, "Sentence 2 of 2")


def test_an_item_discarded_under_her_hands_is_not_counted(page, desk):
    workspace = desk("tagger", "Dogs bark", offer=SUGGESTED)
    discard_batch(workspace, 1)
    press(page, "Enter")
    expect(page.locator("#saving")).to_contain_text("Not saved: there is no such item")
    expect(page.locator("#progress")).to_contain_text("0 / 0")


def test_questions_take_one_key_or_click(page, serve, tmp_path):
    workspace = corpus(tmp_path, 4)
    ask(workspace)
    ask(workspace, "splitter", [post(1)])
    sign_in(page, f"{serve(workspace).url}/?token={TOKEN}")
    assert "candidate" not in page.content()
    page.evaluate("() => { performance.now = () => Infinity; }")
    press(page, "2 2")
    expect(page.locator("#message")).to_contain_text("Read it")
    page.evaluate("() => { performance.now = () => -1000; }")
    page.keyboard.type("past participle /")
    shows(page, "Question 4 of 5")
    click(page, "cannot tell")
    expect(page.locator("#answers")).to_contain_text("Does a sentence end")
    press(page, "n Control+z")
    expect(page.locator("#about .draft")).to_be_visible()
    saved(page, "4 / 5")
    with open_gold(workspace) as db:
        asked = questions.find_questions(db, "1")
    second = asked[0].question.choices[1]
    assert [a.answer for a in asked] == [second, "VBN", "cut wrongly", "cannot tell", None]
    assert load_gold(workspace, "tagger") == []


def test_the_api_can_be_tried_on_its_page(page, serve, tmp_path):
    page.goto(f"{serve(Workspace(tmp_path), loopback=False).url}/docs?token={TOKEN}")
    page.locator("textarea").first.fill('{"text": "<b>Dogs</b> bark."}')
    click(page, "Try it")
    expect(page.locator(".answer").first).to_contain_text('"text": "<b>Dogs</b> bark."')


@contextmanager
def harvest_serve(workspace):
    """The real command. Yields the link that it prints."""
    command = [sys.executable, "-m", "cli", "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stderr if line.startswith("Annotate"))
        finally:
            server.terminate()


def test_edits_outlive_a_restart_and_the_page_that_made_them(page, new_page, tmp_path):
    pytest.importorskip("fastapi")
    workspace = batch(tmp_path, "tagger", "Cats sleep", "Fish swim", "Dogs bark")
    read_ahead = re.compile(f"items/{2:020x}")
    with harvest_serve(workspace.path) as link, page.expect_response(read_ahead):
        sign_in(page, link)
    page.keyboard.type("nns vbp \nnn vb \n")
    shows(page, "Sentence 3 of 3")
    expect(page.locator("#saving")).to_contain_text("Not saved yet")
    assert not re.search("Cats|sleep|Fish", page.evaluate("JSON.stringify(localStorage)"))
    later = new_page(beside=page)
    page.close()
    with harvest_serve(workspace.path) as again:
        assert again == link
        later.goto(link)
        saved(later, "2 / 3")
        shows(later, "Sentence 3 of 3")
        assert "unsent" not in later.evaluate("JSON.stringify(localStorage)")
    assert gold_tags(workspace) == ["NNS VBP", "NN VB"]


def test_an_open_page_sends_its_edits_when_the_server_is_back(page, desk, serve):
    workspace = desk("tagger", "Hello")
    page.server.stop()
    press(page, "u Space Enter")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    serve(workspace, port=int(page.server.url.rpartition(":")[2]))
    saved(page, "1 / 1")
    assert gold_tags(workspace) == ["UH"]


def house_style(words, tags):
    """This annotator takes "honestly" for an interjection. The shipped tagger does not."""
    return ["UH" if word == "honestly" else tag for word, tag in zip(words, tags, strict=True)]


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_loop_from_harvest_to_rollback(page, harvest, tmp_path):
    pytest.importorskip("fastapi")
    workspace, base = Workspace(tmp_path / "corpus"), load_model("reddit-tagger")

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

        assert tagged() == ("reddit-tagger", "RB")

        sign_in(page, link)
        for number in (1, 2):
            expect(page.locator("#about b")).to_have_text(f"Sentence {number} of {total}")
            words = page.locator(".word").all_inner_texts()
            page.keyboard.type(" ".join(house_style(words, *base.tag([words]))) + " \n")
        saved(page, f"2 / {total}")
        assert count_sentences(load_gold(workspace, "tagger")) == 2

        rest = tmp_path / "rest.conllu"
        run("annotate", "export", rest)
        blocks = [[*map(str.split, b.split("\n"))] for b in rest.read_text().strip().split("\n\n")]
        for rows in ([row for row in block if row[0] != "#"] for block in blocks):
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

        while (serving := tagged()[0]) != "reddit-tagger":
            group = re.fullmatch(r"tagger-(.+)@\d+", serving)[1]
            assert run("models", "rollback", "tagger", "--group", group)["retired"] == serving
        assert tagged() == ("reddit-tagger", "RB")
        run("models", "promote", name)
        assert tagged() == (name, "UH")
