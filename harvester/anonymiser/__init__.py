"""Replaces what identifies people in a post, and leaves it readable and taggable."""

import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from classifier.names.contacts import find_contacts
from classifier.names.detector import find_names
from classifier.names.mention import Kind, Mention
from harvester.anonymiser.surrogates import Surrogates

# A shorter username, such as "art", is found by chance inside other words.
MIN_KNOWN_INSIDE_WORDS = 6


class Passage(msgspec.Struct, frozen=True):
    """Texts that name the same people, such as a post's title and body."""

    texts: Sequence[str]
    seed: bytes  # chooses the surrogates; give each post its own
    known: Sequence[str] = ()  # always removed, as handles: the author's username


class Span(msgspec.Struct, frozen=True):
    start: int
    end: int
    kind: Kind


class Anonymised(msgspec.Struct, frozen=True):
    text: str
    spans: list[Span]  # what was replaced, in order, as offsets into the input


def anonymise(posts: Sequence[Passage]) -> list[list[Anonymised]]:
    """One result for each text of each post. Batches are quicker, and change no result."""
    names = find_names([post.texts for post in posts])
    return [_anonymise_post(post, found) for post, found in zip(posts, names, strict=True)]


def _anonymise_post(post: Passage, names: list[list[Mention]]) -> list[Anonymised]:
    mentions = [
        _disjoint([*find_contacts(text), *_find_known(text, post.known)], found)
        for text, found in zip(post.texts, names, strict=True)
    ]
    if not any(mentions):
        return [Anonymised(text, []) for text in post.texts]
    surrogates = Surrogates(post.seed, [*post.texts, *post.known])
    return [
        _replace(text, found, surrogates) for text, found in zip(post.texts, mentions, strict=True)
    ]


def _find_known(text: str, known: Iterable[str]) -> Iterator[Mention]:
    for name in known:
        if name and name.casefold() in text.replace("\\", "").casefold():
            pattern = r"\\?".join(map(re.escape, name))
            if len(name) < MIN_KNOWN_INSIDE_WORDS:
                pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
            for match in re.finditer(pattern, text, re.IGNORECASE):
                yield Mention(*match.span(), "handle")


def _disjoint(contacts: list[Mention], names: list[Mention]) -> list[Mention]:
    """Joins mentions that overlap, so that no part of either survives. A contact's kind wins."""
    if not contacts:
        return names
    joined: list[Mention] = []
    for mention in sorted(contacts + names, key=lambda m: (m.start, -m.end)):
        if joined and mention.start < joined[-1].end:
            last = joined[-1]
            kind = mention.kind if last.kind in ("person", "place", "organisation") else last.kind
            joined[-1] = Mention(last.start, max(last.end, mention.end), kind)
        else:
            joined.append(mention)
    return joined


def _replace(text: str, mentions: list[Mention], surrogates: Surrogates) -> Anonymised:
    pieces, position = [], 0
    for mention in mentions:
        original = text[mention.start : mention.end]
        pieces += text[position : mention.start], surrogates.replace(original, mention)
        position = mention.end
    spans = [Span(mention.start, mention.end, mention.kind) for mention in mentions]
    return Anonymised("".join(pieces) + text[position:], spans)
