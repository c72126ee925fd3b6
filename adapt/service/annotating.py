"""What the annotation page reads and writes. The guard asks for the token on all of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from fastapi import APIRouter, Request, Response
from sqlite_utils import Database
from starlette.concurrency import run_in_threadpool

from adapt.annotation import editing
from adapt.annotation.checking import Written, annotator_name
from adapt.annotation.gold import open_gold
from adapt.annotation.items import DEFAULT_ANNOTATOR, State
from adapt.service.bodies import json_response, read_body
from adapt.service.guard import PRIVATE
from adapt.text.tagset import TAGS

router = APIRouter(prefix=PRIVATE.rstrip("/"), include_in_schema=False)


class Work(msgspec.Struct, forbid_unknown_fields=True):
    state: State
    sentences: list[Written]


@contextmanager
def _gold(request: Request) -> Iterator[Database]:
    # A connection a request: a reader left open would keep erased bytes in the write-ahead log.
    with open_gold(request.app.state.workspace) as db:
        yield db


@router.get("/queue")
def queue(request: Request, annotator: str = DEFAULT_ANNOTATOR) -> Response:
    items = []
    if request.app.state.workspace.exists():
        with _gold(request) as db:
            items = editing.queue(db, annotator_name(annotator))
    return json_response({"items": items, "tags": [tag._asdict() for tag in TAGS]})


@router.get("/items/{item}")
def read_item(request: Request, item: str, annotator: str = DEFAULT_ANNOTATOR) -> Response:
    with _gold(request) as db:
        return json_response(editing.sheet(db, annotator_name(annotator), item))


@router.put("/items/{item}")
async def save_item(request: Request, item: str, annotator: str = DEFAULT_ANNOTATOR) -> Response:
    work = await read_body(request, Work)

    def save() -> None:
        with _gold(request) as db:
            editing.save(db, annotator_name(annotator), item, work.state, work.sentences)

    await run_in_threadpool(save)
    return Response(status_code=204)
