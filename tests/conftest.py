import json
import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Keeps tests away from the user's key, workspace and credentials, and off the network."""
    home = tmp_path_factory.mktemp("home")
    # The key chooses surrogates and divides authors, so with a random one, runs would differ.
    (home / "key").write_text("5eed" * 16)
    look_up = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in (None, "localhost", "127.0.0.1", "::1"), f"a test called {host}"
        return look_up(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("HARVEST_", "praw_"))]:
            patch.delenv(name)
        patch.setenv("HARVEST_KEY_FILE", str(home / "key"))
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setattr(socket, "getaddrinfo", loopback_only)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora, which lies beside the checkout or nowhere."""
    if not SHARED.is_dir():
        pytest.skip("needs the real corpora in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def harvest():
    """Runs the command in this process and checks its exit status. `--json` fills `.json`."""
    from cli import app

    def run(*args, status=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, args)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in args and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run
