import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest

from tests.adapt.service.client import TOKEN, Client

# Neither browser may call home: no name resolves, and Firefox's own services are off.
CHROMIUM_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "services.settings.server": "data:,",
}


@pytest.fixture
def serve():
    """Starts the service on a free loopback port, in this process, and gives a client for it."""
    uvicorn = pytest.importorskip("uvicorn")
    pytest.importorskip("fastapi")
    from adapt.service.app import create_app

    @contextmanager
    def running(workspace, loopback=True, port=0):
        server = uvicorn.Server(
            uvicorn.Config(create_app(workspace, TOKEN, loopback), log_config=None)
        )
        with socket.create_server(("127.0.0.1", port)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}")

            def stop():
                server.should_exit = True
                thread.join()

            client.stop = stop
            try:
                yield client
            finally:
                stop()

    with ExitStack() as stack:
        yield lambda *args, **how: stack.enter_context(running(*args, **how))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    playwright = pytest.importorskip("playwright.sync_api")
    names = (request.param, f"{request.param}-browser", f"{request.param}-esr")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip(f"needs {request.param} on PATH")
    with playwright.sync_playwright() as driver:
        if request.param == "chromium":
            started = driver.chromium.launch(executable_path=program, args=CHROMIUM_OFFLINE)
        else:
            # This channel drives a stock Firefox, over WebDriver BiDi.
            started = driver.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=FIREFOX_OFFLINE
            )
        try:
            started.new_context().close()
        except playwright.Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(
                "needs the Playwright of the extra test-all, which this Firefox understands"
            )
        yield started
        started.close()


@pytest.fixture
def new_page(browser):
    """Opens a tab beside another, or a browser that remembers nothing.

    Fails the test on any script error, dialog, or request to another host.
    """
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults = []

    def open_tab(beside=None):
        size = {"width": 1024, "height": 600}
        context = (
            beside.context if beside else stack.enter_context(browser.new_context(viewport=size))
        )
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url),
        )
        return page

    with ExitStack() as stack:
        yield open_tab
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
