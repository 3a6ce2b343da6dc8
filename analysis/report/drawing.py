"""Draws a report's figures on several cores, where the system can fork.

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
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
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
    """Draws figures ahead while it is entered.

    Enter it early. One process then loads matplotlib, and later forks those that draw.
    """

    def __init__(self) -> None:
        self._loader: ProcessPoolExecutor | None = None
        self._started: dict[int, tuple[Future[list[Files | None]], int]] = {}

    def __enter__(self) -> None:
        if _cores() > 1 and not multiprocessing.current_process().daemon:
            import_module("pandas")  # Once, since both processes need it.
            self._loader = _processes(1)
            self._loader.submit(_load)

    def __exit__(self, *_: object) -> None:
        if self._loader:
            self._loader.shutdown(cancel_futures=True)
        self._loader = None

    def start(self, figures: Sequence[Figure]) -> None:
        """Begin to draw figures elsewhere. Each must then be collected with ``files_of``."""
        if self._loader and figures:
            with suppress(BrokenExecutor):
                future = self._loader.submit(_draw_all, list(map(_packed, figures)))
                self._started = {id(figure): (future, i) for i, figure in enumerate(figures)}

    def files_of(self, figure: Figure) -> Files:
        """Wait for a figure's files, or draw it now."""
        future, i = self._started.pop(id(figure), (None, 0))
        files = future.result()[i] if future and not future.exception() else None
        # A figure that failed is drawn again here, so that its error can say where it arose.
        return files or draw(figure)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Packs a figure with its table, but not with the records behind the table."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Data):
            return Data.__new__, (Data,), vars(thing) | {"details": None, "_frames": None}
        return super().reducer_override(thing)


def _packed(figure: Figure) -> bytes:
    """Empty if the figure holds something that cannot be sent, as a plug-in's may."""
    with suppress(Exception):
        _Packer(packed := io.BytesIO()).dump(figure)
        return packed.getvalue()
    return b""


def _cores() -> int:
    return min(len(os.sched_getaffinity(0)), LIMIT_PROCESSES) if sys.platform == "linux" else 1


def _processes(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _load() -> None:
    """Load what every figure needs: matplotlib and its fonts."""
    draw(Figure("", "", lambda canvas: canvas.text(0, 0, "0")))


def _draw_all(packed: list[bytes]) -> list[Files | None]:
    with _processes(min(_cores(), len(packed))) as pool:
        futures = [pool.submit(_draw_packed, one) for one in packed]
        return [None if future.exception() else future.result() for future in futures]


def _draw_packed(packed: bytes) -> Files:
    return draw(pickle.loads(packed))
