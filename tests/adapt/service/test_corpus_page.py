import pytest

from tests.adapt.service.client import AUTHORISED, TOKEN
from tests.adapt.study.invented import post, sampled

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


@pytest.fixture
def client(serve, tmp_path):
    posts = [post(n, 20, 2022) if n < 12 else post(n, 40, 2012) for n in range(24)]
    marked = post(24, 20, 2022, f"{MARKUP} otter {MARKUP} ", subreddit="<b>pets</b>")
    return serve(sampled(tmp_path, [*posts, marked]))


def test_the_corpus_is_behind_the_token(client):
    assert "otter" not in client("/corpus").text
    client("/corpus/overview", status=401)
    client("/corpus/search", {"pattern": "otter"}, status=401)
    assert client("/corpus/overview", headers=AUTHORISED).json()["stored"] == 25
    client("/corpus/search", {"pattern": "(", "is_regex": True}, headers=AUTHORISED, status=422)


def test_the_page_shows_the_corpus_and_a_posts_text_stays_text(client, page):
    from playwright.sync_api import expect

    page.goto(f"{client.url}/corpus")
    expect(page.locator("#failure")).to_contain_text("Open the link")
    page.goto(f"{client.url}/corpus?token={TOKEN}")
    expect(page.locator("#funnel tr").last).to_have_text("stored25")
    expect(page.locator("#grid tr")).to_have_text(["all19722002", "female1367", "male1266"])
    assert TOKEN not in page.url

    page.select_option("#sample", "all")
    expect(page.locator("#verdict")).to_contain_text("old and young also differ in")
    expect(page.locator("#balance")).to_contain_text("r/<b>pets</b>")

    page.fill("#pattern", "Otter")
    page.keyboard.press("Enter")
    expect(page.locator("#lines p")).to_contain_text([f"{MARKUP} otter {MARKUP}"])
    expect(page.locator("#found")).to_contain_text("1 found in 25 posts")
    assert page.locator("main :is(img, script, b)").count() == 0

    page.check("#regex")
    page.fill("#pattern", "(")
    page.keyboard.press("Enter")
    expect(page.locator("#failure")).to_contain_text("no regular expression")
    expect(page.locator("#lines p")).to_have_count(0)
