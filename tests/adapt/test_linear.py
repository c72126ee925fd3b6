import numpy as np
import pytest

from adapt.models.linear import Examples, Linear, Training, stable_hash
from adapt.models.linear.kernels import MAX_LABELS
from adapt.models.linear.learner import Weights
from classifier.model_folder import BadModel
from harvester.errors import InputError

PLAIN = Training(epochs=5)


def rows(*features):
    return Examples(np.array([[stable_hash(f) for f in row.split(",")] for row in features]))


def averaged_perceptron(features, gold, labels, order):
    """The textbook learner, averaging a copy of the weights after every example."""
    weights = np.zeros((features.max() + 1, labels))
    total = np.zeros_like(weights)
    for example in order:
        scores, right = weights[features[example]].sum(axis=0), gold[example]
        rival = max(set(range(labels)) - {right}, key=lambda label: (scores[label], -label))
        if scores[right] <= scores[rival]:
            weights[features[example], right] += 1
            weights[features[example], rival] -= 1
        total += weights
    return total / len(order)


@pytest.mark.parametrize("labels", [2, 5, 70])
def test_it_learns_what_the_textbook_perceptron_learns(labels):
    random = np.random.default_rng(labels)
    features = random.integers(1, 9, (300, 4)) + 10 * np.arange(4)
    gold = (features[:, 0] * 9 + features[:, 1]) % labels
    model = Linear.train(Examples(features), gold, Training(epochs=1), labels=labels, seed=3)

    order = np.random.default_rng(3).permutation(len(gold))
    scores = averaged_perceptron(features, gold, labels, order)[features].sum(axis=1)
    second, best = np.sort(scores)[:, -2:].T
    guesses, margins = model.predict(Examples(features))
    rounding = 4 * model.base.scale
    assert margins == pytest.approx(best - second, abs=rounding)
    assert scores[np.arange(len(gold)), guesses] == pytest.approx(best, abs=rounding)


@pytest.mark.parametrize("labels", [2, 8, 9, 64, 65, 200])
@pytest.mark.parametrize(("columns", "least"), [(1, -128), (57, -128), (256, 127), (700, 120)])
def test_the_vector_instructions_add_up_as_plain_arrays_do(labels, columns, least):
    random = np.random.default_rng(labels)
    cells = random.integers(least, 128, 2**10 + MAX_LABELS).astype(np.int8)
    features = random.integers(2**32, size=(40, columns), dtype=np.uint32)
    features[::2] *= random.random((20, columns)) < 0.8
    starts = (features * np.uint64(0x9E3779B97F4A7C15) >> 32).astype(int) % 2**10
    rows = cells[starts[..., None] + np.arange(labels)] * (features[..., None] != 0)
    model = Linear(labels, Weights(cells, 1.0))
    assert model.scores(Examples(features)).tolist() == rows.sum(1).tolist()
    assert model.predict(Examples(features))[0].tolist() == rows.sum(1).argmax(1).tolist()


def test_hashes_never_change():
    assert [stable_hash(text) for text in ("", "123456789")] == [0, 0xCBF43926]


def test_earlier_labels_decide_where_features_cannot():
    features = rows(*["a,", "x,", ",x", "b,", "x,", ",x"] * 10).features
    examples = Examples(features, np.arange(0, 61, 3), history=np.array([1, 2]))
    gold = [0, 2, 1, 1, 2, 0] * 10
    assert Linear.train(examples, gold, PLAIN, labels=3).predict(examples)[0].tolist() == gold


def test_each_domain_gets_its_own_answer_and_the_target_is_the_default():
    domains = [(20, ["source"]), (10, ["target", "old"]), (10, ["target", "young"])]
    gold = [0] * 20 + [1] * 10 + [2] * 10
    model = Linear.train(rows(*["like"] * 40), gold, Training(9, 5), labels=3, domains=domains)
    model = Linear.from_state(*model.state())

    def answer(*domains):
        return model.predict(rows("like"), domains)[0][0]

    assert [answer("source"), answer("old"), answer("young")] == [0, 1, 2]
    assert answer() == answer("never seen") != 0


def test_continuing_twice_keeps_both_lessons_and_leaves_the_base_alone():
    base = Linear.train(rows("a", "b"), [0, 1], PLAIN)
    once = base.continued(rows("c"), [2], PLAIN, step=0.5, labels=3)
    twice = once.continued(rows(*["d"] * 9000), [3] * 9000, PLAIN, step=0.5, labels=4)
    assert twice.predict(rows("a", "b", "c", "d"))[0].tolist() == [0, 1, 2, 3]
    assert twice.base is base.base
    assert base.predict(rows("c"))[1][0] == 0


def test_a_table_of_the_wrong_size_is_refused():
    settings, arrays = Linear.train(rows("a", "b"), [0, 1], PLAIN).state()
    with pytest.raises(BadModel, match="damaged"):
        Linear.from_state(settings, {**arrays, "base": arrays["base"][:100]})


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="limit is 1,024"):
        Linear.train(rows("a"), [0], PLAIN, labels=2000)


def test_weights_correct_the_priors_only_where_those_are_wrong():
    features = np.array([[11], [22], [33]], np.uint32)
    priors = np.array([[3, 0, -9], [0, 3, -9], [3, 0, -9]], np.float32)
    examples = Examples(features, priors=priors)
    assert Linear(3).scores(examples).tolist() == priors.tolist()
    corrected = Linear(3).continued(examples, [0, 1, 2], Training(40, margin=2), step=1.0)
    assert corrected.predict(examples)[0].tolist() == [0, 1, 2]
    assert corrected.scores(examples)[:2].tolist() == priors[:2].tolist()
