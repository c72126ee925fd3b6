"""Pooled, opposite-group and own-group gold at equal size (Morini 2019, Tables 14-17)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, product

import numpy as np

from adapt.experiments.corpora import Corpus
from adapt.experiments.inference import gain, levels, question
from adapt.experiments.results import Chart, Labels, Row, Section, Series, Table
from adapt.experiments.study import Runs, Study, Trial
from adapt.retrain.results import EVERYONE, NONE, OPPOSITE, OWN, POOLED
from adapt.scoring import Score
from adapt.scoring.evaluation import memberships
from adapt.text.documents import Document, count_sentences

Pool = tuple[str, ...]  # the groups whose gold is drawn from; none for everyone's

_QUESTIONS = {
    "adapting": ("Does pooled gold beat no adaptation?", POOLED, NONE),
    "own-pooled": ("Does a group's own gold beat pooled gold?", OWN, POOLED),
    "own-opposite": ("Does a group's own gold beat the opposite group's?", OWN, OPPOSITE),
}


def run(study: Study) -> Iterator[Section]:
    for source, target in study.pairs():
        if opposites := _opposites(target):
            yield _section(study, source, target, opposites)
        else:
            study.notes.append(
                f"{target.name} has no two groups with gold to adapt on and to test on; give "
                "its authors' gender or birth year with --authors"
            )


def _opposites(target: Corpus) -> dict[str, Pool]:
    """Each group that can be compared, and the groups that it is compared with."""
    groups = target.groups
    parts = [memberships(part, groups) for part in (target.train, target.test)]
    names = [name for name in groups.names("gender", "age") if all(any(p[name]) for p in parts)]
    found = {name: tuple(g for g in groups.opposites(name) if g in names) for name in names}
    return {name: pool for name, pool in found.items() if pool}


def _section(study: Study, source: Corpus, target: Corpus, opposites: dict[str, Pool]) -> Section:
    gold = {(): target.train} | {
        pool: _written_by(target, pool)
        for pool in (*((n,) for n in opposites), *opposites.values())
    }
    sizes = study.sizes(
        min(map(count_sentences, gold.values())), f"every group of {target.name} can spare"
    )
    draws = {(size, pool): study.draws(gold[pool], size) for size in sizes for pool in gold}
    training, tests = study.training(source), {EVERYONE: study.test(target)}
    trials: dict[object, Trial] = {kind: Trial(kind, training, tests) for kind in study.kinds}
    for m, (size, pool) in product(study.methods, draws):
        trials[m, size, pool] = Trial(m.kind, training, tests, m.strategy, draws[size, pool])
    runs = {key: scored[EVERYONE] for key, scored in study.run(trials).items()}

    flags, rarest = memberships(target.test, target.groups), _rarest(source, target, opposites)
    rows, for_all, panels = list[Row](), [], dict[str, Series]()
    answers: dict[str, list] = {name: [] for name in _QUESTIONS}
    for m, size in product(study.methods, sizes):
        labels: Labels = {**m._asdict(), "sentences": size}
        controls = {
            name: {
                NONE: runs[m.kind].where(flags[name]),
                POOLED: runs[m, size, ()].where(flags[name]),
                OPPOSITE: runs[m, size, pool].where(flags[name]),
                OWN: runs[m, size, (name,)].where(flags[name]),
            }
            for name, pool in opposites.items()
        }
        rows += (levels({**labels, "test": name}, each) for name, each in controls.items())
        panels[f"{m}\n{size:,} sentences"] = {
            control: {name: gain(c[control], c[POOLED]).figure for name, c in controls.items()}
            for control in (OPPOSITE, OWN)
        }
        everyone = {NONE: runs[m.kind], POOLED: runs[m, size, ()]}
        for topic, (_, new, old) in _QUESTIONS.items():
            tested = {EVERYONE: everyone} if old == NONE else controls | _by_axis(target, controls)
            answers[topic] += (
                ({**labels, "test": name}, gain(each[new], each[old]))
                for name, each in tested.items()
            )
        for name in opposites:
            giver = f"{name} (least represented)" if name in rarest else name
            found = gain(runs[m, size, (name,)], everyone[POOLED])
            for_all.append(({**labels, "gold of": giver}, found))

    title = "The gain from a group's own gold, and from its opposite's, over pooled gold"
    return Section(
        study.task,
        f"{source.name} to {target.name}",
        [
            Table("scores", f"Each group's {study.metric}, by whose gold was used", rows),
            *(question(topic, asked[0], answers[topic]) for topic, asked in _QUESTIONS.items()),
            question(
                "one-for-all", "Does one group's gold beat pooled gold for everyone?", for_all
            ),
        ],
        [Chart("gains", title, "gain over pooled, points", panels, "tested on", differences=True)],
    )


def _written_by(corpus: Corpus, pool: Pool) -> list[Document]:
    flags = memberships(corpus.train, corpus.groups)
    return list(compress(corpus.train, map(any, zip(*(flags[n] for n in pool), strict=True))))


def _by_axis(
    target: Corpus, controls: Mapping[str, Mapping[str, Runs]]
) -> dict[str, dict[str, Runs]]:
    """All of an axis's groups together, each author under the models for their own group."""
    joined = {}
    for axis in dict.fromkeys(map(target.groups.axis, controls)):
        parts = [each for name, each in controls.items() if target.groups.axis(name) == axis]
        joined[f"all, by {axis}"] = {c: _joined([part[c] for part in parts]) for c in parts[0]}
    return joined


def _joined(parts: Sequence[Runs]) -> Runs:
    scores = [
        Score([w for s in repeat for w in s.writers], np.vstack([s.counts for s in repeat]), [])
        for repeat in zip(*(part.scores for part in parts), strict=True)
    ]
    return parts[0]._replace(scores=scores)


def _rarest(source: Corpus, target: Corpus, opposites: Mapping[str, Pool]) -> list[str]:
    """On each axis, the group that wrote least of the source.

    Where that is unknown, it is the group with the most words that the source lacks.
    """
    known = set(_words(source.train))
    written = memberships(source.train, target.groups)

    def rarity(name: str) -> tuple[int, float]:
        words = _words(_written_by(target, (name,)))
        unknown = sum(word not in known for word in words) / len(words)
        return -count_sentences(compress(source.train, written[name])), unknown

    rarities = {name: rarity(name) for name in opposites}
    return [n for n, pool in opposites.items() if all(rarities[n] > rarities[g] for g in pool)]


def _words(documents: Sequence[Document]) -> list[str]:
    return [word for document in documents for word in document.text.split()]
