"""Anonymised public posts with the sentences of `base-splitter`, mended where it errs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from adapt.models import load_model
from adapt.text.documents import Document, Sentence
from harvester.anonymiser import Passage, anonymise
from harvester.common.records import read_records
from harvester.intake.cleaning import clean_body
from training.splitter import trusted_part

_BATCH = 500
_MARKDOWN = 4  # one post in so many is left uncleaned, since the splitter meets those too
_ASIDE = re.compile(r'(?<!\w)(?:"\w[^"\n]{0,400}"|“[^“”\n]{0,400}”)|\([^()\n]{0,400}\)')


class _Submission(msgspec.Struct):
    selftext: str = ""
    author: str | None = None


def labelled_posts(dumps: Sequence[Path]) -> list[Document]:
    authors = {
        post.selftext: post.author or ""
        for dump in dumps
        for post in read_records(dump, _Submission)
        if len(post.selftext) > 100
    }
    passages = [
        Passage([clean_body(body) if n % _MARKDOWN else body], b"%d" % n, [author])
        for n, (body, author) in enumerate(authors.items())
    ]
    texts = [
        result.text
        for first in range(0, len(passages), _BATCH)
        for [result] in anonymise(passages[first : first + _BATCH])
    ]
    posts = [Document(str(n), text) for n, text in enumerate(texts)]
    return [trusted_part(_asides_whole(p)) for p in load_model("base-splitter").annotate(posts)]


def _asides_whole(post: Document) -> Document:
    """Undoes the cuts inside a quotation or a bracket after which its sentence goes on."""
    ends = {sentence.end for sentence in post.sentences}
    held = [m.span() for m in _ASIDE.finditer(post.text) if ends.isdisjoint(_just_after(m))]
    sentences: list[Sentence] = []
    for sentence in post.sentences:
        if sentences and any(start < sentence.start < end for start, end in held):
            sentence = Sentence(sentences.pop().start, sentence.end)
        sentences.append(sentence)
    return replace(post, sentences=tuple(sentences))


def _just_after(match: re.Match[str]) -> Iterator[int]:
    return iter(range(match.end(), match.end() + 4))
