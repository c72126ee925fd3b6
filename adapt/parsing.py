"""Files of any size to trees, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

from adapt.corpora.conllu import FORM
from adapt.models.base import Parser, Splitter
from adapt.passages import open_input
from adapt.tokenizer import words


def parse_file(path: Path, parser: Parser, splitter: Splitter) -> Iterator[list[str]]:
    with open_input(path) as source:
        if source.format == "conllu":
            for blocks in source.blocks():
                yield parser.parse([[row[FORM] for row in block.words] for block in blocks])
        else:
            for passages in source.passages(splitter.split):
                yield parser.parse([words(t) for each in passages for t in each.sentence_texts()])
