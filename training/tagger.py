"""Rebuilds the shipped tagger: `harvest train tagger`, with the treebank's credit in the model.

python -m training.tagger EWT_TRAIN.conllu.gz
"""

from pathlib import Path

import typer

from adapt.corpora import read_corpus
from adapt.models import SHIPPED, model_class
from adapt.strategies import train_model

CREDIT = (
    "UD English Web Treebank 2.16, training part (Silveira, Dozat, de Marneffe, Bowman, Connor, "
    "Bauer, Manning, Schneider and others; CC BY-SA 4.0)"
)


def main(treebank: Path, out: Path = SHIPPED["base-tagger"]) -> None:
    model = train_model("none", model_class("tagger"), source=read_corpus(treebank))
    model.lineage["credit"] = CREDIT
    model.save(out)


if __name__ == "__main__":
    typer.run(main)
