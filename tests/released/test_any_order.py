"""A seeded state machine: harvest, import, export, retrain and forget, in any order."""

import json
import random
from pathlib import Path

import pytest

from adapt.registry import Registry
from harvester.corpus.key import Key
from tests.harvester.invented_corpus import all_bytes
from tests.released import unpack
from tests.released.write import KEY, conllu, post, tagged

key = Key(bytes.fromhex(KEY))


def word(number):
    """It is in this post, in its gold, and nowhere else."""
    return f"{number}ish"


class Study:
    """Keeps its own account of what was erased, copied and learned."""

    def __init__(self, harvest, folder, seed):
        self.workspace, self.folder, self.rng = unpack(folder), folder, random.Random(seed)
        self.run = lambda *args: harvest(*args, "--workspace", self.workspace.path, "--json").json
        self.numbers, self.erased, self.pupils = [], set(), {}
        self.copies = {
            folder / "export": folder / "export"
        }  # where each was written, by where it is

    def _read(self, records):
        dump = self.folder / "new.jsonl"
        dump.write_text("\n".join(map(json.dumps, records)))
        return self.run("--subreddit", "relationships", "--dump", dump, "--reread", "--jobs", 1)

    def harvest(self):
        self.numbers += range(7000 + len(self.numbers), 7004 + len(self.numbers))
        records = [post(n) | {"created_utc": 1_700_000_000} for n in self.numbers]
        for number, record in zip(self.numbers, records, strict=True):
            record["selftext"] += f" It took {word(number)} days."
        self._read(records)

    def import_gold(self):
        documents = []
        for n in self.numbers:
            name = self.rng.choice([f"old{n}", f"t3_old{n}", key.post(f"old{n}")])
            author = self.rng.choice([None, f"u/Invented_{n}"])
            sentences = [tagged(n)[0], f"It/PRP took/VBD {word(n)}/CD days/NNS ./."]
            documents.append(conllu(name, sentences, author))
        (self.folder / "new.conllu").write_text("".join(documents))
        self.run("annotate", "import", self.folder / "new.conllu", "--task", "tagger")

    def export(self):
        path = self.folder / f"copy{self.rng.randrange(3)}"
        self.run("export", path, "--all", "--format", self.rng.choice(["jsonl", "csv", "txt"]))
        self.copies[path] = path

    def export_gold(self):
        path = self.folder / f"gold{len(self.copies)}.conllu"
        self.run("annotate", "export", path, "--finished")
        self.copies[path] = path

    def move_an_export(self):
        path = self.rng.choice(sorted(self.copies))
        self.copies[path.rename(f"{path}-{self.rng.randrange(10**6)}")] = self.copies.pop(path)

    def retrain(self):
        registry = Registry(self.workspace)
        if registry.serving_version("tagger", None):
            self.run("models", "rollback", "tagger")  # or else no new model would win
        options = ["--task", "tagger", "--by", "gender", "--seeds", 2, "--jobs", 1, "--force"]
        for name in self.run("retrain", *options)["promoted"]:
            self.pupils[name] = registry.documents_of(registry.folder(name))

    def forget(self):
        n = self.rng.choice(self.numbers)
        requests = [
            ("--post", f"https://redd.it/old{n}"),
            ("--post", key.post(f"old{n}")),
            ("--author", f"invented_{n}"),
            None,
        ]
        removed = [post(n) | {"created_utc": 1_700_000_000, "selftext": "[removed]"}]
        request = self.rng.choice(requests)
        said = self.run("forget", *request) if request else self._read(removed)
        self.erased.add(n)
        self.check(said["stale_exports"])

    def check(self, named):
        inside = all_bytes(self.workspace.path)
        for n in self.erased:
            ids = {f"old{n}", f"t3_old{n}", key.post(f"old{n}")}
            traces = [trace.encode() for trace in (word(n), f"nvented_{n}", *ids)]
            assert not any(trace in inside for trace in traces)
            for name, learned in self.pupils.items():
                assert ids.isdisjoint(learned) or not (self.workspace.models / name).exists()
            for path, written_to in self.copies.items():
                content = all_bytes(path) if path.is_dir() else path.read_bytes()
                assert traces[0] not in content or written_to in map(Path, named)


@pytest.mark.parametrize("seed", range(2))
def test_no_byte_of_an_erased_post_is_left_and_every_copy_is_named(harvest, tmp_path, seed):
    study = Study(harvest, tmp_path, seed)
    study.harvest()
    study.import_gold()
    steps = [study.harvest, study.import_gold, study.export, study.export_gold] * 2
    steps += [study.move_an_export, study.retrain, *[study.forget] * 5]
    for step in [*study.rng.sample(steps, len(steps)), study.forget, study.harvest]:
        step()
        study.check([e["folder"] for e in study.run("status")["exports"] if e["stale"]])
    inside = all_bytes(study.workspace.path)
    assert study.pupils
    assert {n for n in study.numbers if word(n).encode() not in inside} == study.erased
