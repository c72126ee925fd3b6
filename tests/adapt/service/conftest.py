import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest

from tests.adapt.service.client import TOKEN, Client


@pytest.fixture
def serve():
    """Starts the service on a free loopback port, in this process, and gives a client for it."""
    uvicorn = pytest.importorskip("uvicorn")
    pytest.importorskip("fastapi")
    from adapt.service.app import create_app

    @contextmanager
    def running(workspace, loopback=True):
        server = uvicorn.Server(
            uvicorn.Config(create_app(workspace, TOKEN, loopback), log_config=None)
        )
        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield Client(f"http://127.0.0.1:{listener.getsockname()[1]}")
            finally:
                server.should_exit = True
                thread.join()

    with ExitStack() as stack:
        yield lambda *args, **how: stack.enter_context(running(*args, **how))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(executable_path=chromium, args=[offline])


@pytest.fixture
def page(browser):
    """Fails the test on any script error, dialog, or request to another host."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url),
        )
        yield page
    assert not faults
