"""What the corpus page reads. The guard asks for the token on all of it."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from adapt.service.bodies import json_response, read_body
from adapt.study.search import Concordance, Query
from harvester import sampling
from harvester.corpus import funnel
from harvester.workspace import Workspace

LINES = 100
SECONDS_FOR_RATES = 3  # after these, rates are of the random share of posts read so far

router = APIRouter(prefix="/corpus", include_in_schema=False)


@router.get("/overview")
def overview(request: Request, sample: str = "") -> Response:
    """The funnel, and the grid and balance of a sample, or with none the grid of all posts."""
    workspace: Workspace = request.app.state.workspace
    with workspace.open(sampling.MIGRATIONS) as db:
        drawn = sampling.describe(db, sample) if sample else None
        groups = sampling.groups_of(workspace, drawn)
        balance = drawn and sampling.sample_balance(db, drawn, groups)
        return json_response(
            {
                "samples": [name for (name,) in db.execute("SELECT name FROM samples ORDER BY 1")],
                "groups": groups.names(),
                "stored": db["posts"].count,
                "dropped": list(funnel.drop_reasons(db).items()),
                "grid": drawn.grid if drawn else sampling.corpus_grid(db),
                "balance": balance and {"table": balance.table(), "verdict": balance.verdict},
            }
        )


@router.post("/search")
async def search(request: Request) -> Response:
    """By POST, so that a word looked for stays out of the browser's history and of logs."""
    query = await read_body(request, Query)
    return json_response(await run_in_threadpool(_search, request.app.state.workspace, query))


def _search(workspace: Workspace, query: Query) -> dict[str, Any]:
    concordance = Concordance(workspace, query, seconds=SECONDS_FOR_RATES)
    lines = list(concordance.first(LINES))
    return {"lines": lines, "rates": concordance.rates(), "complete": concordance.complete}
