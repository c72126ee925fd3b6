"""Files of any size to CoNLL-U or trees, a batch at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from adapt.corpora.conllu import FORM, UPOS, XPOS, Block
from adapt.models.base import Parser, Splitter, Tagger
from adapt.pipeline.passages import SplitPassage, open_input
from adapt.text import tokenizer
from adapt.text.upos import upos


class ConlluWriter:
    """Tags passages and lays them out, numbering sentences from one call to the next."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._sentences = 0

    def passages(self, passages: Sequence[SplitPassage]) -> str:
        """A passage with an id, or from a line of JSON, is a document of its own."""
        texts = [passage.sentence_texts() for passage in passages]
        chunks = [tokenizer.chunks(text) for text in chain.from_iterable(texts)]
        words = [list(chain.from_iterable(sentence)) for sentence in chunks]
        rows = map(_rows, chunks, words, self._tagger.tag(words))
        lines = []
        for passage, sentences in zip(passages, texts, strict=True):
            name = passage.line if passage.id in (None, "") else passage.id
            if name is not None and sentences:
                lines.append(f"# newdoc id = {' '.join(str(name).split())}\n")
            prefix = "" if passage.line or name is None else "_".join(str(name).split()) + "-"
            for text in sentences:
                self._sentences += 1
                lines += f"# sent_id = {prefix}{self._sentences}\n# text = {text}\n", next(rows)
        return "".join(lines)


def _rows(chunks: list[tuple[str, ...]], words: list[str], tags: list[str]) -> str:
    ends = ["_"] * len(words)
    at = 0
    for chunk in chunks:
        if len(chunk) > 1:
            ends[at : at + len(chunk) - 1] = ["SpaceAfter=No"] * (len(chunk) - 1)
        at += len(chunk)
    columns = enumerate(zip(words, upos(words, tags), tags, ends, strict=True), 1)
    return (
        "".join([f"{n}\t{w}\t_\t{u}\t{x}\t_\t_\t_\t_\t{end}\n" for n, (w, u, x, end) in columns])
        + "\n"
    )


def tag_file(path: Path, tagger: Tagger, splitter: Splitter) -> Iterator[str]:
    """CoNLL-U, a piece at a time."""
    with open_input(path) as source:
        if source.format == "conllu":
            yield from (_retagged(batch, tagger) for batch in source.blocks())
        else:
            yield from map(ConlluWriter(tagger).passages, source.passages(splitter.split))


def _retagged(blocks: list[Block], tagger: Tagger) -> str:
    """With new XPOS and UPOS columns, and all else as it was."""
    sentences = [block.words for block in blocks]
    forms = [[row[FORM] for row in rows] for rows in sentences]
    for rows, words, tags in zip(sentences, forms, tagger.tag(forms), strict=True):
        for row, universal, tag in zip(rows, upos(words, tags), tags, strict=True):
            row[UPOS], row[XPOS] = universal, tag
    return "".join("\n".join([*b.comments, *map("\t".join, b.rows), "\n"]) for b in blocks)


def parse_file(path: Path, parser: Parser, splitter: Splitter) -> Iterator[list[str]]:
    with open_input(path) as source:
        if source.format == "conllu":
            for blocks in source.blocks():
                yield parser.parse([[row[FORM] for row in block.words] for block in blocks])
        else:
            for passages in source.passages(splitter.split):
                yield parser.parse(
                    [tokenizer.words(t) for each in passages for t in each.sentence_texts()]
                )
