"""Draws a report's figures on other cores while its analyses run, where the system can fork.

On Windows and macOS a new process takes longer to start than a few figures take to draw, so there
they are drawn one after another. The files are the same either way.
"""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

import cloudpickle

from camstudy.analysis.data import Data
from camstudy.analysis.results import Figure

LIMIT_PROCESSES = 4
Files = dict[str, bytes]


def draw(figure: Figure) -> Files:
    """A figure's files for the report, by suffix."""
    return figure.render("svg", "pdf")


class DrawingPool:
    """Draws figures ahead while it is entered. Enter it early, since matplotlib is slow to load."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._started: dict[int, tuple[Figure, Future[Files]]] = {}

    def __enter__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
        if cores > 1 and not multiprocessing.current_process().daemon:
            import_module("pandas")  # Once, since every process needs it.
            forking = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(min(cores, LIMIT_PROCESSES), forking, _begin)
            self._pool.submit(int)  # The first task starts every process.

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def start(self, figure: Figure) -> None:
        """Begin to draw a figure elsewhere, if it can be sent there."""
        if self._pool:
            with suppress(Exception):  # A plug-in's figure may hold anything.
                _Packer(sent := io.BytesIO()).dump(figure)
                self._started[id(figure)] = figure, self._pool.submit(_draw_sent, sent.getvalue())

    def files_of(self, figure: Figure) -> Files:
        """Wait for a figure's files, or draw it now."""
        _, future = self._started.pop(id(figure), (figure, None))
        # A figure that failed is drawn again here, so that its error can say where it arose.
        return draw(figure) if future is None or future.exception() else future.result()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Packs a figure with its table, but not with the records behind the table."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Data):
            return Data.__new__, (Data,), vars(thing) | {"details": None, "_frames": None}
        return super().reducer_override(thing)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for name in ("backends.backend_pdf", "backends.backend_svg", "figure", "style"):
        import_module(f"matplotlib.{name}")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw_sent(sent: bytes) -> Files:
    return draw(pickle.loads(sent))
