"""The state of a corpus as plain data, read without touching any post's text."""

import msgspec

from harvester import sampling
from harvester.corpus import coverage, erasure, exports, store
from harvester.corpus.coverage import Stretch
from harvester.sampling.grid import SPLIT_YEAR
from harvester.workspace import Workspace


class Overview(msgspec.Struct, frozen=True):
    posts: int
    unsettled: int  # of those; neither sampled nor exported yet, nor in the grid
    grid: sampling.Grid
    split_year: int | None  # the first birth year of `young`, once it is frozen
    coverage: list[Stretch]
    gaps: list[Stretch]
    dropped: dict[str, int]  # commonest first
    samples: list[sampling.Sample]
    exports: list[exports.PastExport]
    first_month_kept: str | None
    needs_scrubbing: bool  # an erasure was cut short; the next harvest or `forget` finishes it
    runs: list[store.Run]


def overview(workspace: Workspace) -> Overview:
    with workspace.open(coverage.MIGRATIONS, sampling.MIGRATIONS, exports.MIGRATIONS) as db:
        db.begin()  # One snapshot, so that the counts agree while a harvest goes on.
        posts, grid = db["posts"].count, sampling.corpus_grid(db)
        return Overview(
            posts=posts,
            unsettled=posts - grid.total,
            grid=grid,
            split_year=store.get_setting(db, SPLIT_YEAR),
            coverage=coverage.covered(db),
            gaps=coverage.gaps(db),
            dropped=dict(store.drop_reasons(db).most_common()),
            samples=sampling.list_samples(db),
            exports=exports.past_exports(db),
            first_month_kept=store.get_setting(db, store.FIRST_MONTH),
            needs_scrubbing=erasure.needs_scrubbing(db),
            runs=store.last_runs(db),
        )
