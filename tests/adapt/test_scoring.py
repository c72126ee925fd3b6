import json

import numpy as np
import pytest
from scipy import stats

from adapt.scoring import Score, compare, compare_boundaries, statistics
from adapt.scoring.universal import universal
from adapt.text.documents import Document, Sentence

TAGGED = "The/DT dog/NN barks/VBZ ./.\nA/DT cat/NN naps/VBZ ./.\n"


def accuracy(right, total, writers=None):
    counts = np.column_stack([right, total, total])
    return Score(writers or [f"w{n}" for n in range(len(counts))], counts, [])


def test_exact_sentences_are_stricter_than_boundaries():
    def split(*spans):
        return [Document("d", "x" * 12, tuple(Sentence(*span) for span in spans))]

    gold, predicted = split((0, 2), (3, 5), (6, 8), (9, 12)), split((0, 2), (3, 8), (9, 12))
    assert compare("splitter", gold, predicted).value == pytest.approx(2 * 2 / (4 + 3))
    assert compare_boundaries(gold, predicted).value == pytest.approx(2 * 2 / (3 + 2))


def test_published_check_values():
    assert statistics.wilson(90, 100) == pytest.approx((0.8256, 0.9448), abs=5e-5)
    assert [statistics.mid_p(*pair) for pair in [(1, 7), (5, 5), (0, 0)]] == pytest.approx(
        [0.0390625, 1, 1]
    )
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert statistics.error_reduction(0.90, 0.95) == pytest.approx((0.05, 0.5))


def test_the_paired_bootstrap_agrees_with_a_t_test_on_authors_of_equal_size():
    old, new = np.random.default_rng(1).binomial(100, [[0.90], [0.92]], (2, 15))
    gain = statistics.paired_gain([accuracy(new, [100] * 15)], [accuracy(old, [100] * 15)])
    expected = stats.ttest_rel(new / 100, old / 100)
    assert (gain.low, gain.high) == pytest.approx(expected.confidence_interval(), abs=0.002)
    assert gain.p == pytest.approx(expected.pvalue, abs=0.02)


def test_many_documents_of_few_authors_give_no_false_precision():
    right, total = [100] * 50 + [80] * 50, [100] * 100
    by_two = statistics.estimate([accuracy(right, total, ["a"] * 50 + ["b"] * 50)])
    assert by_two.margin > 10 * statistics.estimate([accuracy(right, total)]).margin


@pytest.mark.parametrize(
    "row",
    [
        "MD VERB",
        "PRP$ DET",
        "^DT^NN NOUN",
        "^VBP^RB VERB",
        "^NNP^POS PROPN",
        "TO|IN ADP",
        "UH|IN INTJ",
    ],
)
def test_universal_tags_follow_the_thesis(row):
    tag, expected = row.split()
    assert universal(tag) == expected


def test_train_then_evaluate_by_group_and_against_another(harvest, tmp_path):
    (tmp_path / "train.txt").write_text(TAGGED * 5)
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/a.txt").write_text(TAGGED)
    (tmp_path / "gold/b.txt").write_text("The/DT dog/NNP zorps/VBZ ./.\n")
    (tmp_path / "who.csv").write_text("document,gender\na,female\nb,male\n")
    harvest("train", "tagger", tmp_path / "train.txt", "--out", tmp_path / "m")
    scoring = ["evaluate", tmp_path / "m", tmp_path / "gold", "--authors", tmp_path / "who.csv"]

    result = harvest(*scoring, "--against", tmp_path / "m", "--json").json
    assert result["accuracy"] == pytest.approx(11 / 12)
    assert {g: row["accuracy"] for g, row in result["groups"].items()} == {
        "female": 1,
        "male": 0.75,
    }
    assert result["confusions"] == [{"gold": "NNP", "predicted": "NN", "count": 1}]
    assert (result["unknown_tokens"], result["against"]["mcnemar_p"]) == (1, 1)
    assert "0.9167" in harvest(*scoring).stdout


@pytest.mark.parametrize(
    ("options", "strategy"),
    [
        ("--from base-tagger --target GOLD", "continue"),
        ("GOLD --target GOLD --kind tnt", "naive"),
        ("GOLD --target GOLD --strategy feda", "feda"),
        ("GOLD --unlabelled TEXT", "self-train"),
        ("GOLD --unlabelled TEXT --teacher base-tagger", "distill"),
    ],
)
def test_train_picks_the_strategy_that_suits_its_inputs(harvest, tmp_path, options, strategy):
    files = {"GOLD": tmp_path / "gold.txt", "TEXT": tmp_path / "text.txt"}
    files["GOLD"].write_text(TAGGED * 5)
    files["TEXT"].write_text("The bird sings. A fish swims.\n")
    harvest("train", "tagger", *(files.get(w, w) for w in options.split()), "--out", tmp_path / "m")
    lineage = json.loads((tmp_path / "m/model.json").read_text())["lineage"]
    assert lineage["strategy"] == strategy
    assert lineage.get("labelled_sentences", 2) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs source files"),
        ("missing.conllu", "No such file"),
        ("x --kind crf", "choose from fast"),
        ("x --target x --kind tnt --strategy feda", "feda copies features"),
        ("x --from base-tagger", "one or the other"),
        ("x --epochs 3", "has no --epochs"),
    ],
)
def test_train_refuses_what_cannot_work(harvest, tmp_path, options, message):
    refused = harvest("train", "tagger", *options.split(), "--out", tmp_path / "m", status=2)
    assert message in refused.stderr
    assert not (tmp_path / "m").exists()


def test_seeds_that_changed_nothing_show_no_gain_at_all():
    rng = np.random.default_rng(0)
    for _ in range(20):
        same = accuracy(rng.integers(80, 100, 12), [101] * 12)
        gain = statistics.paired_gain([same] * 3, [same])
        assert (gain.value, gain.p) == (0, 1) and gain.low < 0 < gain.high


def test_gold_with_ud_tags_is_scored_on_the_upos_that_tag_writes(harvest, tmp_path):
    gold = tmp_path / "gold.txt"
    gold.write_text("My/PRON dog/NOUN does/AUX not/PART bark/VERB ./PUNCT\n")
    result = harvest("evaluate", "base-tagger", gold, "--json").json
    assert (result["tagset"], result["accuracy"]) == ("upos", 1)


def test_evaluate_says_when_its_figure_would_mislead(harvest, tmp_path):
    gold, foreign = tmp_path / "gold.txt", tmp_path / "foreign.txt"
    gold.write_text(TAGGED)
    foreign.write_text("The/D dog/N barks/V\n")
    harvest("train", "tagger", gold, "--out", tmp_path / "m")
    assert "this very gold" in harvest("evaluate", tmp_path / "m", gold).stderr
    assert "check its tag set" in harvest("evaluate", "base-tagger", foreign).stderr
    assert not harvest("evaluate", "base-tagger", gold).stderr


@pytest.mark.parametrize("model", ["base-tagger", "base-splitter"])
def test_each_shipped_model_can_be_evaluated(harvest, tmp_path, model):
    (tmp_path / "gold.pos").write_text("It/PRP works/VBZ ./.\nWe/PRP left/VBD ./.\n")
    result = harvest("evaluate", model, tmp_path / "gold.pos", "--json").json
    assert result.get("accuracy", result.get("f1")) == 1
