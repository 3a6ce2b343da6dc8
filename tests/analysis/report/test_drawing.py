import os
import sys
import threading

import pandas as pd
import pytest

from camstudy.analysis.data import Data
from camstudy.analysis.report.drawing import DrawingPool, draw
from camstudy.analysis.results import Figure


def test_figures_drawn_ahead_are_the_same_and_a_failure_is_raised_in_its_turn():
    here, lock = os.getpid(), threading.Lock()

    def crash(canvas):
        if os.getpid() != here:
            os._exit(1)
        canvas.subplots()

    good = [Figure("a", "", lambda canvas, n=n: canvas.subplots().set_title(n)) for n in range(2)]
    failing, crashing = Figure("b", "", lambda canvas: 1 / 0), Figure("c", "", crash)
    good.append(Figure("unsendable", "", lambda canvas, lock=lock: canvas.subplots()))
    files_of = (pool := DrawingPool()).files_of
    with pool:
        pool.start([*good, failing, crashing])
        assert [files_of(figure) for figure in good] == [draw(figure) for figure in good]
        with pytest.raises(ZeroDivisionError):
            files_of(failing)
        assert files_of(crashing) == draw(crashing)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_figure_leaves_with_its_table_and_one_that_reads_the_records_stays(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    here, lock = os.getpid(), threading.Lock()
    data = Data(pd.DataFrame({"participant": ["a"]}), details=lambda _, lock=lock: ["recorded"])

    def titled(words):
        return Figure("a", "", lambda canvas: canvas.subplots().set_title(words()))

    table = titled(lambda: f"{data.participants} {'here' if os.getpid() == here else 'away'}")
    records = titled(lambda: data.details(0)[0])
    with (pool := DrawingPool()):
        pool.start([table, records])
        assert b"away" in pool.files_of(table)["svg"]
        assert b"recorded" in pool.files_of(records)["svg"]
