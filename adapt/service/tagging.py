"""Tagging and splitting, each with the model that serves the group at that moment."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, cast

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

from adapt.models.base import Splitter, Tagger
from adapt.pipeline.texts import Pipeline, TaggedSentence
from adapt.service.bodies import described, json_response, read_body
from adapt.service.serving import ServingCache

MAX_TEXTS = 1000
# Less takes a few milliseconds, and threads would lose more than that waiting for one another.
CHARACTERS_FOR_A_THREAD = 20_000
MAX_WAITING = 64  # requests with more than that

router = APIRouter()


# Unknown fields are refused, or a mistyped `group` would quietly get the pooled model.
class OneText(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    group: str | None = None


class ManyTexts(msgspec.Struct, forbid_unknown_fields=True):
    texts: Annotated[list[str], msgspec.Meta(max_length=MAX_TEXTS)]
    group: str | None = None


_SEVERAL = ManyTexts(["Hi there.", "It works. Good."], "young")


class PlainSentence(msgspec.Struct, gc=False):
    text: str
    start: int
    end: int


class Tagged(msgspec.Struct):
    sentences: list[TaggedSentence]
    model: str
    splitter: str


class Split(msgspec.Struct):
    sentences: list[PlainSentence]
    model: str


class TaggedBatch(msgspec.Struct):
    results: list[Tagged]


class SplitBatch(msgspec.Struct):
    results: list[Split]


def tag_texts(serving: ServingCache, texts: list[str], group: str | None) -> list[Tagged]:
    tagger, splitter = serving("tagger", group), serving("splitter", group)
    pipeline = Pipeline(cast(Tagger, tagger.model), cast(Splitter, splitter.model), jobs=1)
    return [Tagged(each, tagger.name, splitter.name) for each in pipeline.tag_texts(texts)]


def split_texts(serving: ServingCache, texts: list[str], group: str | None) -> list[Split]:
    name, splitter = serving("splitter", group)
    return [
        Split([PlainSentence(text[start:end], start, end) for start, end in spans], name)
        for text, spans in zip(texts, cast(Splitter, splitter).split(texts), strict=True)
    ]


class OneAtATime:
    """Long texts take turns, so memory holds the work of one however many arrive.

    They would gain nothing from running together, since the process has one core.
    """

    def __init__(self) -> None:
        # Always the same thread, because each thread keeps memory that it has freed.
        self._thread = ThreadPoolExecutor(1)
        self._waiting = 0

    async def __call__(self, work: Callable[[], Response]) -> Response:
        if self._waiting >= MAX_WAITING:
            reason = f"{MAX_WAITING} long requests are waiting; send this one when they are done"
            raise HTTPException(503, reason, {"Retry-After": "5"})
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        finally:
            self._waiting -= 1


async def _answer(
    request: Request,
    body: OneText | ManyTexts,
    work: Callable[[ServingCache, list[str], str | None], list],
) -> Response:
    texts = body.texts if isinstance(body, ManyTexts) else [body.text]

    def respond() -> Response:
        results = work(request.app.state.serving, texts, body.group)
        return json_response({"results": results} if isinstance(body, ManyTexts) else results[0])

    if sum(map(len, texts)) < CHARACTERS_FOR_A_THREAD:
        return respond()
    return await request.app.state.long_texts(respond)


@router.post("/tag", openapi_extra=described(OneText, Tagged, OneText("It works.", "female")))
async def tag(request: Request) -> Response:
    """Splits and tags a text. Offsets count code points, and ends are exclusive."""
    return await _answer(request, await read_body(request, OneText), tag_texts)


@router.post(
    "/split", openapi_extra=described(OneText, Split, OneText("We met Dr. Voss. She left."))
)
async def split(request: Request) -> Response:
    """Finds a text's sentences."""
    return await _answer(request, await read_body(request, OneText), split_texts)


@router.post("/tag/batch", openapi_extra=described(ManyTexts, TaggedBatch, _SEVERAL))
async def tag_batch(request: Request) -> Response:
    """Like /tag, for many texts of one group, all with the same models."""
    return await _answer(request, await read_body(request, ManyTexts), tag_texts)


@router.post("/split/batch", openapi_extra=described(ManyTexts, SplitBatch, _SEVERAL))
async def split_batch(request: Request) -> Response:
    """Like /split, for many texts of one group, all with the same model."""
    return await _answer(request, await read_body(request, ManyTexts), split_texts)
