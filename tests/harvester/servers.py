"""Loopback servers that keep to the contracts of the network sources, faults included.

with ArchiveServer([post(1, 1_700_000_000)]) as server:
    harvest("--subreddit", "relationships", "--api-url", server.url)
"""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

FILLER = (
    "We keep arguing about who waters the plants and who walks the dog in the morning. "
    "I have tried making a list, but it never lasts longer than a week or two. "
    "It sounds small, yet it wears on both of us and I would like some advice. "
    "What has worked for other people who share a home?"
)


def filler(number):
    """Shuffled, or all posts would be near-copies of one another."""
    words = FILLER.lower().replace(".", "").split()
    return " ".join(random.Random(number).sample(words, len(words))) + "."


def post(number, created, subreddit="relationships", **fields):
    """An invented submission that a harvest stores. Its body has a word that no other has."""
    return {
        "id": f"zq{number:05}",
        "subreddit": subreddit,
        "created_utc": created,
        "author": f"invented_writer_{number}",
        "title": f"I ({20 + number % 30}{'FM'[number // 30 % 2]}) need advice about chores",
        "selftext": f"{filler(number)} The word is {marker(number)} today.",
        **fields,
    }


def marker(number):
    return "wibble" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict


class Reply(NamedTuple):
    status: int
    body: object  # bytes are sent as they are, anything else as JSON
    headers: tuple = ()


class Server:
    """`posts` may be changed between runs. `fault(request)` may give a Reply of its own."""

    def __init__(self, posts=(), fault=lambda request: None):
        self.posts, self.fault, self.requests = list(posts), fault, []

    def answer(self, request):
        raise NotImplementedError

    def __enter__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("content-length", 0)))
                url = urlsplit(self.path)
                request = Request(url.path, dict(parse_qsl(url.query)), self.headers)
                owner.requests.append(request)
                status, body, headers = owner.fault(request) or owner.answer(request)
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in (*headers, ("content-length", len(content))):
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *args):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()


class ArchiveServer(Server):
    """Arctic Shift, PullPush and Pushshift, each at its own path. Ties come in any order."""

    TOKEN = "invented-secret-token"
    # The names of the lower bound, the upper bound, the page size and the order; then any others.
    PARAMETERS = (
        ("/api/posts/search", ("after", "before", "limit", "sort")),
        ("/reddit/search/submission/", ("after", "before", "size", "sort", "sort_type")),
        ("/reddit/submission/search", ("since", "until", "size", "order")),
    )

    def __init__(self, posts=(), *, page=100, inclusive=False, **options):
        super().__init__(posts, **options)
        self.page, self.inclusive, self._random = page, inclusive, random.Random(0)

    def answer(self, request):
        names = dict(self.PARAMETERS).get(request.path)
        if names is None:
            return Reply(404, {"error": "Not found"})
        if "since" in names and request.headers["authorization"] != f"Bearer {self.TOKEN}":
            return Reply(403, {"detail": f"Bad token: {request.headers['authorization']}"})
        after, before, size, order = (request.query.get(name) for name in names[:4])
        if set(request.query) - {"subreddit", *names} or after == "0" or int(size or 25) > 100:
            return Reply(400, {"data": None, "error": "Bad parameter"})
        low, high = int(after or -1) - self.inclusive, int(before or 2**40) + self.inclusive
        subreddit = request.query["subreddit"].lower()
        rows = [
            row
            for row in self.posts
            if row["subreddit"].lower() == subreddit and low < float(row["created_utc"]) < high
        ]
        self._random.shuffle(rows)
        rows.sort(key=lambda row: float(row["created_utc"]), reverse=order != "asc")
        return Reply(200, {"data": rows[: min(int(size or 25), self.page)]})


class RedditServer(Server):
    """Reddit's API as PRAW uses it. A listing ends after `depth` posts."""

    def __init__(self, posts=(), *, depth=1000, **options):
        super().__init__(posts, **options)
        self.depth = depth

    def answer(self, request):
        if request.path == "/api/v1/access_token":
            return Reply(200, {"access_token": "invented-bearer", "expires_in": 3600, "scope": "*"})
        if request.path == "/api/info/":
            wanted = request.query["id"].split(",")
            return self._listing([row for row in self.posts if f"t3_{row['id']}" in wanted])
        subreddit = request.path.removeprefix("/r/").removesuffix("/new").lower()
        rows = [row for row in self.posts if row["subreddit"].lower() == subreddit]
        rows = sorted(rows, key=lambda row: -row["created_utc"])[: self.depth]
        names = [f"t3_{row['id']}" for row in rows]
        first = names.index(request.query["after"]) + 1 if "after" in request.query else 0
        end = first + min(int(request.query["limit"]), 100)
        return self._listing(rows[first:end], names[end - 1] if end < len(rows) else None)

    def _listing(self, rows, after=None):
        children = [{"kind": "t3", "data": row} for row in rows]
        data = {"after": after, "before": None, "children": children}
        return Reply(200, {"kind": "Listing", "data": data})
