"""Invented corpora whose right answers are known, because they were planted."""

import random

NOUNS = "cat dog kettle garden letter window bicycle river teacher ladder".split()  # noqa: SIM905
VERBS = ("saw", "found", "liked", "moved", "painted")


def sentence(rng, extra=None):
    """Tagged words. `extra` is one more, in a place where only the word itself shows its tag."""
    a, b = rng.sample(NOUNS, 2)
    words = [("The", "DT"), (a, "NN"), (rng.choice(VERBS), "VBD"), ("a", "DT"), (b, "NN")]
    return [*words, *([extra] if extra else []), (".", ".")]


def conllu(path, authors=40, sentences=8, extra=lambda gender: None, described=True):
    """Each author has two documents. `extra(gender)` is a word and tag for all their sentences."""
    rng, lines = random.Random(path.name), []
    for number in range(2 * authors):
        author = number % authors
        gender = ("female", "male")[author % 2]
        lines.append(f"# newdoc id = {path.stem}{number}")
        if described:
            born = 1950 + 30 * (author // 2 % 2)
            lines += [f"# author = a{author}", f"# gender = {gender}", f"# birth_year = {born}"]
        for _ in range(sentences):
            words = sentence(rng, extra(gender))
            lines.append(f"# text = {' '.join(word for word, _ in words[:-1])}.")
            lines += (f"{n}\t{w}\t_\tX\t{t}" + "\t_" * 5 for n, (w, t) in enumerate(words, 1))
            lines.append("")
    path.write_text("\n".join(lines) + "\n")
    return path


def tagged(path, sentences, tag=str):
    """One document, a sentence a line."""
    rng = random.Random(path.name)
    lines = (" ".join(f"{w}/{tag(t)}" for w, t in sentence(rng)) for _ in range(sentences))
    path.write_text("\n".join(lines))
    return path


def trees(path, sentences):
    rng = random.Random(path.name)
    shape = "(ROOT (S (NP {} {}) (VP {} (NP {} {})) {}))\n"
    leaves = ([f"({t} {w})" for w, t in sentence(rng)] for _ in range(sentences))
    path.write_text("".join(shape.format(*each) for each in leaves))
    return path
