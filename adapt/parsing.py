"""Files of any size to trees, a batch at a time."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from adapt.corpora.conllu import FORM, conllu_blocks
from adapt.models.base import Parser, Splitter
from adapt.passages import read_passages
from adapt.tokenizer import words
from harvester import files
from harvester.errors import InputError

CONLLU_BATCH = 2000  # sentences


def parse_text(path: Path, parser: Parser, splitter: Splitter) -> Iterator[list[str]]:
    for batch in read_passages(path, splitter.split):
        yield parser.parse([words(text) for passage in batch for text in passage.sentence_texts()])


def parse_conllu(path: Path, parser: Parser) -> Iterator[list[str]]:
    name, empty = files.display_name(path), True
    with files.open_text(path) as text:
        blocks = conllu_blocks((line for _, line in files.numbered_lines(text, name)), name)
        while batch := list(islice(blocks, CONLLU_BATCH)):
            empty = False
            yield parser.parse([[row[FORM] for row in block.words] for block in batch])
    if empty:
        raise InputError(f"{name} has no sentences; give CoNLL-U with a row for each word")
