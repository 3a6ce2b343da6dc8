"""Many simulated studies through a protocol's own analysis plan, on every core."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from camstudy.analysis.dataset import Dataset
from camstudy.analysis.plan import PlannedAnalysis, prepare_all
from camstudy.analysis.power import Tally, p_values, power_result
from camstudy.analysis.results import Result
from camstudy.core.errors import UserError
from camstudy.core.progress import Progress, quietly
from camstudy.core.stream import Stream
from camstudy.participants.observers import Assumed
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import cycle, groups_of
from camstudy.study.simulation.frameless import simulate_events
from camstudy.study.simulation.spreads import Scenario, scenarios, spread_remarks
from camstudy.study.simulation.workers import workers
from camstudy.study.study import Study, reopen_study

LIMIT_PARTICIPANTS = 2_000
_SIZES = 6
_FEWEST = 4
_BATCHES = 20
_ONE_STUDY = Lock()
"""A Dask worker may have several threads, and a study's plug-ins are global to its process."""


def estimate_power(
    study: Study,
    asked: Sequence[int],
    seed: int,
    null: bool,
    warn: Callable[[str], None],
    **run: Any,
) -> Result:
    """The table and figure of power by sample size. ``run`` is passed to ``simulate_studies``."""
    sizes = sample_sizes(study.protocol, asked)
    if asked and set(asked) != set(sizes):
        warn(f"Rounded up to whole counterbalancing cycles: {', '.join(map(str, sizes))}.")
    numbers, remarks = analyses_with_tests(study, sizes[-1], seed)
    for remark in remarks:
        warn(remark)
    if not numbers:
        remedy = "Add one, such as `{kind: pairwise, value: correct, within: FACTOR}`."
        if remarks:
            remedy = "The warnings say why. Only analyses of answers alone can be simulated."
        raise UserError(
            f"the analysis plan has no test that {sizes[-1]} simulated participants allow",
            place=study.protocol.document.place(("analysis",)),
            remedy=remedy,
        )
    tried = [Scenario({}, {number: {} for number in numbers})]
    if not null:
        tried = scenarios(study.protocol, numbers)
        for remark in spread_remarks(study.protocol, numbers):
            warn(remark)
    tallies = []
    for i, (assumed, analyses) in enumerate(tried, 1):
        run["label"] = f" (spreads {i} of {len(tried)})" if tried[1:] else ""
        tally = simulate_studies(
            study, list(analyses), sizes, seed=seed, null=null, assumed=assumed, **run
        )
        tallies.append(replace(tally, assumed=analyses))
    return power_result(tallies, sizes, study.protocol.slots, null)


def sample_sizes(protocol: Protocol, asked: Sequence[int] = ()) -> list[int]:
    """Whole cycles: those asked for, rounded up, or else several up to twice the plan."""
    step = cycle(protocol)
    planned = math.ceil(protocol.slots / step)
    if not asked:
        most = max(2 * planned, math.ceil(3 * _FEWEST / step))
        cycles = {planned, *(math.ceil(most * i / _SIZES) for i in range(1, _SIZES + 1))}
        asked = [n * step for n in cycles if _FEWEST <= n * step <= LIMIT_PARTICIPANTS]
    sizes = sorted({math.ceil(size / step) * step for size in asked}) or [planned * step]
    if sizes[-1] > LIMIT_PARTICIPANTS:
        raise UserError(
            f"in whole cycles of {step}, {sizes[-1]:,} participants pass the limit of "
            f"{LIMIT_PARTICIPANTS:,}",
            place=str(protocol.path),
            remedy="Ask for fewer, or counterbalance with `williams` for a shorter cycle.",
        )
    return sizes


def simulated_study(
    study: Study, size: int, seed: int, number: int, null: bool, assumed: Assumed | None = None
) -> Dataset:
    """The tables of one study. They depend on the seed and the study's number, and nothing else."""
    own_seed = Stream(seed, "study", number).below(2**62)
    dataset = Dataset(study.protocol, "simulated", quick=True)
    for slot in range(1, size + 1):
        who = {"participant": f"sim{slot:02}", "slot": slot, **groups_of(study.protocol, slot)}
        dataset.add(who, partial(simulate_events, study, slot, own_seed, null, assumed))
    return dataset


def analyses_with_tests(study: Study, size: int, seed: int) -> tuple[list[int], list[str]]:
    """The numbers of the analyses that test something, and why any other cannot be simulated.

    Both kinds of observer are tried, since an analysis may give no table for data at ceiling.
    """
    trials = [simulated_study(study, size, seed, 0, null) for null in (False, True)]
    numbers, notes = [], []
    for number, planned in enumerate(prepare_all(study.protocol), 1):
        try:
            if any(True for data in trials for _ in p_values(number, planned.run(data))):
                numbers.append(number)
        except UserError as error:
            why = error.message
            if error.code == "missing_column":
                why += "; measures of the motion need frames, which only `simulate` makes"
            notes.append(f"{error.place}: “{planned.title}” is left out: {why}")
    return numbers, notes


def simulate_studies(
    study: Study,
    numbers: Sequence[int],
    sizes: Sequence[int],
    studies: int,
    *,
    seed: int,
    null: bool,
    assumed: Assumed | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress = quietly,
    label: str = "",
) -> Tally:
    """Tally the numbered analyses. The counts are the same for any jobs, and on a cluster.

    Each study is simulated once, at the largest size; smaller samples are its first participants.
    """
    from joblib import Parallel, delayed

    settings, total = (numbers, sizes, seed, null, assumed), Tally()
    with workers(jobs, scheduler) as available:
        count = min(studies, max(_BATCHES, 2 * available))
        batches = [range(studies * i // count, studies * (i + 1) // count) for i in range(count)]
        tallies: Any = (_tally(study, batch, *settings) for batch in batches)
        if scheduler or min(available, studies) > 1:
            which = (study.protocol.path.absolute(), study.snapshot.hash, version("camstudy"))
            tasks = (delayed(_tally_apart)(*which, batch, *settings) for batch in batches)
            tallies = Parallel(min(available, max(count, 2)), return_as="generator")(tasks)
        for tally in progress(tallies, f"Simulating {studies:,} studies{label}, in batches", count):
            if isinstance(tally, UserError):
                raise tally
            total.add(tally)
    return total


def _tally_apart(
    path: Path, hash: str, release: str, batch: range, *settings: Any
) -> Tally | UserError:
    """Tally a batch in a worker. A mistake is returned, as Dask would log a raised one's trace."""
    if version("camstudy") != release or not path.exists():
        message = f"a worker lacks this file, or does not run camstudy {release}"
        remedy = "Give every worker the same camstudy, and the study's folder at the same path."
        return UserError(message, place=str(path), remedy=remedy)
    try:
        with _ONE_STUDY, reopen_study(path) as study:
            if study.snapshot.hash == hash:
                return _tally(study, batch, *settings)
    except UserError as error:
        return error
    message = "the protocol changed during the simulation, or a worker has another copy"
    return UserError(message, place=str(path), remedy="Finish editing, then start again.")


def _tally(
    study: Study,
    batch: range,
    numbers: Sequence[int],
    sizes: Sequence[int],
    seed: int,
    null: bool,
    assumed: Assumed | None,
) -> Tally:
    whole = prepare_all(study.protocol)
    plan: dict[int, PlannedAnalysis] = {number: whole[number - 1] for number in numbers}
    tally = Tally()
    for number in batch:
        dataset = simulated_study(study, max(sizes), seed, number, null, assumed)
        tally.add_study(plan, dataset, sizes)
    return tally
