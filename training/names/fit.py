"""Trains the network of `classifier.names.network` with PyTorch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from classifier.model_folder import Arrays
from classifier.names.detector import shipped_detector
from classifier.names.features import Candidates
from classifier.names.lexicon import Lexicon
from classifier.names.network import CLASSES, embedding_rows
from classifier.names.words import Words
from harvester.common.console import log
from training.names.corpora import UNKNOWN, Example, spans_of, text_of

WIDTH, HIDDEN = 64, 32
EXAMPLES_PER_BATCH = 256
FEATURE_DROPOUT = 0.12
LEARNING_RATE, WEIGHT_DECAY = 0.008, 0.08
IGNORED = -100


class Batch(NamedTuple):
    rows: torch.Tensor  # candidates by features
    group: torch.Tensor
    labels: torch.Tensor


def batches(examples: Iterable[Example], lexicon: Lexicon) -> Iterator[Batch]:
    remaining = iter(examples)
    while some := list(islice(remaining, EXAMPLES_PER_BATCH)):
        words = Words([[text] for text in map(text_of, some)], lexicon.alphabet)
        words.blank(shipped_detector().by_pattern(words))
        candidates = Candidates(words, lexicon)
        labels = np.zeros(len(words.folded), np.int64)
        for example, shift in zip(some, words.text_starts, strict=False):
            for start, end, label in spans_of(example):
                labels[shift + start : shift + end] = (
                    IGNORED if label == UNKNOWN else CLASSES.index(label)
                )
        rows = np.stack(list(embedding_rows(candidates.features())), axis=1).astype(np.int32)
        yield Batch(
            *map(torch.from_numpy, (rows, candidates.group, labels[words.start[candidates.at]]))
        )


class _Network(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.embeddings = nn.EmbeddingBag(rows, WIDTH, mode="sum")
        nn.init.normal_(self.embeddings.weight, std=0.02)
        self.layers = nn.ModuleDict(
            {
                "mention": nn.Linear(WIDTH, HIDDEN),
                "word": nn.Linear(WIDTH, HIDDEN),
                "output": nn.Linear(HIDDEN, len(CLASSES)),
            }
        )

    def forward(self, batch: Batch) -> torch.Tensor:
        kept = (torch.rand(batch.rows.shape) > FEATURE_DROPOUT) / (1 - FEATURE_DROPOUT)
        mention = self.embeddings(batch.rows, per_sample_weights=kept).relu()
        word = torch.zeros(int(batch.group[-1]) + 1, WIDTH).scatter_reduce(
            0, batch.group[:, None].expand(-1, WIDTH), mention, "amax"
        )
        hidden = self.layers["mention"](mention) + self.layers["word"](word)[batch.group]
        return self.layers["output"](hidden.relu())


def fit(data: Sequence[Batch], rows: int, epochs: int, seed: int) -> Arrays:
    torch.manual_seed(seed)
    network = _Network(rows)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=epochs * len(data), pct_start=0.1
    )
    for epoch in range(1, epochs + 1):
        total = 0.0
        for index in torch.randperm(len(data)):
            loss = nn.functional.cross_entropy(
                network(data[index]), data[index].labels, ignore_index=IGNORED
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        log(f"epoch {epoch}: loss {total / len(data):.4f}")
    return _arrays(network)


def _arrays(network: _Network) -> Arrays:
    """Embeddings become bytes; their scale moves into the layers that read them."""
    embeddings = network.embeddings.weight.detach().numpy()
    scale = np.abs(embeddings).max() / 127
    arrays = {"embeddings": np.round(embeddings / scale).astype(np.int8)}
    for name, layer in network.layers.items():
        arrays[f"{name}_weights"] = layer.weight.detach().numpy() * (
            1 if name == "output" else scale
        )
        arrays[f"{name}_bias"] = layer.bias.detach().numpy()
    return arrays
