"""Checking, planning, simulating and running a study from Python."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from camstudy.analysis.report.output import check_folder, write_folder
from camstudy.api._common import check_choice, check_counts, data_frame, python_warning
from camstudy.core.errors import UserError
from camstudy.core.progress import Progress, quietly
from camstudy.core.tables import csv_text
from camstudy.protocols.schedule_table import schedule_header, schedule_rows
from camstudy.study.abilities import ANY_ENGINE, WINDOW
from camstudy.study.checks import opening
from camstudy.study.checks.endings import check_endings
from camstudy.study.checks.resuming import study_as_run, study_to_resume
from camstudy.study.checks.review import review_study
from camstudy.study.desktop.run import WindowOptions, run_in_window
from camstudy.study.needs import check_stage
from camstudy.study.simulation.sessions import simulate_sessions
from camstudy.study.study import Study

_OBSERVERS = ("declared", "null")


class OpenStudy:
    """A protocol with its plug-ins, as ``open_study`` gives it. Each method is one command.

    Attributes
    ----------
    name, slots
        The protocol's name, and its planned number of participants.

    Examples
    --------
    >>> import camstudy
    >>> camstudy.open_study("locomotion-mode").name
    'locomotion-mode'
    """

    def __init__(self, study: Study, warn: Callable[[str], None], progress: Progress) -> None:
        self.name, self.slots = study.protocol.name, study.protocol.slots
        self._study, self._warn, self._progress = study, warn, progress

    def __repr__(self) -> str:
        return f"<OpenStudy {self.name}: {self.slots} slots>"

    def check(self, *, stimuli: bool = False) -> list[str]:
        """Rehearse the study and return its warnings. A mistake raises ``UserError``.

        Parameters
        ----------
        stimuli
            Also look for identical conditions, lost targets and giveaways. This is slower.

        Examples
        --------
        >>> import camstudy
        >>> camstudy.open_study("locomotion-mode").check()
        []
        """
        with self._study as study:
            return review_study(study, stimuli, self._progress).warnings

    def plan(self, slots: int | None = None) -> Any:
        """The schedule as a DataFrame with one row for each trial, as ``plan --csv`` prints it.

        Parameters
        ----------
        slots
            Give slots 1 to this one. By default, all that the protocol plans.

        Examples
        --------
        >>> import camstudy
        >>> list(camstudy.open_study("locomotion-mode").plan(slots=1).columns[:4])
        ['slot', 'part', 'block', 'trial']
        """
        check_counts(slots=slots)
        protocol, numbers = self._study.protocol, range(1, (slots or self.slots) + 1)
        rows = [row for slot in numbers for row in schedule_rows(protocol, slot)]
        return data_frame((schedule_header(protocol), rows))

    def simulate(
        self,
        participants: int | None = None,
        *,
        data: str | Path,
        seed: int = 1,
        observer: str = "declared",
        jobs: int | None = None,
    ) -> int:
        """Record sessions of simulated observers, ``sim01`` onwards, and return how many.

        Parameters
        ----------
        participants
            How many. By default, one for each slot.
        data
            The data folder to write. It must not hold simulated sessions yet.
        seed
            The observers' seed. The schedule has its own, in the protocol.
        observer
            ``"declared"`` answers as the protocol's ``simulate`` says, and ``"null"`` guesses.
        jobs
            The most processes to use. By default, one for each core.

        Examples
        --------
        >>> import camstudy
        >>> camstudy.open_study("locomotion-mode").simulate(participants=1, data="data")
        1
        """
        check_counts(participants=participants, jobs=jobs)
        check_choice("observer", observer, _OBSERVERS)
        with study_as_run(self._study, Path(data), self._warn) as study:
            check_endings(study)
            count = participants or self.slots
            sessions = simulate_sessions(study, Path(data), count, seed, observer == "null", jobs)
            for notes in self._progress(sessions, "Simulating", count):
                for text in notes:
                    self._warn(text)
        return count

    def power(
        self,
        participants: int | Iterable[int] = (),
        *,
        studies: int = 400,
        seed: int = 1,
        observer: str = "declared",
        out: str | Path | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Any:
        """The share of simulated studies in which each planned test is significant.

        Returns the DataFrame of ``power.csv``, with a row for each test and sample size. Its
        ``attrs`` hold a ``title``, and a ``note`` that says how to read it.

        Parameters
        ----------
        participants
            The sample sizes to try, which are rounded up to whole counterbalancing cycles. By
            default, several up to twice the plan.
        studies
            How many studies to simulate.
        seed, observer, jobs
            As for ``simulate``. The ``"null"`` observer gives the false-positive rate.
        out
            A folder for the table and its figure. By default, nothing is written.
        scheduler
            The address of a Dask scheduler whose workers run the studies, in place of ``jobs``.

        Examples
        --------
        >>> import camstudy
        >>> study = camstudy.open_study("locomotion-mode")
        >>> table = study.power(participants=[12], studies=2, jobs=1)
        >>> bool(table["power"].between(0, 1).all())
        True
        """
        from camstudy.study.simulation.power import estimate_power

        sizes = list(participants) if isinstance(participants, Iterable) else [participants]
        for size in sizes or [1]:
            check_counts(participants=size, studies=studies, jobs=jobs)
        check_choice("observer", observer, _OBSERVERS)
        if out:
            check_folder(Path(out), "power", ["power.csv", "power.svg", "power.pdf"])
        run = {"studies": studies, "jobs": jobs or -1, "progress": self._progress}
        run["scheduler"] = scheduler
        with self._study as study:
            result = estimate_power(study, sizes, seed, observer == "null", self._warn, **run)
        table = result.tables[0]
        rows = [[*row.values(), observer, True] for row in table.rows]
        sheet = [*table.columns, "observer", "simulated"], rows
        if out:
            drawn = {f"power.{s}": x for s, x in result.figures[0].render("svg", "pdf").items()}
            write_folder(Path(out), "power", {"power.csv": csv_text(*sheet)} | drawn)
        frame = data_frame(sheet)
        frame.attrs = {"title": table.title, "note": table.notes[0]}
        return frame

    def run(
        self,
        participant: str,
        *,
        data: str | Path,
        resume: bool = False,
        pilot: bool = False,
        slot: int | None = None,
        station: str | None = None,
        windowed: bool = False,
        screen: int = 1,
        joystick: str | None = None,
        quality: str | None = None,
        trust_plugins: bool = False,
        engine: int | None = None,
        engine_host: str = "127.0.0.1",
        waiting: Callable[[int], None] = lambda port: None,
        no_recorder: bool = False,
    ) -> str:
        """Run one person's session, in a window or a game engine. Call it from the main thread.

        Returns ``"finished"``, or why it ended early: ``"refused"``, ``"sickness"`` or
        ``"stop_key"``. After any other reason, such as ``"interrupt"``, it can be resumed.

        Parameters
        ----------
        participant, data
            The participant's code, and the study's data folder.
        resume
            Go on with this participant's stopped session. If the protocol has changed since it
            began, the version stored in the data folder is used.
        pilot, slot
            A pilot takes no slot and stays out of the results. It may borrow a slot's order.
        station
            This computer's name, among the protocol's ``stations``.
        windowed, screen
            Use a window in place of the full screen, and which monitor, from 1.
        joystick
            Which of several: its number, or part of its name.
        quality
            ``"low"``, ``"medium"`` or ``"high"``, in place of the protocol's.
        trust_plugins
            Run the Python files of a stored version, if resuming needs them.
        engine, engine_host, waiting
            Open no window, and wait for a game engine on this port and address. ``waiting`` is
            called with the port, which matters if it is given as 0.
        no_recorder
            With ``markers: lsl``, start without waiting for a recorder.

        Examples
        --------
        >>> import camstudy
        >>> study = camstudy.open_study("locomotion-mode")
        >>> study.run("p01", data="data", pilot=True, windowed=True)  # doctest: +SKIP
        'finished'
        """
        check_counts(slot=slot, screen=screen)
        check_choice("quality", quality, ("low", "medium", "high"))
        if slot and not pilot:
            remedy = "Leave it out, or give pilot=True."
            raise UserError("real sessions take the next free slot", place="slot", remedy=remedy)
        options = WindowOptions(windowed, screen - 1, joystick, quality)
        session: dict[str, Any] = {"resume": resume, "slot": slot, "station": station}
        session["no_recorder"] = no_recorder
        study = self._study
        if resume:
            study = study_to_resume(study, Path(data), participant, trust_plugins, self._warn)
        with study_as_run(study, Path(data), self._warn) as study:
            for text in check_stage(study, WINDOW if engine is None else ANY_ENGINE, Path(data)):
                self._warn(text)
            check_endings(study)
            if engine is not None:
                from camstudy.study.engine.run import run_in_engine

                link = (engine_host, engine), self._warn, waiting
                return run_in_engine(study, Path(data), participant, *link, pilot=pilot, **session)
            return run_in_window(
                study, Path(data), participant, options, self._warn, pilot=pilot, **session
            )


def open_study(
    protocol: str | Path,
    *,
    warn: Callable[[str], None] = python_warning,
    progress: Progress = quietly,
) -> OpenStudy:
    """Read a protocol and run its plug-ins. Its mistakes are raised together, as a ``UserError``.

    Parameters
    ----------
    protocol
        A protocol file, a folder that holds ``protocol.yaml``, or a shipped study's name.
    warn
        Called with each warning of ``simulate``, ``power`` and ``run``. By default, they are
        Python warnings.
    progress
        ``progress(items, description, total)`` wraps each long loop, as ``tqdm.tqdm`` does.

    Examples
    --------
    >>> import camstudy
    >>> study = camstudy.open_study("locomotion-mode")
    >>> study.plan(slots=2)["slot"].unique().tolist()
    [1, 2]
    """
    return OpenStudy(opening.open_study(protocol), warn, progress)
