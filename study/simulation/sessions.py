"""Whole simulated sessions, frames and all, written to a data folder."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.params import Files
from camstudy.participants.observers import Observer
from camstudy.participants.recording.recorder import open_session
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.simulation.hardware import SimulatedHardware
from camstudy.study.study import Study, reopen_study

WORKER_START_S = 4.0
"""Other processes are worth starting only for more work than this."""


def simulate_session(study: Study, folder: Path, slot: int, seed: int, null: bool) -> list[str]:
    """Simulate the participant of one slot; any warnings."""
    extra = {"observer": "null" if null else "declared", "seed": seed}
    with open_session(
        folder, study.snapshot, f"sim{slot:02d}", "simulated", slot=slot, extra=extra
    ) as recorder:
        run_on_hardware(study, recorder, SimulatedHardware(Observer(seed, slot, null), study.lens))
    return list(recorder.notes)


def simulate_sessions(
    study: Study, folder: Path, count: int, seed: int, null: bool = False, jobs: int | None = None
) -> Iterator[list[str]]:
    """Simulate slots 1 to ``count``, giving each one's warnings as it ends."""
    from joblib import Parallel, cpu_count, delayed

    if (folder / "sessions" / "simulated" / "sim01").exists():
        raise UserError(
            "this folder already holds simulated sessions",
            place=str(folder),
            remedy="Give another folder with --data.",
        )
    started_s = time.perf_counter()
    yield simulate_session(study, folder, 1, seed, null)
    rest, jobs = range(2, count + 1), jobs or cpu_count()
    if jobs == 1 or (time.perf_counter() - started_s) * (count - 1) < 3 * WORKER_START_S:
        yield from (simulate_session(study, folder, slot, seed, null) for slot in rest)
        return
    path, folder = study.protocol.path.absolute(), folder.absolute()
    files = replace(study.protocol.files, folder=path.parent, named=set(), plugins=nullcontext())
    work = (delayed(_simulate_in_worker)(path, files, folder, slot, seed, null) for slot in rest)
    for outcome in Parallel(min(jobs, len(rest)), return_as="generator_unordered")(work):
        if isinstance(outcome, UserError):
            raise outcome
        yield outcome


def _simulate_in_worker(
    path: Path, files: Files, folder: Path, slot: int, seed: int, null: bool
) -> list[str] | UserError:
    try:
        with reopen_study(path, files) as study:
            return simulate_session(study, folder, slot, seed, null)
    except UserError as error:
        return error
