"""The state of a whole workspace as plain data, read without touching any post's text."""

import msgspec

from adapt.annotation.gold import GoldCount, OpenBatch, gold_counts, open_batches
from adapt.annotation.questions import Round, open_rounds
from adapt.annotation.schema import ANNOTATION
from adapt.registry import Registry, Version
from harvester import sampling
from harvester.corpus import coverage, derived, erasure, funnel, mending, store
from harvester.corpus.coverage import Stretch
from harvester.groups import Groups
from harvester.intake.edition import edition_of
from harvester.sampling.grid import SPLIT_YEAR
from harvester.workspace import Workspace


class Status(msgspec.Struct, frozen=True):
    posts: int
    unsettled: int  # of those; neither sampled nor exported yet, nor in the grid
    grid: sampling.Grid
    split_year: int | None  # the first birth year of `young`, once it is frozen
    coverage: list[Stretch]
    gaps: list[Stretch]
    dropped: dict[str, int]  # commonest first
    samples: list[sampling.Sample]
    exports: list[derived.PastExport]
    first_month_kept: str | None
    needs_scrubbing: bool  # an erasure was cut short; the next harvest or `forget` finishes it
    reread_due: int  # posts that today's rules and word lists have not seen in their source
    recheck_due: int  # nor in their stored text
    held: int  # posts of frozen samples or gold that they would change
    runs: list[store.Run]
    gold: list[GoldCount]
    batches: list[OpenBatch]
    rounds: list[Round]
    models: list[Version]


def status(workspace: Workspace) -> Status:
    with workspace.open(coverage.MIGRATIONS, sampling.MIGRATIONS, ANNOTATION) as db:
        split_year, models = store.get_setting(db, SPLIT_YEAR), Registry(workspace).versions()
        db.begin()  # One snapshot, so that the counts agree while a harvest goes on.
        posts, grid = db["posts"].count, sampling.corpus_grid(db)
        edition = [edition_of(db).name]
        return Status(
            posts=posts,
            unsettled=posts - grid.total,
            grid=grid,
            split_year=split_year,
            coverage=coverage.covered(db),
            gaps=coverage.gaps(db),
            dropped=funnel.drop_reasons(db),
            samples=sampling.list_samples(db),
            exports=derived.past_exports(db),
            first_month_kept=store.get_setting(db, store.FIRST_MONTH),
            needs_scrubbing=erasure.needs_scrubbing(db),
            reread_due=db["posts"].count_where(mending.due("rules"), edition),
            recheck_due=db["posts"].count_where(mending.due("rechecked"), edition),
            held=db["held_mends"].count,
            runs=store.last_runs(db),
            gold=gold_counts(workspace, Groups.split_at(split_year)),
            batches=open_batches(db),
            rounds=open_rounds(db),
            models=models,
        )
