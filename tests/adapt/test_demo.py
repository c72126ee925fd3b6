from pathlib import Path

from adapt.demo import POSTS
from harvester.common.records import read_records
from tests.harvester.invented_corpus import all_bytes


def test_the_demo_does_the_whole_job_and_says_that_it_is_invented(harvest, tmp_path):
    demo = harvest("demo", tmp_path, "--json").json
    harvested = demo["harvested"]
    assert harvested["read"] == harvested["stored"] + sum(harvested["dropped"].values()) >= 150
    assert demo["exported"]["posts"] > 80
    assert (demo["gold"]["unfit"], demo["gold"]["ungrouped"]) == (0, 0)
    for task in demo["retrained"]["tasks"]:
        assert sum(task["groups"][0]["sentences"].values()) >= 400
        assert all("own group" in row["scores"] for row in task["groups"][1:] if row["scores"])
    assert "invented" in Path(demo["retrained"]["report"]).read_text()

    [batch] = harvest("status", "--workspace", demo["workspace"], "--json").json["batches"]
    assert batch["waiting"] > 20

    written = all_bytes(tmp_path)
    authors = {post["author"] for post in read_records(POSTS, dict)} - {"[deleted]"}
    for private in (*authors, "quiet_otter_42", "gallery/frogs", "kitchen-help", "Priya", "Whitby"):
        assert private.encode() not in written


def test_the_demo_keeps_out_of_a_folder_that_is_not_its_own(harvest, tmp_path):
    (tmp_path / "corpus.db").touch()
    assert "holds other files" in harvest("demo", tmp_path, status=2).stderr
