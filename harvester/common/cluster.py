"""A Dask cluster as a back end of joblib. Nothing else imports Dask."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from joblib import ParallelBackendBase

from harvester.common.console import log
from harvester.errors import InputError, MissingExtra, TryAgain

try:
    import dask
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise MissingExtra.named("cluster", "--cluster") from None

_CONNECT_SECONDS = 10
# A task carries its models and sentences with it, so that a worker that dies takes nothing along.
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


class Cluster(ParallelBackendBase):
    """joblib's own Dask back end waits for ever on a task that keeps killing its workers."""

    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__(nesting_level=0)
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        # With one job, joblib would do the work on this machine.
        return max(n_jobs, 2)

    def submit(self, func: Callable[[], object], callback: Any = None) -> Future:
        future = self._client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> object:
        try:
            return future.result()
        except KilledWorker:
            raise TryAgain(
                "one task stopped several workers, perhaps for lack of memory; give each a higher "
                "--memory-limit and run the command again"
            ) from None
        except CancelledError:
            raise TryAgain(
                "the cluster's scheduler has gone; start it and run the command again"
            ) from None


@contextmanager
def connected(address: str) -> Iterator[tuple[Cluster, int]]:
    """The cluster, and how many tasks it can run at once."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise TryAgain(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from None
    except (ValueError, TypeError):
        raise InputError(
            f"{address} is no scheduler's address; give tcp://HOST:PORT, or tls://HOST:PORT with "
            "certificates in Dask's configuration"
        ) from None
    with client, dask.config.set(_SETTINGS):
        if not client.nthreads():
            log(f"waiting for a worker; start one with `dask worker {address}`")
            client.wait_for_workers(1)
        _require_same_version(client)
        yield Cluster(client), sum(client.nthreads().values())


def _require_same_version(client: Client) -> None:
    """Another version might anonymise otherwise."""
    ours = metadata.version("cohort-harvest")
    for worker, theirs in client.run(metadata.version, "cohort-harvest", on_error="return").items():
        if theirs != ours:
            raise InputError(
                f"the worker at {worker} lacks cohort-harvest {ours}; start it from the same "
                "environment as this command"
            )
