"""Spreads work over the processes of this machine, or over a cluster."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from harvester.errors import TryAgain

Task = TypeVar("Task")
Result = TypeVar("Result")

# One process reads and stores for all workers, and cannot keep more than these busy.
MAX_DEFAULT_JOBS = 8
# Work that ends sooner than this would be over before a worker had started.
WORTH_WORKERS_SECONDS = 0.2
_TASKS_IN_HAND = 3  # for each worker, so that none waits for its next
_RESULTS_WAITING = 8  # for each worker, behind a slow task or a slow consumer
_HUGE_PAGES = "glibc.malloc.hugetlb=1"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_cluster: ContextVar[tuple[Any, int] | None] = ContextVar("cluster", default=None)


def default_jobs() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(allowed) if allowed else os.cpu_count() or 1, MAX_DEFAULT_JOBS)


def capacity() -> int:
    """How many tasks `spread` runs at once by default."""
    return (_cluster.get() or (None, default_jobs()))[1]


def free_memory() -> int:
    """Bytes that this machine has to spare, within what a container or a batch job allows."""
    import psutil

    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        for entry in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(entry.split(":", 2)[2].lstrip("/"))
            for each in (group, *group.parents):
                for file in f"{each}/memory.max", f"memory/{each}/memory.limit_in_bytes":
                    with suppress(OSError, ValueError):
                        limits.append(int(Path("/sys/fs/cgroup", file).read_text()))
    return min(limits)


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


def batches(
    items: Iterable[Task], most: int, size: Callable[[Task], int] = lambda item: 1
) -> Iterator[list[Task]]:
    """Lists whose sizes add up to about `most`. What came before an error is yielded before it."""
    batch: list[Task] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            if (total := total + size(item)) >= most:
                yield batch
                batch, total = [], 0
    except Exception:
        yield from filter(None, [batch])
        raise
    yield from filter(None, [batch])


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None = None
) -> Generator[Result, None, None]:
    """The results of long tasks, in order. Only the first call pays to start local workers."""
    cluster, _ = _cluster.get() or (None, 0)
    jobs = jobs or capacity()
    if jobs == 1 and not cluster:
        yield from map(work, tasks)
        return
    with _Queue(jobs, cluster) as queue:
        for task in tasks:
            while queue.is_full():
                yield from queue.after_next_to_end()
            queue.send(work, task)
        yield from queue.results(leaving=0)


def share(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int | None = None,
    at_once: bool = False,
) -> Generator[Result, None, None]:
    """The results of a stream of short tasks, in order and in flat memory.

    This process is one of the `jobs`. The others start when the work proves to be what takes the
    time, or `at_once`, and get tasks only when they are ready, so a small input never waits for
    them. `work` travels with each task: let it load what is large through a cache.
    """
    helpers = (jobs or default_jobs()) - 1
    if not helpers:
        yield from map(work, tasks)
        return
    trials: list[Future] = []
    working, since = 0.0, None
    with _Queue(helpers) as queue, _short_turns():
        try:
            for task in tasks:
                worth = since and working > max(
                    WORTH_WORKERS_SECONDS, (time.monotonic() - since) * 2 / 3
                )
                if not trials and (at_once or worth):
                    trials = queue.rehearse(work, task)
                if any(trial.done() for trial in trials) and not queue.is_full():
                    queue.send(work, task)
                else:
                    start = time.thread_time()
                    queue.add(work(task))
                    # The first task loads the models, which tells nothing of the others.
                    working += time.thread_time() - start if since else 0
                    since = since or time.monotonic()
                yield from queue.results(leaving=2 * _RESULTS_WAITING * helpers)
        except Exception:
            yield from queue.results(leaving=0)  # what came before a bad record
            raise
        yield from queue.results(leaving=0)


def on_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None = None
) -> Generator[Result, None, None]:
    """`share` for work that mostly runs without the interpreter's lock, as compiled loops do.

    Threads start at once and load nothing. A lone task needs none.
    """
    jobs = jobs or default_jobs()
    if jobs == 1:
        yield from map(work, tasks)
        return
    threads, tasks = ThreadPoolExecutor(jobs), iter(tasks)
    held = list(islice(tasks, 1))
    try:
        with _Queue(jobs, threads) as queue, _short_turns():
            try:
                for task in tasks:
                    for each in (*held, task):
                        queue.send(work, each)
                    held = []
                    yield from queue.results(leaving=_TASKS_IN_HAND * jobs)
            except Exception:
                # What came before a bad record.
                yield from chain(map(work, held), queue.results(leaving=0))
                raise
            yield from queue.results(leaving=0)
    finally:
        threads.shutdown(cancel_futures=True)
    yield from map(work, held)


@contextmanager
def in_thread(items: Iterator[Result], ahead: int) -> Iterator[Iterator[Result]]:
    """The same items, none of which may be None. Up to `ahead` are made in advance, from now on."""

    def arriving() -> Iterator[Result]:
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item

    thread = ThreadPoolExecutor(1)
    try:
        with _short_turns():
            coming = deque(thread.submit(next, items, None) for _ in range(ahead))
            yield arriving()
    finally:
        thread.shutdown(cancel_futures=True)


class _Queue:
    """Tasks in the order given. `joblib.Parallel` would run on however many results pile up."""

    def __init__(self, workers: int, cluster: Any = None) -> None:
        self._workers, self._cluster = workers, cluster
        self._pool: Any = None
        self._futures: deque[Future] = deque()
        self._rehearsals: list[Future] = []

    def __enter__(self) -> "_Queue":
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._pool and not all(f.done() for f in (*self._futures, *self._rehearsals)):
            self._pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise TryAgain(
                "a worker process has stopped, perhaps for lack of memory; run the command again, "
                "with fewer --jobs if it recurs"
            ) from None

    def is_full(self) -> bool:
        return sum(not future.done() for future in self._futures) >= _TASKS_IN_HAND * self._workers

    def send(self, work: Callable, task: object) -> None:
        self._futures.append((self._cluster or self._local()).submit(work, task))

    def rehearse(self, work: Callable, task: object) -> list[Future]:
        """Has the workers load all that the task needs. Their results are not used."""
        self._rehearsals = [self._local().submit(work, task) for _ in range(self._workers)]
        return self._rehearsals

    def add(self, result: object) -> None:
        self._futures.append(Future())
        self._futures[-1].set_result(result)

    def results(self, leaving: int) -> Iterator[Any]:
        """Those that are ready, and more until no more than `leaving` are left."""
        while self._futures and (self._futures[0].done() or len(self._futures) > leaving):
            self._futures[0].result()  # a failure stays at the head, and so lets nothing pass
            yield self._futures.popleft().result()

    def after_next_to_end(self) -> Iterator[Any]:
        wait([f for f in self._futures if not f.done()], return_when=FIRST_COMPLETED)
        return self.results(leaving=_RESULTS_WAITING * self._workers)

    def _local(self) -> Any:
        if not self._pool:
            from joblib.externals.loky import get_reusable_executor

            threads = str(max((os.cpu_count() or 1) // max(self._workers, default_jobs()), 1))
            environment = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
            # Where glibc allocates, a 2 GiB window is filled a third faster in huge pages.
            environment["GLIBC_TUNABLES"] = os.environ.get("GLIBC_TUNABLES", _HUGE_PAGES)
            self._pool = get_reusable_executor(
                self._workers,
                timeout=300,
                initializer=_follow,
                initargs=(os.getpid(),),
                env=environment,
            )
        return self._pool


@contextmanager
def _short_turns() -> Iterator[None]:
    """A thread that feeds a pipe or unpacks a file needs the interpreter often, and briefly."""
    usual, short = sys.getswitchinterval(), 0.0001
    if usual < 2 * short:
        yield
        return
    sys.setswitchinterval(short)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _follow(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
