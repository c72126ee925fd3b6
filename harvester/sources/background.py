"""Runs a generator ahead of its consumer, in a thread or in a process of its own."""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, Any, TypeVar

from harvester.errors import HarvestError, TryAgain

T = TypeVar("T")


def in_thread(items: Iterator[T], ahead: int) -> Generator[T, None, None]:
    """The same items, none of which may be None, with up to `ahead` of them made in advance."""
    thread = ThreadPoolExecutor(1)
    try:
        coming = deque(thread.submit(next, items, None) for _ in range(ahead))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
    finally:
        thread.shutdown(cancel_futures=True)


@contextmanager
def in_process(generator: Callable[..., Iterator[T]], *args: object, ahead: int) -> Iterator[Any]:
    """Starts `generator(*args)` at once in a process, and gives an iterator over what it yields.

    Unlike one of `multiprocessing`, the process imports only what the generator needs, and it ends
    by itself when its parent is killed. Items travel through a pipe, never through a file.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # OpenBLAS would start a spinning thread for each core when NumPy loads.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        process_group=0,  # Ctrl-C is for the parent to handle
    ) as process:
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                pickle.dump((generator, args, ahead), process.stdin)
            yield _received(process.stdout)
        finally:
            process.kill()


def _received(pipe: IO[bytes]) -> Iterator[Any]:
    while True:
        try:
            item = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            raise TryAgain(
                "the process that reads the dump has stopped, perhaps for lack of memory (a .zst "
                "file needs up to 2 GiB); free some and run the command again"
            ) from None
        if item is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item


def _serve() -> None:
    def send(item: object) -> None:
        pickle.dump(item, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    try:
        generator, args, ahead = pickle.load(sys.stdin.buffer)
        try:
            for item in in_thread(generator(*args), ahead):
                send(item)
            send(None)
        except (HarvestError, OSError, MemoryError) as error:
            send(error)
    except (BrokenPipeError, EOFError):
        os._exit(1)  # the parent is gone; a normal exit would complain of the unsent output


if __name__ == "__main__":
    _serve()
