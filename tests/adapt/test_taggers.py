import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tag import TnT

from adapt.corpora import read_corpus
from adapt.models import SHIPPED, load_model, model_class
from adapt.models.taggers import greedy
from adapt.scoring import score
from adapt.text.documents import Document, Sentence, sentences_of
from classifier.model_folder import BadModel
from harvester.errors import InputError
from tests.adapt.messy_text import messy_text
from tests.adapt.toy_treebank import document, treebank

TEXT = [
    line.split()
    for line in (
        "My sister never answers her phone , so I wrote her a long letter .",
        "We were glorping happily in Zandovia",
        "I do n’t think they ’ve left",
    )
]


@pytest.fixture(scope="module")
def shipped():
    return load_model("base-tagger")


@pytest.fixture(scope="module", params=["fast", "perceptronix", "tnt"])
def tagger(request):
    return model_class("tagger", request.param).train(treebank())


def test_a_tagger_reads_an_ambiguous_word_by_its_context(tagger):
    words = ["The", "run", "will", "walk", "like", "a", "walk", "."]
    assert tagger.tag([words]) == [["DT", "NN", "MD", "VB", "IN", "DT", "NN", "."]]


def test_saving_and_loading_changes_no_prediction(tagger, tmp_path):
    tagger.save(tmp_path)
    loaded = load_model(tmp_path)
    assert loaded.tag(TEXT) == tagger.tag(TEXT)
    assert loaded.unknown(["dog", "Dog", "emu"]) == {"Dog", "emu"}


def test_empty_input_gives_empty_output(tagger):
    assert tagger.tag([]) == []
    assert tagger.tag([[], ["dog"], []])[::2] == [[], []]


def test_text_with_no_tags_is_refused(tagger):
    with pytest.raises(InputError, match="no tagged sentence"):
        tagger.train([Document("a", "dog", (Sentence(0, 3, ("dog",)),))])


def test_one_word_is_enough_to_train_on(tagger):
    assert tagger.train([document("a", ["Hi/UH"])]).tag([["Hi", "Hi"]]) == [["UH", "UH"]]


def test_a_seed_gives_the_same_model_in_another_process(tmp_path):
    fast = model_class("tagger")
    script = (
        "import sys, adapt; from tests.adapt.toy_treebank import treebank;"
        "adapt.model_class('tagger').train(treebank(), seed=1).save(sys.argv[1])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "random"}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, cwd=root, env=environment)
    for seed in (1, 2):
        fast.train(treebank(), seed=seed).save(tmp_path / str(seed))
    there, same, other = (
        json.loads((tmp_path / name / "model.json").read_text())["checksum"]
        for name in (".", "1", "2")
    )
    assert there == same != other


def test_tnt_rebuilt_from_counts_agrees_with_nltk_on_the_sentences(shipped):
    gold = [
        document("a", [" ".join(map("/".join, zip(*pair, strict=True)))])
        for pair in zip(TEXT, shipped.tag(TEXT), strict=True)
    ] + treebank()
    oracle = TnT(C=True)
    oracle.train([list(zip(s.words, s.tags, strict=True)) for s in sentences_of(gold)])
    unseen = [[*words[::-1], "running", "Walks"] for words in TEXT]
    expected = [[tag for _, tag in oracle.tag(words)] for words in unseen]
    assert model_class("tagger", "tnt").train(gold).tag(unseen) == expected


def test_the_shipped_tagger_handles_new_words_and_curly_quotes(shipped):
    assert [" ".join(tags) for tags in shipped.tag(TEXT)] == [
        "PRP$ NN RB VBZ PRP$ NN , RB PRP VBD PRP DT JJ NN .",
        "PRP VBD VBG RB IN NNP",
        "PRP VBP RB VB PRP VBP VBN",
    ]


@given(st.lists(st.lists(messy_text, max_size=6), max_size=6))
def test_a_sentence_is_tagged_the_same_alone_and_in_any_batch(shipped, sentences):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(greedy, "BLOCK", 4)
        together = shipped.tag(sentences)
    assert together == [shipped.tag([words])[0] for words in sentences]
    assert list(map(len, together)) == list(map(len, sentences))


def test_threads_may_share_a_tagger(shipped):
    batches = [[[*words, f"word{'x' * n}"] for words in TEXT] * 50 for n in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shipped.tag, batches)) == list(map(shipped.tag, batches))


def test_the_fast_tagger_sees_past_its_window():
    gap = "x/X " * 4
    lines = [f"{verb} {gap}put/{tag}" for verb, tag in (("has/VBZ", "VBN"), ("will/MD", "VB"))]
    lines.append(f"""{gap}"/`` {gap}"/'' {gap}""")
    gold = [document("far", lines * 20)]
    assert score(model_class("tagger").train(gold), gold).value == 1


def test_continuing_adds_new_words_to_the_lexicon_and_keeps_the_old(shipped):
    model = shipped.continued([document("new", ["the/NN situationship/NN"])], step=1)
    old, new = shipped.lexicon, model.lexicon
    assert len(new.words) > len(old.words)
    assert (new.words[1:] > new.words[:-1]).all()
    assert (new.look_up(old.words) == old.entries).all()


def test_it_is_less_sure_of_a_new_word(shipped):
    [[article, new, stop]] = shipped.margins([["the", "blorf", "."]])
    assert 0 <= new < min(article, stop)


def test_a_string_is_not_taken_for_a_list_of_words(shipped):
    with pytest.raises(TypeError, match="lists of words"):
        shipped.tag(["A sentence."])


def test_a_model_keeps_its_own_templates(shipped, monkeypatch):
    monkeypatch.setattr(type(shipped), "TEMPLATES", ("word[0]",))
    assert load_model("base-tagger").tag(TEXT) == shipped.tag(TEXT)


def test_a_feature_from_a_later_version_is_refused(shipped):
    settings, arrays = shipped.state()
    with pytest.raises(BadModel, match="upgrade"):
        shipped.from_state({**settings, "templates": ["mood[0]"]}, arrays)


def test_the_shipped_tagger_is_small_and_accurate(shipped, shared):
    assert sum(path.stat().st_size for path in SHIPPED["base-tagger"].iterdir()) < 6e6
    test = read_corpus(shared / "corpora/ewt/en_ewt-ud-test.conllu.gz")
    assert score(shipped, test).value >= 0.953
