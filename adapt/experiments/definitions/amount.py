"""Score against the amount of adaptation gold (Morini 2019, Tables 8-10 and Figures 1-3)."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from adapt.experiments.corpora import Corpus
from adapt.experiments.inference import Compared, gain, level, levels, question
from adapt.experiments.results import Chart, Section, Series, Table
from adapt.experiments.study import Study, Trial
from adapt.text.documents import count_sentences


def run(study: Study) -> Iterator[Section]:
    for source, target in study.pairs():
        yield _section(study, source, target)


def _section(study: Study, source: Corpus, target: Corpus) -> Section:
    sizes = study.sizes(count_sentences(target.train), f"{target.name} can spare")
    training, tests = study.training(source), {"test": study.test(target)}
    draws = {size: study.draws(target.train, size) for size in sizes}
    methods, steps = study.methods, [0, *sizes]
    trials = {(method, 0): Trial(method.kind, training, tests) for method in methods} | {
        (method, size): Trial(method.kind, training, tests, method.strategy, draws[size])
        for method in methods
        for size in sizes
    }
    runs = {key: scored["test"] for key, scored in study.run(trials).items()}

    title = f"The {study.metric} after adapting on so many sentences"
    panels: dict[str, Series] = {kind: {} for kind in study.kinds}
    for method in methods:
        panels[method.kind][method.strategy] = {size: level(runs[method, size]) for size in steps}
    rows = [levels(m._asdict(), {f"{size:,}": runs[m, size] for size in steps}) for m in methods]
    helps = (
        ({**m._asdict(), "sentences": size}, gain(runs[m, size], runs[m, 0]))
        for m in methods
        for size in sizes
    )
    more = (
        ({**m._asdict(), "from": less, "to": size}, gain(runs[m, size], runs[m, less]))
        for m in methods
        for less, size in pairwise(sizes)
    )
    rivals: Compared = (
        (
            {"kind": a.kind, "strategies": f"{a.strategy} − {b.strategy}", "sentences": size},
            gain(runs[a, size], runs[b, size]),
        )
        for a, b in combinations(sorted(methods), 2)
        if a.kind == b.kind
        for size in sizes
    )
    return Section(
        study.task,
        f"{source.name} to {target.name}",
        [
            Table("scores", title, rows),
            question("adapting", "Does adapting beat no adaptation?", helps),
            question("steps", "Does each step beat the one before it?", more),
            question("strategies", "Does the first strategy beat the second?", rivals),
        ],
        [Chart("scores", title, f"{study.metric}, %", panels, "sentences of adaptation gold")],
    )
