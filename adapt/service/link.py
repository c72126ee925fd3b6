"""What keeps the page's link the same from one run to the next.

A browser keeps unsent work by address, and needs the token to send it.
"""

import hashlib
import secrets

import platformdirs

from harvester.common.console import log
from harvester.corpus.key import make_key, read_key
from harvester.workspace import Workspace

# Below the ports that systems hand out to outgoing connections.
_PORTS = range(20_000, 32_000)


def workspace_name(workspace: Workspace) -> str:
    """Tells workspaces apart without giving their paths away."""
    return hashlib.blake2b(bytes(workspace.path.resolve()), digest_size=6).hexdigest()


def usual_port(workspace: Workspace) -> int:
    """The one to try first when any will do."""
    return _PORTS[int(workspace_name(workspace), 16) % len(_PORTS)]


def lasting_token(workspace: Workspace) -> str:
    """From a secret in the user's own folder, so a copy of the workspace does not hold it."""
    path = platformdirs.user_config_path("cohort-harvest") / "link-secret"
    try:
        if not path.exists():
            make_key(path)
        return read_key(path).digest("link", workspace_name(workspace), 16).hex()
    except OSError as error:
        log(f"{path}: {error.strerror}, so this link ends with this run; set HARVEST_TOKEN.")
        return secrets.token_hex(16)
