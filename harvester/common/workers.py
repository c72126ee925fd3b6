"""Spreads work over the processes of this machine, or over a cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from harvester.errors import TryAgain

Task = TypeVar("Task")
Result = TypeVar("Result")

# Starting the workers costs about as much as preparing this many posts.
WORTH_WORKERS = 2000
# One process reads and stores for all workers, and cannot keep more than these busy.
MAX_DEFAULT_JOBS = 8

_cluster: ContextVar[tuple[Any, int] | None] = ContextVar("cluster", default=None)


def default_jobs() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(allowed) if allowed else os.cpu_count() or 1, MAX_DEFAULT_JOBS)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within it, `spread` works on the Dask cluster at this address, if one is given."""
    if not address:
        yield
        return
    from harvester.common.cluster import connected

    with connected(address) as cluster:
        token = _cluster.set(cluster)
        try:
            yield
        finally:
            _cluster.reset(token)


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None = None
) -> Iterator[Result]:
    """The results in order, as they come. Only the first call pays to start local workers."""
    backend, capacity = _cluster.get() or (None, default_jobs())
    jobs = jobs or capacity
    if jobs == 1 and not backend:
        yield from map(work, tasks)
        return
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    # It would report the tasks that an error or Ctrl-C has left undone, after our own message.
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator", UserWarning)
    parallel = Parallel(
        jobs,
        backend,
        return_as="generator",
        batch_size=1,
        max_nbytes=None,  # or else large arguments may pass through temporary files
        initializer=_follow,
        initargs=(os.getpid(),),
    )
    try:
        yield from parallel(map(delayed(work), tasks))
    except BrokenExecutor:
        raise TryAgain(
            "a worker process has stopped, perhaps for lack of memory; run the command again, "
            "with fewer --jobs if it recurs"
        ) from None


def _follow(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
