"""Invented gold, and tools that err on it in known ways."""

import random
from pathlib import Path

WORDS = {"we": "PRP", "like": "VBP", "cats": "NNS", "rice": "NN", "today": "NN", "lol": "UH"}
TOOLS = Path(__file__)


def tagger(words):
    """It is wrong on `lol` alone."""
    return ["NN" if word == "lol" else WORDS.get(word, "NN") for word in words]


def joining_tagger(words):
    return [("welike", "VBP"), *zip(words[2:], tagger(words[2:]), strict=True)]


def failing_tagger(words):
    raise ValueError(" ".join(words))


def splitter(text):
    """It needs a full stop."""
    return text.replace(". ", ".|").split("|")


def gold(path, lol, authors=60, about=lambda n: ""):
    """Even authors are women. `lol` gives each author's chance of ending a sentence with it."""
    rng, lines = random.Random(0), []
    for n in range(authors):
        who = f"# author = a{n}\n# gender = {'FM'[n % 2]}\n# birth_year = {1970 + n // 2}\n"
        lines.append(f"# newdoc id = d{n}\n{who}{about(n)}")
        for _ in range(30):
            words = ["we", "like", rng.choice(["cats", "rice"]), "today"]
            words += ["lol"] * (rng.random() < lol(n))
            lines += (
                f"{i}\t{w}\t_\t_\t{WORDS[w]}\t_\t_\t_\t_\t_\n" for i, w in enumerate(words, 1)
            )
            lines.append("\n")
    path.write_text("".join(lines))
    return path
