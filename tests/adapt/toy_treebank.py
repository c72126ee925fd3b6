"""An invented language in two dialects, small enough to learn in an instant."""

from random import Random

from adapt.text.documents import Document, Sentence

NOUNS = ("dog", "cat", "baker", "walk", "run")
VERBS = ("walk", "run", "sing", "wait")


def document(name, lines, **about):
    """A document from lines of word/TAG."""
    text, sentences = "", []
    for line in lines:
        words, tags = zip(*(item.rsplit("/", 1) for item in line.split()), strict=True)
        sentences.append(Sentence(len(text), len(text := text + " ".join(words)), words, tags))
        text += " "
    return Document(name, text, tuple(sentences), **about)


def treebank(documents=10, like="IN", **about):
    """Dialects differ only in the tag of "like"; "walk" and "run" need their context."""

    def line(random):
        first, second = random.choices(NOUNS, k=2)
        verb = random.choice(VERBS)
        return f"The/DT {first}/NN will/MD {verb}/VB like/{like} a/DT {second}/NN ./."

    randoms = (Random(f"{like}{number}") for number in range(documents))
    return [
        document(f"{like}-{number}", [line(random) for _ in range(5)], **about)
        for number, random in enumerate(randoms)
    ]
