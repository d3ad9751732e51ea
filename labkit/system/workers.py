"""Runs jobs in worker processes, so that one that hangs or crashes costs only itself."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Told how much is done, and how much there is."""
_MOST_WORKERS = 4
_QUEUED_PER_WORKER = 8


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads are slow to start, and nothing here needs them.
    os.environ.setdefault("OPENPYXL_LXML", "False")  # The same bytes, whether or not lxml is installed.
    gc.set_threshold(50_000)  # Workbooks are many small objects and few cycles.


def can_fork() -> bool:
    """A forked worker starts at once, with all that is loaded. That is safe only on Linux, and with no other thread."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _prepare(memory: int | None) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each thread reserves memory, which would count against the limit.
    tune_process()
    if memory and sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        most, ceiling = in_use + memory, resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (most if ceiling < 0 else min(most, ceiling), ceiling))
        # A worker that runs out of memory is reported by its parent, so its own last words are noise.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _context() -> Any:
    """Forks where it can. A worker that replaces a failed one is spawned, since the pool has threads by then."""
    from multiprocessing import get_context

    def process(**options: Any) -> Any:
        return (get_context("fork") if can_fork() else get_context("spawn")).Process(**options)

    context: Any = copy(get_context("spawn"))
    context.Process = process
    return context


def _start(pool: Any) -> None:
    """Workers inherit this deafness to Ctrl-C. One that was still starting would otherwise print a traceback."""
    if threading.current_thread() is threading.main_thread():
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            _ = pool.active
        finally:
            signal.signal(signal.SIGINT, handler)


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], *, seconds: float | None = None, memory: int | None = None
) -> Generator[Result | Exception, None, None]:
    """Each item's result, in order; or the exception that it raised, or that says it ran too long or crashed."""
    from pebble import CONSTS, ProcessPool

    CONSTS.sleep_unit = 0.02  # Its tenth of a second is waited out as a pool stops.
    workers = min(_MOST_WORKERS, os.cpu_count() or 1)
    pool: Any = ProcessPool(workers, initializer=_prepare, initargs=[memory], context=_context())
    pending: deque[Any] = deque()

    def oldest() -> Result | Exception:
        future = pending.popleft()
        result: Result | Exception = future.exception() or future.result()
        return result

    try:
        _start(pool)
        for item in items:
            pending.append(pool.schedule(work, [item], timeout=seconds))
            if len(pending) >= workers * _QUEUED_PER_WORKER:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.stop()
        pool.join()


def ran_away(error: BaseException) -> bool:
    """Whether a job was stopped for its time or memory, or crashed, rather than raising an error of its own."""
    from pebble import ProcessExpired

    return isinstance(error, TimeoutError | MemoryError | ProcessExpired)


def results_of(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For jobs that stand or fall together."""
    with closing(in_parallel(work, items)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome
