"""The splitter's network in torch, and its training. Only training imports this module."""

import copy
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from adapt.models.graph import Graph
from adapt.models.neural.export import export_graph
from adapt.models.neural.muon import Muon
from adapt.models.splitters.windows import INPUTS, TRAIT_ROWS, UNKNOWN_WORD
from harvester.common.console import log

WIDTH, HIDDEN, LAYERS = 64, 80, 2
BATCH = 3072  # pieces
RATE = 6e-3
WARMING, COOLING = 0.01, 0.75  # the shares of the run over which the rate rises, and falls
DROPOUT, WORD_DROPOUT = 0.1, 0.04
UNJUDGED = -1


class Lesson(NamedTuple):
    """Windows of one size, and for each piece 1 if a sentence ends there, 0, or `UNJUDGED`."""

    rows: NDArray
    ends: NDArray


class BoundaryReader(nn.Module):
    """From a vector a piece to the log-odds that a sentence ends after each."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, HIDDEN, LAYERS, batch_first=True, bidirectional=True)
        self.before, self.after = nn.Linear(2 * HIDDEN, 32), nn.Linear(2 * HIDDEN, 32, bias=False)
        self.out = nn.Linear(32, 1)

    def forward(self, vectors: Tensor) -> Tensor:
        states, _ = self.lstm(vectors)
        following = functional.pad(self.after(states)[:, 1:], (0, 0, 0, 1))
        return self.out(torch.relu(self.before(states) + following))[..., 0]


class _Learner(nn.Module):
    """A word's vector is a projection of its pretrained one, plus its own if it is common."""

    def __init__(self, pretrained: NDArray, common: NDArray) -> None:
        super().__init__()
        self.pretrained = functional.pad(torch.from_numpy(pretrained), (0, 0, TRAIT_ROWS, 0))
        # A word with no vector of its own shares the row of unknown words.
        own = np.where(common, TRAIT_ROWS + common.cumsum() - 1, UNKNOWN_WORD)
        self.own = torch.from_numpy(np.concatenate([np.arange(TRAIT_ROWS), own]))
        self.table = nn.EmbeddingBag(TRAIT_ROWS + int(common.sum()), WIDTH, mode="sum")
        nn.init.normal_(self.table.weight, std=0.1)
        self.projection = nn.Linear(pretrained.shape[1], WIDTH, bias=False)
        self.reader = BoundaryReader()

    def vectors(self, rows: Tensor) -> Tensor:
        return self.table(self.own[rows]) + self.projection(self.pretrained[rows[:, 0]])

    def forward(self, rows: Tensor) -> Tensor:
        vectors = self.vectors(rows.flatten(0, 1)).unflatten(0, rows.shape[:2])
        # One mask for a whole window, which is cheaper than one a piece and does as well.
        kept = functional.dropout(torch.ones(len(rows), 1, WIDTH), DROPOUT)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            return self.reader(vectors * kept).float()


class _Finished(nn.Module):
    """With one table of vectors, rounded to bytes."""

    def __init__(self, learner: _Learner) -> None:
        super().__init__()
        with torch.no_grad():
            table = learner.vectors(torch.arange(len(learner.own))[:, None])
        self.traits = nn.Parameter(table[:TRAIT_ROWS].half(), requires_grad=False)
        scales = table.abs().amax(1, keepdim=True).clamp(min=1e-6) / 126
        scales = scales.bfloat16().float()
        self.register_buffer("scales", scales)
        self.register_buffer("words", (table / scales).round().to(torch.int8))
        # Half of each weight's bytes become 0, which the model's archive packs away.
        self.reader = copy.deepcopy(learner.reader).bfloat16().float()

    def forward(self, rows: Tensor) -> Tensor:
        words = self.words[rows[..., 0]].float() * self.scales[rows[..., 0]]
        return self.reader(words + self.traits.float()[rows[..., 1:]].sum(2))


def train_network(
    lessons: Callable[[], Iterable[Lesson]],
    rounds: int,
    pretrained: NDArray,
    common: NDArray,
    seed: int,
) -> Graph:
    """Each round asks for fresh lessons. `pretrained` and `common` have a row for each word."""
    torch.manual_seed(seed)
    random, learner = Random(seed), _Learner(pretrained, common)
    matrices = [w for w in learner.reader.parameters() if w.dim() == 2 and len(w) > 1]
    others = [w for w in learner.parameters() if not any(w is each for each in matrices)]
    optimisers = (
        Muon(matrices, RATE, decay=0.02, momentum=0.95),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
    )
    for turn in range(rounds):
        batches = list(_batches(lessons(), np.random.default_rng([seed, turn])))
        random.shuffle(batches)
        total = 0.0
        for step, (rows, ends) in enumerate(batches, 1):
            done = (turn + step / len(batches)) / rounds
            rows = rows.long()
            rows[..., 0][torch.rand(ends.shape) < WORD_DROPOUT] = UNKNOWN_WORD
            judged = ends != UNJUDGED
            loss = functional.binary_cross_entropy_with_logits(
                learner(rows)[judged], ends[judged].float(), reduction="sum"
            )
            learner.zero_grad()
            (loss / BATCH).backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 0.5)
            rate = RATE * min(done / WARMING, 1, (1 - done) / COOLING)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
            total += loss.item()
        log(f"round {turn + 1} of {rounds}: loss {total / len(batches) / BATCH:.4f} a piece")
    example = torch.zeros((2, 8, 2 + len(INPUTS)), dtype=torch.int32)
    return export_graph(_Finished(learner), {"rows": example}, {"rows": [0, 1]})


def _batches(
    lessons: Iterable[Lesson], random: np.random.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    by_size: dict[int, list[Lesson]] = {}
    for lesson in lessons:
        by_size.setdefault(lesson.ends.shape[1], []).append(lesson)
    for size, same in by_size.items():
        rows, ends = map(np.concatenate, zip(*same, strict=True))
        order = random.permutation(np.flatnonzero((ends != UNJUDGED).any(1)))
        for first in range(0, len(order), BATCH // size):
            chosen = order[first : first + BATCH // size]
            yield torch.from_numpy(rows[chosen]), torch.from_numpy(ends[chosen])
