"""Trains the small network on gold, and on a teacher's softened scores (Hinton et al. 2015)."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from adapt.models.base import Words
from adapt.models.neural.muon import Muon
from adapt.models.neural.network import choose_device, has_bfloat16
from adapt.models.neural.student import DROPOUT, Student
from adapt.models.neural.tagger import DEFAULT_EMBEDDINGS, pretrained
from adapt.models.small.calibration import fit_temperature
from adapt.models.small.network import SmallNetwork, equal_lengths
from adapt.models.small.reading import Reader, plain_apostrophes
from adapt.text.documents import Sentence
from adapt.text.typed import TypedSentences
from harvester.common.console import log, progress

# Every length of sentence needs its own kernels, more than the usual thousand in all.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
os.environ.setdefault("LRU_CACHE_CAPACITY", "16384")

DEFAULT_EPOCHS = 12
GROUPS_A_STEP = 3  # each holds sentences of one length; several lengths make a steadier step
GROUPS_AN_EPOCH, SMALLEST_GROUP = 1500, 1024  # the second in tokens
SOFTENING = 2.0
GOLD_TURNS = 2  # in each epoch, where there are posts too
CARELESS = 0.08  # the share of sentences shown in lower case and without apostrophes
WARM_UP = 0.02  # of the whole run; after it, the rates fall in a line to zero
MATRIX_RATE, TABLE_RATE, OTHER_RATE = 0.0022, 0.006, 0.002
NO_GOLD = -100


class Lessons(NamedTuple):
    tags: Sequence[str]
    gold: Sequence[Sentence]
    posts: Sequence[Words] = ()
    taught: NDArray | None = None  # a teacher's log chances, for the gold's words and the posts'


def train_network(
    lessons: Lessons,
    held_out: Sequence[Sentence],
    *,
    embeddings: str | None = None,
    epochs: int | None = None,
    device: str | None = None,
    seed: int = 0,
) -> SmallNetwork:
    """`held_out` is scored after each epoch, and calibrates the probabilities at the end."""
    reader, vectors = _pieces(embeddings or DEFAULT_EMBEDDINGS)
    torch.manual_seed(seed)
    student = Student(vectors, len(lessons.tags)).to(choose_device(device))
    school = _School(student, reader, lessons, held_out, seed)
    school.fit(epochs or DEFAULT_EPOCHS)
    return school.graduate()


def _pieces(embeddings: str) -> tuple[Reader, Tensor]:
    """An encoder's vocabulary, with its standardised input vectors after a row for no piece."""
    encoder, pieces = pretrained(embeddings)
    table = encoder.get_input_embeddings().weight.detach()
    # Decoded after another piece, so that one which opens a word shows its space.
    pairs = [[pieces.opening, number] for number in range(len(table))]
    opening = pieces.tokenizer.decode([pieces.opening], skip_special_tokens=False)
    decoded = pieces.tokenizer.decode_batch(pairs, skip_special_tokens=False)
    texts = [text.removeprefix(opening) for text in decoded]
    kept = [n for n, text in enumerate(texts) if text.strip() and "\ufffd" not in text]
    table = (table[kept] - table.mean(0)) / table.std(0).clamp(min=1e-6)
    hashes = np.array([crc32(texts[n].encode()) for n in kept], np.uint32)
    return Reader(hashes), functional.pad(table, (0, 0, 1, 0))


class _School:
    def __init__(
        self,
        student: Student,
        reader: Reader,
        lessons: Lessons,
        held_out: Sequence[Sentence],
        seed: int,
    ) -> None:
        self.student, self.reader, self.lessons = student, reader, lessons
        self.random, self.device = np.random.default_rng(seed), next(student.parameters()).device
        self.taught = None if lessons.taught is None else self._tensor(lessons.taught)
        held_out = [s for s in held_out if set(s.tags) <= set(lessons.tags)]
        sentences = [*(s.words for s in lessons.gold), *lessons.posts]
        batch = TypedSentences.of([*sentences, *(s.words for s in held_out)])
        careless = [plain_apostrophes(w).lower().replace("'", "") or w for w in batch.types]
        read = reader.read([*batch.types, *careless])
        self.types = {name: self._tensor(rows) for name, rows in read.items()}
        self.tokens, self.first_careless = batch.tokens.astype(np.int64), len(batch.types)

        spans = np.column_stack([batch.bounds[:-1], np.diff(batch.bounds)])
        again = [spans[: len(lessons.gold)]] * (GOLD_TURNS - 1 if lessons.posts else 0)
        self.spans = np.concatenate([spans[: len(sentences)], *again])
        self.group = max(int(self.spans[:, 1].sum()) // GROUPS_AN_EPOCH, SMALLEST_GROUP)
        self.held_out = list(equal_lengths(spans[len(sentences) :], self.group))
        number = {tag: n for n, tag in enumerate(lessons.tags)}
        self.gold = np.full(len(self.tokens), NO_GOLD)
        for start, part in ((0, lessons.gold), (batch.bounds[len(sentences)], held_out)):
            tags = [number[tag] for sentence in part for tag in sentence.tags]
            self.gold[start : start + len(tags)] = tags

    def fit(self, epochs: int) -> None:
        optimisers, dense = _optimisers(self.student)
        for epoch in range(epochs):
            groups, total = self._groups(), 0.0
            self.student.train()
            with progress(f"Epoch {epoch + 1} of {epochs}", len(groups)) as advance:
                for first in range(0, len(groups), GROUPS_A_STEP):
                    elapsed = (epoch + (first + 0.5) / len(groups)) / epochs
                    share = min(elapsed / WARM_UP, (1 - elapsed) / (1 - WARM_UP))
                    loss = self._loss(groups[first : first + GROUPS_A_STEP])
                    (loss / (self.group * GROUPS_A_STEP)).backward()
                    nn.utils.clip_grad_norm_(dense, 1.0)
                    for optimiser in optimisers:
                        optimiser.param_groups[0]["lr"] = share * optimiser.defaults["lr"]
                        optimiser.step()
                        optimiser.zero_grad()
                    total += loss.detach()
                    advance(GROUPS_A_STEP)
            report = f"epoch {epoch + 1} of {epochs}: loss {total / self.spans[:, 1].sum():.4f}"
            if self.held_out:
                scores, gold = self._examine()
                report += f", held-out accuracy {np.mean(scores.argmax(1) == gold):.2%}"
            log(report)

    @torch.no_grad()
    def graduate(self) -> SmallNetwork:
        if self.held_out:
            temperature = fit_temperature(*self._examine())
            for weights in self.student.context[-1].parameters():
                weights /= temperature
        samples = [torch.from_numpy(self.tokens[group]) for group in self._groups()[:50]]
        types = {name: rows.cpu() for name, rows in self.types.items()}
        words, context = self.student.cpu().export(types, samples)
        return SmallNetwork(self.reader, words, context, len(self.lessons.tags))

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _groups(self) -> list[NDArray]:
        groups = list(equal_lengths(self.random.permutation(self.spans), self.group))
        return [groups[n] for n in self.random.permutation(len(groups))]

    def _scores(self, groups: Sequence[NDArray]) -> Tensor:
        """A row for each token of each flattened group."""
        student = self.student
        chance = CARELESS if student.training else 0
        shown = [
            self.tokens[group] + self.first_careless * (self.random.random(group.shape[1]) < chance)
            for group in groups
        ]
        distinct, places = self._tensor(_flat(shown)).unique(return_inverse=True)
        # A GPU spends its time on starting these small products, and would only add conversions.
        halved = self.device.type == "cpu" and has_bfloat16(self.device)
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            types = student.words(**{name: rows[distinct] for name, rows in self.types.items()})
            tokens = functional.embedding(places, types)
            tokens = functional.dropout(tokens, DROPOUT, student.training)
            parts = zip(tokens.split([group.size for group in groups]), groups, strict=True)
            scores = [student.context(part.view(*group.shape, -1)) for part, group in parts]
        return torch.cat([each.flatten(0, 1) for each in scores]).float()

    def _loss(self, groups: Sequence[NDArray]) -> Tensor:
        scores, places = self._scores(groups), _flat(groups)
        gold = self._tensor(self.gold[places])
        loss = functional.cross_entropy(scores, gold, ignore_index=NO_GOLD, reduction="sum")
        if self.taught is None:
            return loss
        taught = (self.taught[self._tensor(places)].float() / SOFTENING).softmax(1)
        soft = functional.cross_entropy(scores / SOFTENING, taught, reduction="sum")
        return loss + SOFTENING * soft

    @torch.no_grad()
    def _examine(self) -> tuple[NDArray, NDArray]:
        self.student.eval()
        return self._scores(self.held_out).numpy(force=True), self.gold[_flat(self.held_out)]


def _optimisers(student: Student) -> tuple[list[torch.optim.Optimizer], list[Tensor]]:
    tables = [m.weight for m in student.modules() if isinstance(m, nn.Embedding)]
    dense = [w for w in student.parameters() if not any(w is table for table in tables)]
    last = student.context[-1].weight
    matrices = [w for w in dense if w.ndim == 2 and w is not last]
    others = [w for w in dense if w.ndim != 2 or w is last]
    return [
        Muon(matrices, MATRIX_RATE, decay=0.15, momentum=0.9),
        torch.optim.SparseAdam(tables, TABLE_RATE),
        torch.optim.AdamW(others, OTHER_RATE, betas=(0.9, 0.98), fused=True),
    ], dense


def _flat(groups: Sequence[NDArray]) -> NDArray:
    return np.concatenate([group.ravel() for group in groups])
