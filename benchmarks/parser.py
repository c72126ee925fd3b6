"""Our parser beside Stanford's PCFG.

    python -m benchmarks.parser                   ours alone
    python -m benchmarks.parser --stanford JAR    both; about four minutes

The jar is `stanford-corenlp-3.4.1.jar`. The trees, Stanford's settings and the independent scorer
are those of ../shared/peers/parser_peers.py. Both parsers are timed as whole commands, in CPU time.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from nltk import Tree

from adapt.corpora.trees import tree_line
from adapt.models.parser.trees import is_flat
from adapt.scoring.brackets import bracket_counts
from benchmarks.measure import HARVEST, SHARED, report, run

sys.path.append(str(SHARED / "peers"))
import parser_peers as peers

CORPORA = SHARED / "corpora"
MAX_LENGTH = 40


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


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--stanford", metavar="JAR")
    against_stanford(options.parse_args().stanford)
