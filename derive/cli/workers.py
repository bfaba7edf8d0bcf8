"""Runs a job on each item in processes of its own, and ends any that takes too long."""

import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, NamedTuple

_MOST_WORKERS = 30
"""Windows waits on no more than 63 handles."""
_HAS_TIMER = hasattr(signal, "setitimer")
_PATIENCE = 20 if _HAS_TIMER else 1
"""The limit is on processor time. A job that only waits is ended at this multiple of it."""


class Lost(NamedTuple):
    """In place of a result."""

    timed_out: bool


class _Worker:
    def __init__(self, job: Callable[[Any], Any], seconds: float) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(
            target=_serve, args=(job, theirs, seconds), daemon=True
        )
        self.process.start()
        theirs.close()

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(job: Callable[[Any], Any], pipe: Any, seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent
    with suppress(EOFError, OSError):
        while parent.sentinel not in wait([pipe, parent.sentinel]):
            item = pipe.recv()
            if _HAS_TIMER:
                signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal ends the process.
            pipe.send(job(item))


def results(
    job: Callable[[Any], Any], items: Sequence[Any], seconds: float
) -> Iterator[tuple[int, Any]]:
    """Each item's place and result, or a `Lost`, as they come. The job must survive pickling."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    waiting = deque(enumerate(items))
    idle: list[_Worker] = []
    busy: dict[_Worker, tuple[int, float]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < min(cores or 1, _MOST_WORKERS):
                worker, (place, item) = (
                    idle.pop() if idle else _Worker(job, seconds),
                    waiting.popleft(),
                )
                busy[worker] = place, time.monotonic() + _PATIENCE * seconds
                with suppress(OSError):  # A worker that has died is found by reading from it.
                    worker.pipe.send(item)
            soonest = min(deadline for _, deadline in busy.values())
            ready = wait([worker.pipe for worker in busy], min(soonest - time.monotonic(), 3600))
            for worker, (place, deadline) in list(busy.items()):
                if worker.pipe in ready or time.monotonic() >= deadline:
                    result = _received(worker)
                    del busy[worker]
                    if isinstance(result, Lost):
                        worker.end()
                    else:
                        idle.append(worker)
                    yield place, result
    finally:
        for worker in (*idle, *busy):
            worker.end()


def _received(worker: _Worker) -> Any:
    try:
        return worker.pipe.recv() if worker.pipe.poll() else Lost(timed_out=True)
    except (EOFError, OSError):
        worker.process.join(1)
        return Lost(timed_out=_HAS_TIMER and worker.process.exitcode == -signal.SIGPROF)
