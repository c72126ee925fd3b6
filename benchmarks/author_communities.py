"""Authors in health, finance, parenting and story communities, on the third of their posts that no
rule or model has been fitted to; and what the protective filter costs.

The posts that hold a number which could be an age are model-labelled, from excerpts and without
sight of the classifier's answers. The others state no age.
"""

import msgspec

from benchmarks.author import rates, with_age
from benchmarks.measure import ROOT, SHARED, report
from classifier.author import identify
from classifier.author.identification import MINOR_AND_SEX
from classifier.author.scoring import Author, as_author, score
from training.author_subject import is_kept_for_testing, posts_in


class CommunityLabel(msgspec.Struct):
    id: str
    author: Author | None = None
    about_someone_else: bool = False  # a patient or relative; its writer may state an age too


def authors():
    lines = (ROOT / "benchmarks" / "author_community_labels.jsonl").read_bytes()
    known = {label.id: label for label in msgspec.json.Decoder(CommunityLabel).decode_lines(lines)}
    everything = posts_in(SHARED / "reddit" / "other-communities.ndjson.zst")
    posts = [post for post in everything if is_kept_for_testing(post[0])]
    labels = [known.get(post_id, CommunityLabel(post_id)) for post_id, _, _ in posts]
    pairs = list(zip(labels, identify([post[1:] for post in posts]), strict=True))
    scores = score((label.author, with_age(as_author(found))) for label, found in pairs)
    report(
        f"{len(posts)} posts, title and body; targets 0.98 and 0.94",
        [["gender", "precision", "recall"], *([g, *rates(s)] for g, s in scores.items())],
    )
    others = [(x, with_age(as_author(found))) for x, found in pairs if x.about_someone_else]
    minors = [found for x, found in pairs if x.author and (x.author.age or 18) < 18]
    report(
        "Posts about someone else (target: at most 5% get an author), and minors",
        [
            ["posts", "count"],
            ["about someone else", len(others)],
            [
                "... given the age that the writer states",
                sum(bool(a) and a == x.author for x, a in others),
            ],
            ["... given any other author", sum(bool(a) and a != x.author for x, a in others)],
            ["by an author under 18", len(minors)],
            ["... that would be stored", sum(not found.drop_reason for found in minors)],
        ],
    )


def protective_filter():
    posts = [post[1:] for post in posts_in(SHARED / "reddit" / "submissions.ndjson.zst")]
    adults = [found for found in identify(posts) if with_age(as_author(found)) and not found.minor]
    dropped = sum(found.drop_reason == MINOR_AND_SEX for found in adults)
    report(
        "The filter on minors and sexual content, on the relationship posts; target 1% at most",
        [
            ["otherwise stored", "dropped", "share"],
            [len(adults), dropped, f"{dropped / len(adults):.2%}"],
        ],
    )


if __name__ == "__main__":
    authors()
    protective_filter()
