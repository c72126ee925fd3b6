"""Replaces what identifies people in a post, and leaves it readable and taggable."""

import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from classifier.names.contacts import blank, find_contacts
from classifier.names.detector import shipped_detector
from classifier.names.mention import Kind, Mention
from harvester.anonymiser.surrogates import Surrogates

# A shorter username, such as "art", is found by chance inside other words.
MIN_KNOWN_INSIDE_WORDS = 6


class Passage(msgspec.Struct, frozen=True):
    """Texts that name the same people, such as a post's title and body."""

    texts: Sequence[str]
    seed: bytes  # chooses the surrogates; give each post its own
    known: Sequence[str] = ()  # always removed, as handles: the author's username


class Replacement(msgspec.Struct, frozen=True):
    start: int
    end: int
    kind: Kind


class Anonymised(msgspec.Struct, frozen=True):
    text: str
    spans: list[Replacement]  # what was replaced, in order, as offsets into the input


def anonymise(posts: Sequence[Passage]) -> list[list[Anonymised]]:
    """One result for each text of each post. Batches are quicker, and change no result."""
    contacts = [
        [_joined([*find_contacts(text), *_find_known(text, post.known)]) for text in post.texts]
        for post in posts
    ]
    prose = [
        list(map(blank, post.texts, found)) for post, found in zip(posts, contacts, strict=True)
    ]
    return list(map(_anonymise_post, posts, contacts, shipped_detector().find(prose)))


def _anonymise_post(
    post: Passage, contacts: list[list[Mention]], names: list[list[Mention]]
) -> list[Anonymised]:
    mentions = [sorted(some + others) for some, others in zip(contacts, names, strict=True)]
    if not any(mentions):
        return [Anonymised(text, []) for text in post.texts]
    originals = [
        text[name.start : name.end]
        for text, found in zip(post.texts, names, strict=True)
        for name in found
    ]
    surrogates = Surrogates(post.seed, [*post.texts, *post.known], originals)
    return [
        _replace(text, found, surrogates) for text, found in zip(post.texts, mentions, strict=True)
    ]


def _find_known(text: str, known: Iterable[str]) -> Iterator[Mention]:
    for name in known:
        if name and name.lower() in text.replace("\\", "").lower():
            pattern = "".join(rf"\\?{re.escape(character)}" for character in name)
            if len(name) < MIN_KNOWN_INSIDE_WORDS:
                pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
            for match in re.finditer(pattern, text, re.IGNORECASE):
                yield Mention(*match.span(), "handle")


def _joined(mentions: list[Mention]) -> list[Mention]:
    """Joins mentions that overlap, so that no part of either survives."""
    joined: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if joined and mention.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, mention.end))
        else:
            joined.append(mention)
    return joined


def _replace(text: str, mentions: list[Mention], surrogates: Surrogates) -> Anonymised:
    pieces: list[str] = []
    position = 0
    for mention in mentions:
        original = text[mention.start : mention.end]
        pieces += text[position : mention.start], surrogates.replace(original, mention)
        position = mention.end
    spans = [Replacement(mention.start, mention.end, mention.kind) for mention in mentions]
    return Anonymised("".join(pieces) + text[position:], spans)
