"""The network's vocabulary and first vectors, both from a public language model.

No word is taken from the posts, so the vocabulary can tell nothing about them.
"""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open

MODEL = "distilbert/distilbert-base-uncased"
DIMENSIONS = 192
WORDS = 19_000
# The model cuts these in pieces, and a splitter reads them without their apostrophes.
_JOINED = """
    i'm i've i'd he's she's we've we're they're they've they'll they'd you're you've you'll you'd
    he'd she'd that's there's here's what's who's let's it'll it'd don't doesn't didn't isn't wasn't
    aren't weren't haven't hasn't hadn't can't won't couldn't wouldn't shouldn't ain't would've
    should've could've idk lol tldr tl;dr aita wibta bf gf btw tbh imo bc cuz ppl rn tho reddit
    throwaway texted texting texts anyways fiancee asshole 0 00 000 0000 00m 00f m00 f00 0th 00/00
"""


def pretrained_vectors() -> dict[str, NDArray]:
    """The model's commonest whole words with their input vectors, cut by PCA and whitened."""
    pieces = Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8").splitlines()
    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy") as weights:
        table = weights.get_tensor("distilbert.embeddings.word_embeddings.weight")
    numbers = [n for n, piece in enumerate(pieces) if piece.isascii() and piece.isalpha()][:WORDS]
    vectors = table[numbers] / np.linalg.norm(table[numbers], axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    vectors = vectors @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    found = dict(zip((pieces[n] for n in numbers), vectors / vectors.std(), strict=True))
    for word in _JOINED.split():
        found.setdefault(word.replace("'", ""), found.get(word.split("'")[0], 0 * vectors[0]))
    return found
