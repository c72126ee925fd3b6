"""The neural tagger, on a tiny encoder that is built here and never downloaded."""

import itertools
import shutil

import numpy as np
import pytest

from adapt.models import KINDS, load_model, model_class
from adapt.text.documents import Document, Sentence
from harvester.errors import InputError
from tests.adapt.annotation.invented import corpus

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from adapt.models.neural import batches, training  # noqa: E402
from adapt.models.neural.crf import Crf  # noqa: E402
from adapt.models.neural.student import Student  # noqa: E402
from adapt.models.neural.tagger import NeuralTagger  # noqa: E402

EPOCHS = 150  # of one step each
LINES = ["we/PRP fish/VBP", "the/DT fish/NN swims/VBZ", "we/PRP watch/VBP the/DT watch/NN"]
WORDS = [[item.split("/")[0] for item in line.split()] for line in LINES]
TAGS = [[item.split("/")[1] for item in line.split()] for line in LINES]
GOLD = [
    Document("gold", "", tuple(Sentence(0, 0, *pair) for pair in zip(WORDS, TAGS, strict=True)))
]


@pytest.fixture(scope="module")
def embeddings(tmp_path_factory):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("embeddings")
    pieces = "[PAD] [UNK] [CLS] [SEP] [MASK] we the fish watch swim ##s"
    (folder / "vocab.txt").write_text("\n".join(pieces.split()))
    config = transformers.BertConfig(
        vocab_size=11,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=16,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def tagger(embeddings):
    return NeuralTagger.train(GOLD, embeddings=embeddings, epochs=EPOCHS)


def test_it_learns_tags_that_depend_on_context(tagger):
    assert tagger.tag(WORDS) == TAGS
    assert tagger.unknown(["fish", "Fish"]) == {"Fish"}


def test_every_word_gets_a_tag_however_long_or_odd_its_sentence(tagger):
    sentences = [[], ["we", "fish"] * 40, ["\u200b", "", "swim" + "s" * 50, "[SEP]"], WORDS[1]]
    tags = tagger.tag(sentences)
    assert list(map(len, tags)) == list(map(len, sentences))
    assert tags[-1] == TAGS[1]
    assert tagger.tag([]) == []


def test_padding_does_not_reach_a_sentences_scores(tagger):
    windows, network = list(tagger.pieces.windows(WORDS)), tagger.network.eval()
    alone = network(batches.padded(windows[:1], network.device))[0]
    beside_longer = network(batches.padded(windows, network.device))[0, : len(alone)]
    assert torch.allclose(alone, beside_longer, atol=0.02)


def test_the_command_saves_safetensors_that_load_without_the_embeddings(
    harvest, embeddings, tagger, tmp_path
):
    corpus, model, copy = tmp_path / "gold.txt", tmp_path / "model", tmp_path / "embeddings"
    corpus.write_text("\n".join(LINES))
    shutil.copytree(embeddings, copy)
    settings = ["--kind", "bilstm-crf", "--embeddings", copy, "--epochs", EPOCHS]
    harvest("train", "tagger", corpus, *settings, "--out", model)
    shutil.rmtree(copy)
    assert sorted(path.suffix for path in model.iterdir()) == [".json", ".safetensors"]
    np.testing.assert_equal(load_model(model).state()[1], tagger.state()[1])
    assert harvest("evaluate", model, corpus, "--json").json["accuracy"] == 1


def test_an_interrupted_run_resumes_to_the_same_weights(embeddings, tmp_path, monkeypatch, capsys):
    unbroken = NeuralTagger.train(GOLD, embeddings=embeddings, epochs=3)
    settings = {"embeddings": embeddings, "epochs": 3, "checkpoint": tmp_path}

    def interrupt(report):
        if report.startswith("epoch 2"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "log", interrupt)
        NeuralTagger.train(GOLD, **settings)
    resumed = NeuralTagger.train(GOLD, development=GOLD, **settings)
    reports = capsys.readouterr().err
    assert "resuming after epoch 2" in reports
    assert "development accuracy" in reports
    np.testing.assert_equal(resumed.state(), unbroken.state())
    NeuralTagger.train(GOLD, seed=1, **settings)
    assert "resuming" not in capsys.readouterr().err


@pytest.mark.parametrize("architecture", ["roberta", "distilbert", "modernbert"])
def test_other_encoders_are_shortened_and_still_load(architecture, embeddings, tmp_path):
    source, saved = tmp_path / "encoder", tmp_path / "model"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=11, pad_token_id=0, num_hidden_layers=6, **sizes
    )
    transformers.AutoModel.from_config(config).half().save_pretrained(source)
    transformers.AutoTokenizer.from_pretrained(embeddings).save_pretrained(source)
    tagger = NeuralTagger.train(GOLD, embeddings=str(source), epochs=1)
    tagger.save(saved)
    assert tagger.network.encoder.config.num_hidden_layers == 5
    np.testing.assert_equal(load_model(saved).state()[1], tagger.state()[1])


def test_it_teaches_in_a_retraining_run(tagger, harvest, tmp_path):
    tagger.save(tmp_path / "teacher")
    place = ["--workspace", corpus(tmp_path / "w", 12).path, "--teacher", tmp_path / "teacher"]
    [task, _] = harvest("retrain", "--by", "gender", "--jobs", 1, "--json", *place).json["tasks"]
    assert task["decisions"][0]["candidate"] == "pooled, distilled"


def test_a_model_of_any_kind_can_be_part_of_a_trials_key():
    classes = [model_class(task, kind) for task in KINDS for kind in KINDS[task]]
    assert [each for each in classes if each.__hash__ is not object.__hash__] == []


def test_wrong_settings_are_named(embeddings, tmp_path):
    with pytest.raises(InputError, match="cannot load the embeddings"):
        NeuralTagger.train(GOLD, embeddings=str(tmp_path))
    with pytest.raises(InputError, match="device 'abacus'"):
        NeuralTagger.train(GOLD, embeddings=embeddings, device="abacus")
    with pytest.raises(InputError, match="no tagged sentences"):
        NeuralTagger.train([], embeddings=embeddings)


@pytest.mark.parametrize("seed", range(5))
@torch.no_grad()
def test_the_crf_equals_enumeration(seed):
    torch.manual_seed(seed)
    crf, lengths = Crf(3), torch.tensor([4, 2, 1])
    for weights in crf.parameters():
        weights.normal_()
    scores, gold = torch.randn(3, 4, 3), torch.randint(3, (3, 4))
    real = torch.arange(4) < lengths[:, None]

    def score(row, path):
        moves = sum(crf.follow[pair] for pair in itertools.pairwise(path))
        emitted = sum(scores[row, position, tag] for position, tag in enumerate(path))
        return crf.start[path[0]] + moves + emitted + crf.stop[path[-1]]

    loss = 0
    for row, length in enumerate(lengths.tolist()):
        paths = list(itertools.product(range(3), repeat=length))
        totals = torch.stack([score(row, path) for path in paths])
        loss += totals.logsumexp(0) - score(row, gold[row, :length].tolist())
        assert tuple(crf.decode(scores, real)[row, :length].tolist()) == paths[totals.argmax()]
    assert crf.loss(scores, gold, real).item() == pytest.approx(loss.item(), abs=1e-4)


def test_the_crfs_chances_agree_with_its_tags(tagger):
    names, chances = tagger.probabilities(WORDS)
    assert [names[n] for n in chances.argmax(1)] == sum(TAGS, [])  # noqa: RUF017
    np.testing.assert_allclose(chances.sum(1), 1, rtol=1e-4)


def test_a_small_network_is_trained_by_the_command_and_runs_as_a_graph(
    harvest, embeddings, tmp_path
):
    (corpus := tmp_path / "gold.txt").write_text("\n".join(LINES * 8))
    settings = ["--kind", "small", "--embeddings", embeddings, "--epochs", 20]
    harvest("train", "tagger", corpus, *settings, "--out", tmp_path / "model")
    small = load_model(tmp_path / "model")
    assert small.tag(WORDS) == TAGS
    [[swim, ending], [the, nothing]] = small.network.reader.read(["swims", "The"])["pieces"][
        :, 1::2
    ]
    assert (swim, ending, the, nothing) == (10, 11, 7, 0)


@torch.no_grad()
def test_an_exported_graph_of_integers_scores_as_the_torch_definition_does():
    torch.manual_seed(0)
    student = Student(torch.randn(30, 8), tags=5).eval()
    for weights in student.context.parameters():
        weights += 0.05 * torch.randn_like(weights)
    types = {"pieces": torch.randint(30, (60, 4)), "spelling": torch.randint(999, (60, 14))}
    words, context = student.export(types, [torch.arange(60).view(12, 5)])
    [vectors] = words(**{name: rows.numpy() for name, rows in types.items()})
    for shape in ((12, 5, -1), (1, 60, -1), (60, 1, -1)):
        exact = student.context(student.words(**types).view(shape)).numpy()
        [scores] = context(vectors=vectors.reshape(shape))
        assert np.abs(scores - exact).mean() < 0.05 * exact.std()
