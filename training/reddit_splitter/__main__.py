from pathlib import Path

import torch
import typer

from adapt.corpora import read_corpus
from adapt.models import SHIPPED
from adapt.models.linear import Linear
from adapt.models.splitters.hybrid import HybridSplitter
from adapt.models.splitters.teaching import ROUNDS, teach
from adapt.text.documents import provenance
from training.reddit_splitter.posts import labelled_posts
from training.reddit_splitter.vectors import pretrained_vectors

HELD_OUT = 80  # one post in so many is left for development
CREDIT = (
    "UD English Web Treebank 2.16, training part (Silveira, Dozat, de Marneffe, Bowman, Connor, "
    "Bauer, Manning, Schneider and others; CC BY-SA 4.0); word vectors from DistilBERT (Sanh, "
    "Debut, Chaumond and Wolf; Apache 2.0); and anonymised, model-labelled public Reddit posts"
)


def main(
    treebank: Path,
    dumps: list[Path],
    out: Path = SHIPPED["reddit-splitter"],
    rounds: int = ROUNDS,
    seed: int = 0,
) -> None:
    torch.set_num_threads(1)  # so small a network gains little from more
    gold = read_corpus(treebank)
    posts = [post for n, post in enumerate(labelled_posts(dumps)) if n % HELD_OUT]
    parts = teach(gold, posts, pretrained_vectors(), rounds=rounds, seed=seed)
    model = HybridSplitter(HybridSplitter.default_features, Linear(2), *parts)
    data = provenance(source=gold, unlabelled=posts)
    model.lineage = {"strategy": "self-train", "seed": seed, "data": data, "credit": CREDIT}
    model.save(out)


typer.run(main)
