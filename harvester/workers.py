"""Spreads work on posts over processes."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from harvester.errors import TryAgain

Task = TypeVar("Task")
Result = TypeVar("Result")

# Starting the workers costs about as much as preparing this many posts.
WORTH_WORKERS = 2000
# One process reads and stores for all workers, and cannot keep more than these busy.
MAX_DEFAULT_JOBS = 8


def default_jobs() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(allowed) if allowed else os.cpu_count() or 1, MAX_DEFAULT_JOBS)


def spread(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> Iterable[Result]:
    """The results in order. Workers outlive the call, so only the first call pays to start them."""
    if jobs == 1:
        return map(work, tasks)
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    # Without `max_nbytes=None`, joblib may pass large arguments through temporary files.
    parallel = Parallel(
        jobs, batch_size=1, max_nbytes=None, initializer=_follow, initargs=(os.getpid(),)
    )
    try:
        return parallel(map(delayed(work), tasks))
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
