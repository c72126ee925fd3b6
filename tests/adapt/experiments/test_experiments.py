import csv
import json
import subprocess
import sys
import time

import pytest

from adapt.comparison import pages, trials
from tests.adapt.experiments import invented
from tests.adapt.retrain.dialect import annotated

NAMES = ["cross-domain", "amount", "tagsets", "groups", "self-training"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpora") / "news.conllu"
    return invented.conllu(path, 12, 4, lambda gender: ("like", "IN"), described=False)


@pytest.fixture(scope="module")
def target(source):
    """Women's `like` has a tag that the source never gives it."""
    tags = {"female": ("like", "UH"), "male": ("like", "IN")}
    return invented.conllu(source.with_name("talk.conllu"), extra=tags.get)


@pytest.fixture
def run(harvest, source, target, tmp_path, monkeypatch):
    """Charts take longer than all the rest, so only some tests draw them."""

    def run(name, *options, source=source, target=target, status=0, charts=False):
        arguments = ["--source", source, *(["--target", target] if target else [])]
        arguments += ["--out", tmp_path / "out", "--jobs", 1, *options]
        with monkeypatch.context() as patch:
            if not charts:
                patch.setattr(pages, "_charts", lambda *_: [])
            result = harvest("experiment", name, *arguments, "--json", status=status)
        return result.stderr if status else result.json

    return run


def rows(results, table, task="tagger", **labels):
    return [
        row["values"]
        for section in results["sections"]
        for each in section["tables"]
        for row in each["rows"]
        if (section["task"], each["name"]) == (task, table)
        and labels.items() <= row["labels"].items()
    ]


def answers(*arguments, **labels):
    return [row["answer"] for row in rows(*arguments, **labels)]


@pytest.mark.parametrize("name", NAMES)
def test_each_experiment_runs_on_two_files_alone(run, name, tmp_path):
    results = run(name, "--repeats", 2, charts=name in ("tagsets", "self-training"))
    out = tmp_path / "out"
    assert json.loads((out / "results.json").read_text()) == results
    tables = [table for section in results["sections"] for table in section["tables"]]
    for suffix in ("csv", "tex"):
        assert len(list(out.glob(f"tables/*.{suffix}"))) == len(tables) > 0
    report = (out / "report.html").read_text()
    assert all(table["answer"] in report for table in tables if table["answer"])
    assert report.count("<img") == len(list(out.glob("figures/*.pdf")))
    assert all(len(corpus["sha256"]) == 64 for corpus in results["corpora"])
    assert results["settings"]["grid"]["repeats"] == 2 and results["versions"]["numpy"]
    written = b"".join(path.read_bytes() for path in out.rglob("*.json")) + report.encode()
    assert not any(noun.encode() in written for noun in ("kettle", "bicycle", "ladder"))


def test_groups_finds_a_planted_difference_and_no_other(run):
    results = run("groups", "--task", "tagger", "--size", 60, "--repeats", 8)
    assert answers(results, "own-opposite", test="all, by gender") == ["yes"]
    assert answers(results, "own-opposite", test="all, by age") in (["same"], ["unclear"])
    (female,) = rows(results, "scores", test="female")
    assert female["no adaptation"]["value"] == pytest.approx(6 / 7, abs=1e-5)
    assert female["own group"]["value"] == 1


def test_cross_domain_finds_the_gap_between_genders_and_none_by_age(run):
    results = run("cross-domain", "--task", "tagger", "--kind", "fast", "--kind", "TnT")
    assert answers(results, "gender") == ["the reverse"] * 2
    assert answers(results, "age") == ["unclear"] * 2
    gap = rows(results, "gender", kind="tnt")[0]["difference"]
    assert gap["value"] == pytest.approx(-1 / 7, abs=1e-5)


def test_amount_tests_each_step_and_each_pair_of_strategies(run, tmp_path):
    talk = invented.conllu(tmp_path / "all.conllu", extra=lambda gender: ("um", "UH"))
    results = run("amount", "--task", "tagger", "--size", 40, "--size", 9999, target=talk)
    assert answers(results, "adapting") == ["yes"] * 6
    assert answers(results, "steps", to=320) == ["same"] * 3
    assert len(rows(results, "strategies")) == 3 * 2
    assert "sizes stop at 320 sentences" in results["notes"][0]


def test_tagsets_forgives_a_mistake_that_universal_tags_hide(run, tmp_path):
    plural = invented.tagged(tmp_path / "plural.txt", 60, lambda tag: tag.replace("NN", "NNS"))
    results = run("tagsets", "--size", 1, target=plural)
    (scores,) = rows(results, "scores", test="plural")
    assert scores["full/full"]["value"] == pytest.approx(4 / 6, abs=1e-5)
    assert scores["full/universal"]["value"] == scores["universal/universal"]["value"] == 1
    assert rows(results, "confusions")[0]["full, unadapted"] == "NNS→NN 100%"


def test_self_training_parses_in_both_directions_with_a_control_of_as_many_words(
    run, tmp_path, monkeypatch
):
    seen, run_cell = [], trials.run_cell
    monkeypatch.setattr(trials, "run_cell", lambda cell: seen.append(cell) or run_cell(cell))
    one, other = (invented.trees(tmp_path / name, 150) for name in ("a.mrg", "b.mrg"))
    other.write_text(other.read_text().replace("(. .)", "(RB now) " * 6 + "(. .)"))
    options = ["--size", 10, "--text-size", 20, "--repeats", 1]
    results = run("self-training", *options, source=one, target=other)
    assert [(s["task"], s["title"]) for s in results["sections"]] == [
        ("parser", "a to b"),
        ("parser", "b to a"),
    ]

    def sentences(packed):
        return {(d.id, s.start, len(s.words)) for d in trials.unpack(packed) for s in d.sentences}

    volumes = [sum(s[-1] for s in sentences(c.unlabelled)) for c in seen if c.strategy != "none"]
    assert volumes == [240, 240, 120, 120]
    for cell in seen:
        parts = [sentences(p) for p in (cell.source, cell.unlabelled, cell.tests[-1][0])]
        assert len(set().union(*parts)) == sum(map(len, parts))


@pytest.mark.parametrize("name", [name for name in NAMES if name != "groups"])
def test_a_handful_of_sentences_is_enough_to_run(run, name, tmp_path):
    one, other = (invented.tagged(tmp_path / file, 8) for file in ("a.txt", "b.txt"))
    results = run(name, "--repeats", 2, source=one, target=other)
    tables = [table for section in results["sections"] for table in section["tables"]]
    assert {row["values"].get("answer") for t in tables for row in t["rows"]} <= {
        None,
        "too few authors",
    }


def test_a_task_that_a_corpus_cannot_support_is_left_out_with_the_reason(run, tmp_path):
    words = invented.tagged(tmp_path / "words.txt", 30)
    results = run("cross-domain", target=words)
    assert {section["task"] for section in results["sections"]} == {"tagger"}
    assert (
        "Splitter: left out, since words keeps only" in (tmp_path / "out/report.html").read_text()
    )
    assert rows(run("cross-domain", "--task", "splitter", target=words), "scores", "splitter")


def test_a_corpus_of_universal_tags_is_scored_on_those(run, tmp_path):
    coarse = {"DT": "DET", "NN": "NOUN", "VBD": "VERB", ".": "PUNCT"}
    tweets = invented.tagged(tmp_path / "tweets.txt", 30, coarse.get)
    assert rows(run("cross-domain", target=tweets), "scores")[0]["tweets"]["value"] == 1
    amount = run("amount", "--strategy", "naive", target=tweets)
    assert rows(amount, "scores")[0]["0"]["value"] == 1


def test_documents_that_are_tested_on_are_kept_out_of_the_source(run, target, tmp_path):
    copy = tmp_path / "copy.conllu"
    copy.write_bytes(target.read_bytes())
    results = run("amount", "--task", "tagger", "--strategy", "naive", source=copy)
    assert [corpus["training_sentences"] for corpus in results["corpora"]] == [320, 320]
    assert "tested on too" in run("cross-domain", source=copy, status=2)


def test_the_gold_of_a_workspace_is_the_target_by_default(run, tmp_path):
    workspace = annotated(tmp_path / "data", lambda post: None, posts=40)
    results = run("groups", "--workspace", workspace.path, "--repeats", 2, target=None)
    assert results["sections"][0]["title"] == "news to workspace"
    assert "workspace holds no sentences" in results["notes"][-1]
    assert len(list(workspace.reports.glob("experiment-groups-*.html"))) == 1


def test_groups_needs_demographics_and_takes_them_from_a_table(run, tmp_path):
    nameless = invented.conllu(tmp_path / "n.conllu", 6, described=False)
    assert "--authors" in run("groups", target=nameless, status=2)
    assert not (tmp_path / "out").exists()
    table = tmp_path / "authors.csv"
    table.write_text("document,gender\n" + "".join(f"n{n},{'FM'[n % 2]}\n" for n in range(12)))
    assert rows(run("groups", "--authors", table, target=nameless), "scores", test="male")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--kind", "crf"], "no kind 'crf'"),
        (["--task", "parser"], "holds no trees"),
        (["--task", "tagger", "--kind", "punkt"], "--kind names none of"),
        (["--size", 5], "no use of --size"),
        (["--epochs", 1], "needs --kind bilstm-crf"),
        (["--source", "missing.conllu"], "missing.conllu"),
    ],
)
def test_a_wrong_request_gets_a_message(run, options, said):
    assert said in run("cross-domain", *options, status=2)


def test_a_name_stays_text_in_every_output(run, tmp_path):
    name = "=<b>$a_^$&%"
    odd = invented.tagged(tmp_path / f"{name}.txt", 30)
    run("cross-domain", "--repeats", 1, source=odd, target=odd, charts=True)
    out = tmp_path / "out"
    assert "<b>$" not in (out / "report.html").read_text()
    (table,) = out.glob("tables/*.csv")
    header, row = csv.reader(table.read_text().splitlines())
    assert row[1] == header[2] == f"'{name}" and row[2] == "1.0"
    assert r"=$<$b$>$\$a\_\textasciicircum{}\$\&\% &" in table.with_suffix(".tex").read_text()


def test_only_cells_that_are_missing_damaged_or_different_run_again(run, tmp_path, monkeypatch):
    first = run("tagsets")
    lost, damaged, *_ = (tmp_path / "out/cells").iterdir()
    lost.unlink()
    damaged.write_text("[{")
    ran, run_cell = [], trials.run_cell
    monkeypatch.setattr(trials, "run_cell", lambda cell: ran.append(cell) or run_cell(cell))
    assert run("tagsets") == first and len(ran) == 2
    run("tagsets", "--repeats", 4)
    assert {cell.seed for cell in ran[2:]} == {3}


def test_a_killed_run_resumes_to_the_same_bytes(run, source, target, tmp_path):
    options = ["--task", "tagger", "--size", "20", "--repeats", "3"]
    command = [sys.executable, "-m", "cli", "experiment", "groups", "--source", source]
    command += ["--target", target, "--out", tmp_path / "out", "--jobs", "1", *options]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(tmp_path.glob("out/cells/*.json")):
            time.sleep(0.01)
        process.kill()
    results = tmp_path / "out/results.json"
    finished = {cell: cell.stat().st_mtime_ns for cell in tmp_path.glob("out/cells/*.json")}
    assert finished and not results.exists()
    run("groups", *options)
    assert all(cell.stat().st_mtime_ns == stored for cell, stored in finished.items())
    resumed = results.read_bytes()
    (tmp_path / "out").rename(tmp_path / "killed")
    run("groups", *options)
    assert results.read_bytes() == resumed
