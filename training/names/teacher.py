"""Asks dslim/bert-base-NER (MIT) about the likely names in unlabelled posts.

The teacher reads a few hundred words a second, so it sees only a few words around each likely
name, and a word only twice in a post.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

TEACHER = "dslim/bert-base-NER"
WORD = re.compile(r"[^\W_]+")
REACH = 8  # words on each side
PER_POST = 2
PER_SPELLING = 40  # "Facebook" need not be asked about a thousand times
BATCH = 48

# The post, the word's start and end, and its probabilities: O, PER, LOC, ORG, MISC.
Opinion = tuple[int, int, int, list[float]]


def opinions(posts: Sequence[str], log_frequency: Mapping[str, float]) -> Iterator[Opinion]:
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    classes = ["O", "PER", "LOC", "ORG", "MISC"]
    merge = torch.eye(5)[[classes.index(model.config.id2label[i].split("-")[-1]) for i in range(9)]]

    questions = list(_questions(posts, log_frequency))
    lengths = map(len, tokenizer([question[3] for question in questions])["input_ids"])
    by_length = (question for _, question in sorted(zip(lengths, questions, strict=True)))
    while batch := list(islice(by_length, BATCH)):
        encoded = tokenizer([question[3] for question in batch], padding=True, return_tensors="pt")
        with torch.inference_mode():
            probabilities = model(**encoded).logits.float().softmax(-1) @ merge
        for row, (post, shift, words, _) in enumerate(batch):
            for start, end in words:
                piece = encoded.char_to_token(row, start - shift)
                if piece is not None:
                    yield (
                        post,
                        start,
                        end,
                        [round(p, 3) for p in probabilities[row, piece].tolist()],
                    )


def _questions(
    posts: Sequence[str], log_frequency: Mapping[str, float]
) -> Iterator[tuple[int, int, list[tuple[int, int]], str]]:
    """Yields the post, the excerpt's offset, the words asked about, and the excerpt."""
    asked: Counter[str] = Counter()
    for post, text in enumerate(posts):
        words = list(WORD.finditer(text))
        likely = [i for i, word in enumerate(words) if is_likely_name(word, log_frequency)]
        here: Counter[str] = Counter()
        answered = -1
        for i in likely:
            spelling = words[i][0]
            limit = PER_SPELLING * (25 if len(spelling) == 1 else 1)
            if i <= answered or here[spelling] >= PER_POST or asked[spelling] >= limit:
                continue
            answered = i + REACH - 2
            shift = words[max(i - REACH, 0)].start()
            excerpt = list(text[shift : words[min(i + REACH, len(words) - 1)].end() + 1])
            inside = [words[j] for j in likely if i <= j <= answered]
            for word in inside:
                here[word[0]] += 1
                asked[word[0]] += 1
                # The teacher learnt from news, and overlooks a name without its capital.
                if word[0].islower() and len(word[0][0].upper()) == 1:
                    excerpt[word.start() - shift] = word[0][0].upper()
            yield post, shift, [word.span() for word in inside], "".join(excerpt)


def is_likely_name(word: re.Match[str], log_frequency: Mapping[str, float]) -> bool:
    spelling = word[0]
    before = word.string[max(word.start() - 6, 0) : word.start()]
    if not spelling.isalpha() or spelling == "I" or re.search(r"\w['’?]$", before):
        return False
    lower, title, upper = (
        log_frequency.get(form, -20.0)
        for form in (spelling.lower(), spelling.capitalize(), spelling.upper())
    )
    if spelling.islower():
        return len(spelling) > 2 and title > max(lower + 0.7, upper)
    if len(spelling) == 1:  # unless it is a gender beside an age
        after = word.string[word.end() : word.end() + 3]
        return not re.search(r"\d\W*$", before) and not re.match(r"\W{0,2}\d", after)
    if spelling.isupper():
        return upper > lower or title > lower
    # A capital says little at the start of a sentence, and least on a common word.
    opens = re.search(r"(^|[.!?:\n])\W*$", before)
    lead = -3.5 if not opens else 2.3 if lower > -11 else -0.7
    return lower < -17 or title > lower + lead
