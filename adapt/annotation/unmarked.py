"""Knows the output of `harvest tag` when it bears no `# annotation = predicted` comment."""

from pathlib import Path
from typing import cast

from adapt.corpora.conllu import FORM, UPOS, XPOS, Block, conllu_blocks
from adapt.models import load_model
from adapt.models.base import Tagger
from harvester.errors import InputError

# People differ from the tagger on about one word in twenty. Fewer words could agree by chance.
FEWEST_WORDS = 100
_LEFT_BLANK = (2, 5, 6, 7, 8)  # lemma, features, head, relation and dependencies


def refuse_unmarked_predictions(text: str, path: Path) -> None:
    """Only a file that is laid out as ours and has the base tagger's tag on every word."""
    if not text.startswith(("# sent_id", "# newdoc")) or "# annotation" in text:
        return
    blocks: list[Block] = []
    for number, block in enumerate(conllu_blocks(text.split("\n"), str(path)), 1):
        if not _is_as_we_write(block, number):
            return
        blocks.append(block)
    words = [[row[FORM] for row in block.words] for block in blocks]
    tags = [[row[XPOS] for row in block.words] for block in blocks]
    if sum(map(len, words)) < FEWEST_WORDS:
        return
    if [*map(list, cast(Tagger, load_model("base-tagger")).tag(words))] == tags:
        raise InputError(
            f"{path} is predicted: it is just what `harvest tag` writes, with no tag corrected; "
            "check it first, and if every tag is right, add --all-checked"
        )


def _is_as_we_write(block: Block, number: int) -> bool:
    return block.metadata.get("sent_id", "").rpartition("-")[2] == str(number) and all(
        row[UPOS] != "_" and all(row[column] == "_" for column in _LEFT_BLANK) for row in block.rows
    )
