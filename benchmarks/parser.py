"""Our parser beside Stanford's PCFG, and what self-training gains.

    python -m benchmarks.parser                   ours alone
    python -m benchmarks.parser --stanford JAR    both; about four minutes
    python -m benchmarks.parser --self-training   the gain from a 1,000-tree seed

The jar is `stanford-corenlp-3.4.1.jar`. The trees, Stanford's settings and the independent scorer
are those of ../shared/peers/parser_peers.py. Both parsers are timed as whole commands, in CPU time.
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path

from nltk import Tree

from adapt.corpora import read_gold
from adapt.corpora.trees import tree_line
from adapt.documents import draw_sentences
from adapt.models.parser.pcfg import PcfgParser
from adapt.models.parser.trees import is_flat
from adapt.scoring import score
from adapt.scoring.brackets import bracket_counts
from adapt.scoring.evaluation import up_to_length
from adapt.scoring.statistics import paired_gain
from adapt.strategies import train_model
from benchmarks.measure import HARVEST, SHARED, report, run

sys.path.append(str(SHARED / "peers"))
import parser_peers as peers

CORPORA = SHARED / "corpora"
MAX_LENGTH = 40
SEED_TREES, UNLABELLED, TEST_TREES = 1000, 4000, 1500


def line(tree):
    return tree.pformat(margin=sys.maxsize) if tree else None


def ours(train, test):
    """The trees, and the runs that trained and parsed."""
    one_thread = {"env": os.environ | {"NUMBA_NUM_THREADS": "1"}}
    with tempfile.TemporaryDirectory() as folder:
        bank, model, words = (Path(folder, name) for name in ("train.mrg", "model", "test.conllu"))
        bank.write_text("\n".join(map(line, train)), "utf-8")
        fit = run([*HARVEST, "train", "parser", bank, "--out", model], **one_thread)
        for trees in (test[:1], test):  # the first run may have to compile the kernels
            rows = (row for tree in trees for row in enumerate(tree_line(line(tree)).words, 1))
            words.write_text("".join(f"{i}\t{w}" + "\t_" * 8 + "\n" for i, w in rows), "utf-8")
            parse = run([*HARVEST, "parse", words, "--model", model], **one_thread)
    return list(map(Tree.fromstring, parse.stdout.splitlines())), fit, parse


def judged(test, predicted):
    """F1, flat trees, and the sentences on which our scorer and the independent one differ."""
    matched = total = differ = flat = 0
    for gold, tree in zip(test, predicted, strict=True):
        wanted, given = peers.brackets(gold, gold), peers.brackets(tree, gold)
        counts = (wanted & given).total(), wanted.total(), given.total()
        matched, total = matched + counts[0], total + counts[1] + counts[2]
        differ += bool(tree) and bracket_counts(line(gold), line(tree)) != counts
        flat += not tree or is_flat(line(tree))
    return 200 * matched / total, flat, differ


def against_stanford(jar):
    header = ["parser", "F1", "flat", "scorers differ", "training s", "sentences a second"]
    for name, bank in (("Switchboard", peers.swda), ("GUM", peers.gum)):
        train, test = bank(CORPORA)
        test = [tree for tree in test if len(tree.leaves()) <= MAX_LENGTH]
        trees, fit, parse = ours(train, test)
        rows = [["ours", *judged(test, trees), fit.cpu, len(test) / parse.cpu]]
        if jar:
            trees, training, parsing = peers.stanford(train, test, jar)
            rows.append(["Stanford", *judged(test, trees), training, len(test) / parsing])
            lead, ratio = rows[0][1] - rows[1][1], parsing / parse.cpu
            rows.append(["lead (targets: +1, 5x)", f"{lead:+.2f}", "", "", "", f"{ratio:.1f}x"])
        title = f"{name}: {len(test):,} test sentences; our parser peaks at {parse.peak_mb:.0f} MB"
        report(title, [header, *rows])


def self_training(draws):
    """The control self-trains on as many sentences from the source's own domain."""
    banks = {}
    for name, file in (("GUM", "gum.tar.gz"), ("Switchboard", "swda.tar.gz")):
        documents = up_to_length(read_gold([CORPORA / file], "parser"), MAX_LENGTH)
        banks[name] = {p: [d for d in documents if d.part == p] for p in ("train", "test")}
    rows = [["seed", "test", "unannotated", "F1 before", "F1 after", "gain", "95% interval"]]
    for source, target in (("GUM", "Switchboard"), ("Switchboard", "GUM")):
        test = draw_sentences(banks[target]["test"], TEST_TREES, 0)
        before, after = [], {target: [], source: []}
        for draw in range(draws):
            own = banks[source]["train"]
            own = random.Random(draw).sample(own, len(own))
            seed = draw_sentences(own[::2], SEED_TREES, draw)
            before.append(score(PcfgParser.train(seed), test))
            for domain, pool in ((target, banks[target]["train"]), (source, own[1::2])):
                text = draw_sentences(pool, UNLABELLED, draw)
                model = train_model("self-train", PcfgParser, source=seed, unlabelled=text)
                after[domain].append(score(model, test))
        start = 100 * sum(scored.value for scored in before) / draws
        for domain, scores in after.items():
            gain = paired_gain(scores, before)
            points, interval = 100 * gain.value, f"{100 * gain.low:+.2f} to {100 * gain.high:+.2f}"
            rows.append([source, target, domain, start, start + points, f"{points:+.2f}", interval])
    report(f"Self-training on {UNLABELLED:,} sentences; seeds drawn: {draws}", rows)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--stanford", metavar="JAR")
    options.add_argument("--self-training", action="store_true")
    options.add_argument("--draws", type=int, default=1, help="seeds to draw for self-training")
    arguments = options.parse_args()
    if arguments.self_training:
        self_training(arguments.draws)
    else:
        against_stanford(arguments.stanford)
