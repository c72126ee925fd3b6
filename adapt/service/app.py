"""Assembles the web application."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from adapt.annotation.editing import NoSuchItem
from adapt.annotation.versions import Conflict
from adapt.service import annotating, tagging
from adapt.service.guard import Guard
from adapt.service.serving import ServingCache
from classifier.model_folder import BadModel
from harvester.errors import HarvestError, InputError
from harvester.workspace import Workspace

_STATUSES = ((NoSuchItem, 404), (Conflict, 409), (InputError, 422))
_HERE = Path(__file__).parent
_templates = Jinja2Templates(_HERE / "templates")
_pages = APIRouter(include_in_schema=False)


def create_app(workspace: Workspace, token: str, loopback: bool = True) -> FastAPI:
    """The workspace need not exist: tagging and splitting then use the shipped models."""
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(
        title="cohort-harvest",
        version=version("cohort-harvest"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    app.state.workspace, app.state.serving = workspace, ServingCache(workspace)
    app.include_router(tagging.router)
    app.get("/health")(health)
    app.include_router(annotating.router)
    app.include_router(_pages)
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    for error in (HarvestError, BadModel, sqlite3.OperationalError):
        app.add_exception_handler(error, _explain)
    app.add_middleware(Guard, token=token, loopback=loopback)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.serving):
        yield


def health(request: Request) -> dict[str, str]:
    """Answers when models can be served, and names those for a request with no group."""
    names = {task: request.app.state.serving(task).name for task in ("tagger", "splitter")}
    return {"status": "ok", **names}


def _explain(request: Request, error: Exception) -> Response:
    status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 503)
    return JSONResponse({"detail": str(error)}, status)


@_pages.get("/")
def annotation_page() -> Response:
    return FileResponse(_HERE / "static" / "index.html")


@_pages.get("/docs")
def documentation(request: Request) -> Response:
    return _templates.TemplateResponse(request, "docs.html", {"api": request.app.openapi()})


@_pages.get("/reports")
def list_reports(request: Request) -> Response:
    written = [
        (datetime.fromtimestamp(path.stat().st_mtime, UTC), name)
        for name, path in _reports(request).items()
    ]
    context = {"reports": sorted(written, reverse=True)}
    return _templates.TemplateResponse(request, "reports.html", context)


@_pages.get("/reports/{name}")
def show_report(request: Request, name: str) -> Response:
    if path := _reports(request).get(name):
        return FileResponse(path)
    raise HTTPException(404, "there is no such report; /reports lists them")


def _reports(request: Request) -> dict[str, Path]:
    return {path.name: path for path in request.app.state.workspace.reports.glob("*.html")}
