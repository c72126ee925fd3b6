"""An invented corpus, and a stand-in annotator."""

import json
import random

from adapt.annotation import gold
from harvester.corpus import store
from harvester.workspace import Workspace

_WHO = ["My roommate", "My sister", "Our neighbour", "My boss", "His cousin", "Her best friend"]
_DID = ["borrowed", "hid", "lost", "painted", "sold", "forgot", "repaired", "moved"]
_WHAT = ["my bike", "the spare key", "our kettle", "the old sofa", "my guitar", "the recipe book"]
_WHEN = ["last week", "on the way home", "after dinner", "again", "without asking", "this morning"]
_THEN = [
    "I honestly don't know what to say",
    "it honestly wasn't a big deal",
    "we honestly haven’t talked since",
    "I’m honestly fine with it 🙂",
]


def body(number):
    rng = random.Random(number)

    def sentence():
        who, did, what, when, then = map(rng.choice, (_WHO, _DID, _WHAT, _WHEN, _THEN))
        return f"{who} {did} {what} {when}, and {then}."

    return f"{sentence()} {sentence()} {sentence()}\n\n{sentence()} Is {number} days too long?"


def post(number, text=None):
    text = text or body(number)
    return store.StoredPost(
        id=f"{number:016x}",
        author=f"a{number:015x}" if number % 7 else None,
        subreddit="relationships",
        month="2024-03",
        age=20 + number // 2 % 20,
        birth_year=2004 - number // 2 % 20,
        gender=("female", "male")[number % 2],
        title="What should I do?",
        text=text,
        words=len(text.split()),
        fingerprint=number,
    )


def corpus(path, posts=80):
    """A workspace with so many invented posts, or with the posts given."""
    workspace = Workspace(path)
    with workspace.open(create=True) as db:
        store.save_posts(db, map(post, range(posts)) if isinstance(posts, int) else posts)
    return workspace


def write_dump(path, numbers):
    with path.open("w") as file:
        for number in numbers:
            row = {
                "id": f"p{number:05d}",
                "author": f"invented_{number}",
                "subreddit": "relationships",
                "created_utc": 1_700_000_000 + number,
                "title": f"I [{20 + number // 2 % 20}{'FM'[number % 2]}] need some advice",
                "selftext": body(number),
            }
            print(json.dumps(row), file=file)
    return path


def drawn(workspace, where="batch IS NOT NULL"):
    with gold.open_gold(workspace) as db:
        return list(gold.find_items(db, where))


def retag(conllu, choose):
    """Sets every word's XPOS to `choose(word, tag)`."""
    rows = [line.split("\t") for line in conllu.split("\n")]
    for row in rows:
        if len(row) == 10:
            row[4] = choose(row[1], row[4])
    return "\n".join(map("\t".join, rows))
