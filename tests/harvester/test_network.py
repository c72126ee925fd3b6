"""The real command, with real requests and real PRAW, against loopback servers."""

import itertools
import json
import socket

import pytest

from adapt.workspace.status import status as overview
from harvester.corpus.coverage import iso
from harvester.errors import InputError
from harvester.intake import from_network as network
from harvester.sources.network import host, open_source
from harvester.sources.network.host import Host
from harvester.workspace import Workspace
from tests.harvester.invented_corpus import all_bytes, stored_posts
from tests.harvester.servers import ArchiveServer, RedditServer, Reply, marker, post

HOUR, DAY = 3600, 86_400
T = 1_700_000_000
NOW = T + 400 * DAY
RANGE = ("--after", T, "--before", T + 100 * DAY)
TIMEOUT = Reply(422, {"data": None, "error": "Timeout. Maybe slow down a bit"})
SECRET = "invented-app-secret"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that would have been slept."""
    asked = []
    monkeypatch.setattr(host, "sleep", asked.append)
    monkeypatch.setattr("prawcore.sessions.FiniteRetryStrategy.sleep", lambda self: None)
    return asked


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def run(harvest, workspace, monkeypatch):
    monkeypatch.setenv("PUSHSHIFT_TOKEN", ArchiveServer.TOKEN)
    monkeypatch.setenv("praw_client_id", "invented-app")
    monkeypatch.setenv("praw_client_secret", SECRET)

    def run(server, *args, now=NOW, status=0, subreddits=("relationships",)):
        monkeypatch.setattr(network, "time", lambda: now)
        server.requests.clear()
        if isinstance(server, RedditServer):
            args += ("--source", "reddit")
        for name in subreddits:
            args += ("--subreddit", name)
        where = ("--api-url", server.url, "--workspace", workspace.path)
        return harvest(*args, *where, "--json", status=status)

    return run


def numbers(workspace, where="1"):
    """Which of the invented posts are stored."""
    words = (stored.text.split()[-2] for stored in stored_posts(workspace, where))
    return sorted(int("".join(str(ord(c) - ord("a")) for c in word[-5:])) for word in words)


def spaced(count, start, step, subreddit="relationships", first=0):
    return [post(first + n, start + n * step, subreddit) for n in range(count)]


@pytest.mark.parametrize("inclusive", [False, True])
def test_posts_that_share_a_second_across_pages_are_each_read_once(run, workspace, inclusive):
    posts = [post(n, T + second) for n, second in enumerate([10, 11, 12, 12, 13])]
    with ArchiveServer(posts, page=3, inclusive=inclusive) as server:
        result = run(server, *RANGE).json
    assert (result["read"], result["stored"], result["gaps"]) == (5, 5, [])
    assert "cohort-harvest" in server.requests[0].headers["user-agent"]


@pytest.mark.parametrize("source", ["arctic-shift", "pullpush", "pushshift", "reddit"])
@pytest.mark.parametrize("inclusive", [False, True])
def test_a_range_includes_its_start_and_not_its_end(run, workspace, source, inclusive):
    posts = [post(n, T + second) for n, second in enumerate([-1, 0, 1, 99, 100, 101])]
    server = (
        RedditServer(posts) if source == "reddit" else ArchiveServer(posts, inclusive=inclusive)
    )
    with server:
        result = run(server, "--source", source, "--after", T, "--before", T + 100).json
    assert (result["read"], numbers(workspace)) == (3, [1, 2, 3])


def test_before_alone_reads_from_the_beginning(run, workspace):
    with ArchiveServer([post(0, 10), post(1, T)]) as server:
        run(server, "--before", T + 1)
    assert numbers(workspace) == [0, 1]


def test_a_query_that_times_out_is_asked_again_smaller(run, workspace, waits):
    def fault(request):
        return TIMEOUT if int(request.query["limit"]) > 50 else None

    with ArchiveServer(spaced(120, T, 60), fault=fault) as server:
        assert run(server, *RANGE).json["stored"] == 120
    assert len(waits) == 1


@pytest.mark.parametrize(
    "reply",
    [
        TIMEOUT,
        Reply(200, {"data": None, "error": "Query timed out"}),
        Reply(200, {"data": [], "error": "Query timed out"}),
        Reply(200, b"<html>Under maintenance</html>"),
        Reply(503, b""),
        Reply(429, {}),
    ],
)
def test_a_lasting_failure_keeps_the_cursor_and_a_rerun_goes_on(run, workspace, waits, reply):
    with ArchiveServer(spaced(9, T, DAY), page=4) as server:
        server.fault = lambda request: reply if len(server.requests) > 1 else None
        failed = run(server, *RANGE, status=1)
        assert len(server.requests) == 1 + host.TRIES
        assert waits == sorted(set(waits))
        assert f"answered {reply.status}" in failed.stderr
        (gap,) = failed.json["gaps"]
        assert (gap["after"], gap["before"]) == (iso(T + 3 * DAY), iso(T + 100 * DAY))
        assert len(overview(workspace).gaps) == 1

        server.fault = lambda request: None
        assert run(server, *RANGE).json["stored"] == 5
        assert server.requests[0].query["after"] == str(T + 3 * DAY - 1)
    assert overview(workspace).gaps == []


def test_a_host_that_is_down_is_a_gap_and_no_traceback(run):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        server = ArchiveServer()
        server.url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        result = run(server, status=1)
    assert "did not answer" in result.stderr
    assert len(result.json["gaps"]) == 1


def test_a_server_that_ignores_after_is_named_and_nothing_is_covered(run, workspace):
    newest = Reply(200, {"data": spaced(3, T + 50, 10)})
    with ArchiveServer(fault=lambda request: newest) as server:
        result = run(server, *RANGE, status=1)
    assert "ignored the range" in result.stderr
    assert len(server.requests) == 2
    assert overview(workspace).coverage == []


def test_a_second_with_more_posts_than_a_page_is_a_gap(run):
    with ArchiveServer([*spaced(101, T + 5, 0), post(101, T + 9)]) as server:
        (gap,) = run(server, *RANGE, status=1).json["gaps"]
    assert (gap["after"], gap["before"]) == (iso(T + 5), iso(T + 6))


def test_a_first_run_takes_thirty_days_of_settled_posts(run, workspace):
    ages = [31 * DAY, 29 * DAY, 49 * HOUR, 47 * HOUR]
    with ArchiveServer(post(n, NOW - age) for n, age in enumerate(ages)) as server:
        assert run(server).json["gaps"] == []
        assert numbers(workspace) == [1, 2]
        assert run(server).json["stored"] == 0
        run(server, now=NOW + DAY)
    assert numbers(workspace) == [1, 2, 3]


@pytest.mark.parametrize("pause", [0, DAY, 60 * DAY])
def test_a_later_run_stores_late_arrivals_and_erases_removals(run, workspace, pause):
    with ArchiveServer(spaced(3, NOW - 5 * DAY, DAY)) as server:
        run(server)
        server.posts[1]["_meta"] = {"was_deleted_later": True}
        server.posts.append(post(3, NOW - 6 * DAY))
        result = run(server, now=NOW + pause).json
    assert (result["stored"], result["erased"], numbers(workspace)) == (1, 1, [0, 2, 3])
    assert marker(1).encode() not in all_bytes(workspace.path)


def test_a_backfill_reads_only_what_is_missing_unless_told_to_reread(run, workspace):
    with ArchiveServer(spaced(90, T, DAY)) as server:
        run(server, "--after", T + 30 * DAY, "--before", T + 60 * DAY)
        assert run(server, *RANGE).json["read"] == 60
        assert run(server, *RANGE, "--reread").json["dropped"] == {"already stored": 90}
        assert run(server, *RANGE, "--source", "pullpush").json["read"] == 90
    assert [(s.source, s.after) for s in overview(workspace).coverage] == [
        ("arctic-shift", iso(T)),
        ("pullpush", iso(T)),
    ]


def test_a_page_and_its_coverage_are_stored_together_or_not_at_all(run, workspace, monkeypatch):
    add = network.Coverage.add

    def disk_fills(self, state, *spans):
        if state == "final" and spans:
            raise OSError("No space left on device")
        add(self, state, *spans)

    with ArchiveServer(spaced(9, T, DAY), page=4) as server:
        with monkeypatch.context() as patch:
            patch.setattr(network.Coverage, "add", disk_fills)
            run(server, *RANGE, status=1)
        assert (numbers(workspace), overview(workspace).coverage) == ([0, 1, 2, 3], [])
        run(server, *RANGE)
    assert numbers(workspace) == list(range(9))


def test_removed_repeated_and_broken_rows_are_counted(run, workspace):
    rows = [
        post(0, T, selftext="[removed]"),
        post(1, T + 1),
        post(1, T + 1, removed_by_category="moderator"),
        post(2, str(T + 2), url=None, title="I (30F) have half an emoji \ud83d\x00"),
        post(3, T + 3.0, author="[deleted]"),
        post(4, T + 4, title=None),
    ]
    with ArchiveServer(rows) as server:
        dropped = run(server, *RANGE).json["dropped"]
    assert dropped == {"removed or deleted": 2, "unreadable record": 1}
    assert numbers(workspace) == [2, 3]


@pytest.mark.parametrize("kind", [ArchiveServer, RedditServer])
def test_a_forbidden_subreddit_costs_one_message_and_not_the_others(run, workspace, kind):
    def fault(request):
        return Reply(403, {"reason": "private"}) if "second" in str(request[:2]) else None

    names = ("first", "second", "third")
    posts = [post(n, NOW - 3 * DAY, name) for n, name in enumerate(names)]
    with kind(posts, fault=fault) as server:
        result = run(server, subreddits=names, status=1)
    (message,) = result.stderr.splitlines()
    assert "r/second" in message and "403" in message
    assert numbers(workspace) == [0, 2]
    assert sum("second" in str(request[:2]) for request in server.requests) == 1


@pytest.mark.parametrize(
    ("kind", "header"),
    [
        (RedditServer, "retry-after"),
        (ArchiveServer, "retry-after"),
        (ArchiveServer, "x-ratelimit-reset"),
    ],
)
def test_a_rate_limit_is_waited_out(run, waits, kind, header):
    with kind(spaced(150, NOW - 5 * DAY, 60)) as server:
        limited = Reply(429, {}, [(header, 3)])
        server.fault = lambda request: limited if len(server.requests) == 3 else None
        assert run(server).json["stored"] == 150
    assert waits == [3]


def test_a_very_long_pause_is_left_to_the_user(run, waits):
    with ArchiveServer(fault=lambda request: Reply(429, {}, [("retry-after", 7200)])) as server:
        assert "120 minutes" in run(server, status=1).stderr
    assert waits == []


def test_a_refusal_is_not_retried_or_worked_around(run):
    refusal = Reply(429, {"error": "No free scraping for agents"})
    with ArchiveServer(fault=lambda request: refusal) as server:
        result = run(server, "--source", "pullpush", subreddits=("first", "second"), status=1)
    assert len(server.requests) == 1
    assert "refuses automated clients" in result.stderr
    assert len(result.json["gaps"]) == 2


def test_pullpush_does_not_cover_the_time_since_it_stopped_collecting(run):
    with ArchiveServer() as server:
        args = ("--source", "pullpush", "--after", "2025-05-01", "--before", "2025-07-01")
        result = run(server, *args, now=NOW + 400 * DAY, status=1)
    assert result.json["gaps"][0]["after"].startswith("2025-05-17")
    assert "--source arctic-shift" in result.stderr


def test_a_partial_pushshift_reply_is_not_a_page(run):
    partial = Reply(200, {"data": [], "metadata": {"shards": {"successful": 3, "total": 4}}})
    with ArchiveServer(spaced(2, T, 1)) as server:
        server.fault = lambda request: partial if len(server.requests) == 1 else None
        assert run(server, "--source", "pushshift", *RANGE).json["stored"] == 2


def test_a_redirect_is_not_followed(run):
    with ArchiveServer() as other, ArchiveServer() as server:
        server.fault = lambda request: Reply(302, b"", [("location", other.url + request.path)])
        assert "302" in run(server, "--source", "pushshift", status=1).stderr
    assert other.requests == []


def test_a_token_that_the_server_echoes_is_not_shown_or_kept(run, workspace, monkeypatch):
    monkeypatch.setenv("PUSHSHIFT_TOKEN", "expired-secret")
    with ArchiveServer() as server:
        result = run(server, "--source", "pushshift", status=1)
    assert "24 hours" in result.stderr
    assert b"expired-secret" not in result.output.encode() + all_bytes(workspace.path)


@pytest.mark.parametrize(
    ("kind", "source", "variable"),
    [(RedditServer, "reddit", "praw_client_id"), (ArchiveServer, "pushshift", "PUSHSHIFT_TOKEN")],
)
def test_missing_credentials_are_named(run, workspace, monkeypatch, kind, source, variable):
    monkeypatch.delenv(variable)
    with kind() as server:
        message = run(server, "--source", source, status=2).stderr
    assert variable in message and "arctic-shift, needs none" in message
    assert not server.requests and not workspace.path.exists()


@pytest.mark.parametrize(
    ("path", "reply", "said"),
    [
        ("access_token", Reply(401, {}), "credentials"),
        ("access_token", Reply(200, {"error": "invalid_grant"}), "credentials"),
        ("access_token", Reply(200, b"<html>"), "no usable answer"),
        ("new", Reply(401, {}), "credentials"),
        ("new", Reply(404, {}), "no such subreddit"),
        ("new", Reply(302, b"", [("location", "/subreddits/search.json")]), "no such subreddit"),
        ("new", Reply(503, {}), "503"),
        ("new", Reply(200, b"<html>"), "no list of posts"),
        ("new", Reply(200, {"data": None}), "no list of posts"),
    ],
)
def test_each_of_reddits_errors_is_one_plain_message(run, path, reply, said):
    with RedditServer(fault=lambda r: reply if r.path.endswith(path) else None) as server:
        (message,) = run(server, status=1).stderr.splitlines()
    assert said in message and SECRET not in message


@pytest.mark.parametrize(
    "url", ["127.0.0.1", "ftp://127.0.0.1", "http://me:hunter2@127.0.0.1", "http://127.0.0.1:x"]
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="a scheme and a host") as refused:
        open_source("arctic-shift", url)
    assert "hunter2" not in str(refused.value)


def test_a_remote_host_is_paced_and_gets_no_credentials_in_the_clear(waits, monkeypatch):
    monkeypatch.setattr(host, "monotonic", lambda: 100 + sum(waits))
    remote = Host("archive", "http://mirror.invalid", interval=4)  # Nothing is sent to it.
    assert [remote.call(itertools.count(n).__next__) for n in range(3)] == [0, 1, 2]
    assert waits == [4, 4]
    with pytest.raises(InputError, match="unencrypted"):
        remote.require_private()


def test_a_listing_that_ends_before_the_cursor_leaves_a_gap_that_an_archive_fills(run, workspace):
    old, new = spaced(2, NOW - 100, 1), spaced(1500, NOW + 60, 60, first=2)
    for row in new[:-5]:
        row["title"] = "Nothing about my age"  # Dropped early, which keeps this test quick.
    with RedditServer(old, depth=976) as server:
        run(server)
        server.posts += new
        result = run(server, now=NOW + 2 * DAY, status=1)
    (gap,) = result.json["gaps"]
    assert (gap["after"], gap["before"]) == (iso(NOW + 1), iso(new[-976]["created_utc"] + 1))
    assert "--source arctic-shift" in result.stderr

    with ArchiveServer(old + new) as server:
        span = ("--after", gap["after"], "--before", gap["before"])
        assert run(server, *span, now=NOW + 4 * DAY).json["read"] == 1500 - 975
    assert overview(workspace).gaps == []


def test_a_first_listing_reaches_back_thirty_days(run, workspace):
    with RedditServer([post(0, NOW - 31 * DAY), post(1, NOW - 29 * DAY)]) as server:
        assert run(server).json["gaps"] == []
    assert numbers(workspace) == [1]


def test_a_first_listing_that_ends_early_says_so(run):
    posts = [row | {"title": "No age"} for row in spaced(500, NOW - DAY, 10)]
    with RedditServer(posts, depth=450) as server:
        (gap,) = run(server, status=1).json["gaps"]
    assert (gap["after"], gap["before"]) == (iso(NOW - 30 * DAY), iso(NOW - DAY + 501))


def test_a_short_listing_says_how_far_back_it_reached(run):
    with RedditServer([post(0, NOW - DAY)]) as server:
        assert f"before {iso(NOW - DAY + 1)}" in run(server, "--after", T).stderr


def test_a_subreddit_with_no_posts_is_pointed_out(run):
    with ArchiveServer(spaced(2, T, 10)) as server:
        result = run(server, *RANGE, subreddits=("relationships", "relatoinships"))
    assert result.stderr.count("has no posts of") == 1 and "r/relatoinships" in result.stderr


def test_reddit_posts_wait_encrypted_then_settle_or_are_erased(run, harvest, workspace, tmp_path):
    with RedditServer(spaced(4, NOW - HOUR, 1)) as server:
        assert run(server).json["sample"]["posts"] == 0
        assert (numbers(workspace), overview(workspace).unsettled) == ([0, 1, 2, 3], 4)
        assert b"zq0000" not in all_bytes(workspace.path)
        harvest("export", tmp_path / "out", "--all", "--workspace", workspace.path, status=2)

        gone, removed, orphaned, kept = server.posts
        server.posts = [
            removed | {"selftext": "[removed]"},
            orphaned | {"author": "[deleted]"},
            kept,
            post(4, NOW),
        ]
        server.depth = 1  # They have left the listing, so only a look-up can tell.
        run(server, now=NOW + DAY)
        assert not any(request.path == "/api/info/" for request in server.requests)
        result = run(server, now=NOW + 2 * DAY - 60).json
    assert (result["erased"], numbers(workspace, "settled")) == (2, [2, 3])
    assert result["sample"]["posts"] == 2
    left = all_bytes(workspace.path)
    assert marker(0).encode() not in left and marker(1).encode() not in left
    with workspace.open() as db:
        assert db["pending"].count == 1
    assert gone["id"] not in json.dumps(result)


def test_a_failed_look_up_erases_nothing(run, workspace):
    with RedditServer([post(0, NOW - HOUR), post(1, NOW)]) as server:
        run(server)
        server.depth = 1
        server.fault = lambda request: Reply(503, {}) if "info" in request.path else None
        run(server, now=NOW + 3 * DAY, status=1)
    assert numbers(workspace, "NOT settled") == [0]
