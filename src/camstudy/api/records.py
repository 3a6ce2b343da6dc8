"""A data folder as pandas tables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from camstudy.analysis.dataset import read_dataset
from camstudy.analysis.meanings import meanings_of
from camstudy.analysis.report.job import ReportJob
from camstudy.analysis.report.sample import roster
from camstudy.api._common import RANDOM, check_choice, check_counts, data_frame, python_warning
from camstudy.core.errors import UserError, suggest
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import KINDS, Kind


class Records:
    """The sessions of one kind in a data folder, as ``open_data`` gives them.

    Attributes
    ----------
    trials
        A DataFrame with a row for each trial of the finished, included sessions, without practice.
        Its ``attrs`` tell ``stats`` which factors the protocol marks ``random``.
    answers
        A DataFrame with a row for each of their answers to a questionnaire.
    participants
        A DataFrame with a row for each session, analysed or not, with its ``state``.
    kind
        ``"real"``, ``"pilot"`` or ``"simulated"``.
    """

    def __init__(self, job: ReportJob) -> None:
        dataset = read_dataset(job.folder, job.analysed, job.kind, job.protocol)
        self.kind = job.kind
        self.trials = data_frame(dataset.trials())
        marked = {part: meanings_of(job.protocol, part).random for part in job.protocol.parts}
        self.trials.attrs[RANDOM] = {part: list(names) for part, names in marked.items() if names}
        self.answers = data_frame(dataset.answers())
        self.participants = data_frame(roster(job.sessions))
        self._folder = job.folder

    def __repr__(self) -> str:
        sizes = f"{len(self.participants)} {self.kind} sessions, {len(self.trials)} trials"
        return f"<Records of {self._folder.study}: {sizes}>"

    def frames(self, participant: str, *, part: str, trial: int, presentation: int = 1) -> Any:
        """A DataFrame with the time, input and pose of every frame of one presentation.

        Times are in seconds, positions in metres and angles in degrees.

        Parameters
        ----------
        participant, part, trial
            As in the columns of ``trials``.
        presentation
            2 gives the second of a pair.

        Examples
        --------
        >>> import camstudy
        >>> camstudy.open_study("locomotion-mode").simulate(participants=1, data="data")
        1
        >>> "t_s" in camstudy.open_data("data").frames("sim01", part="modes", trial=1)
        True
        """
        check_counts(trial=trial, presentation=presentation)
        session = self._folder.session(participant)
        done = {(e["part"], e["trial"]): e for e in session.events() if e["event"] == "trial"}
        shown = done[part, trial].get("presentations", ()) if (part, trial) in done else ()
        if presentation > len(shown):
            parts = dict.fromkeys(name for name, _ in done)
            raise UserError(
                f"there is no presentation {presentation} of trial {trial} of `{part}`",
                place=str(session.path),
                remedy="`trials` lists the trials." if part in parts else suggest(part, parts),
            )
        return session.frames(shown[presentation - 1]["frames"])


def open_data(
    data: str | Path, *, kind: Kind | None = None, warn: Callable[[str], None] = python_warning
) -> Records:
    """Read a data folder or an export. This changes nothing in it, and runs none of its plug-ins.

    Parameters
    ----------
    data
        The folder.
    kind
        ``"real"``, ``"pilot"`` or ``"simulated"``. By default, the first of these that it holds.
    warn
        Called with each warning, such as that a session is left out. By default, they are Python
        warnings.

    Examples
    --------
    >>> import camstudy
    >>> camstudy.open_study("locomotion-mode").simulate(participants=1, data="data")
    1
    >>> records = camstudy.open_data("data")
    >>> records.participants["state"].tolist()
    ['finished']
    """
    check_choice("kind", kind, KINDS)
    job = ReportJob(DataFolder.open(Path(data)), kind)
    for text in job.remarks():
        warn(text)
    return Records(job)
