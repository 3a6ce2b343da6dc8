"""Signal detection."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column, Columns
from camstudy.analysis.data import Data
from camstudy.analysis.display import joined, mean_and_sd
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.families import (
    Tests,
    family_name,
    for_each,
    planned,
    relation,
    t_phrase,
)
from camstudy.analysis.kinds._common.jackknife import PSEUDO_VALUES, jackknifed, rows_by_level
from camstudy.analysis.kinds._common.parameters import FamilyParams, ScoredParams, Tails, Trials
from camstudy.analysis.kinds._common.summaries import scores_table, sd_note
from camstudy.analysis.methods.detection import indices
from camstudy.analysis.methods.means import NOISE, one_sample_t, summary
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Scores, present
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.documents import Where

_HEADINGS = {
    "d_prime": "d′",
    "d_prime_sd": "SD",
    "d_prime_guessing": "d′ by guessing",
    "criterion": "c",
    "false_alarm_rate": "False-alarm rate",
    "latency_s": "Hit latency (s)",
    "latency_s_sd": "SD",
    "early_share": "Trials with an early press",
    "late_share": "Trials with a late press",
}
_SCORES = ("d_prime", "criterion", "hit_rate", "false_alarm_rate")
_SHORTER = 0.9
# A bias that works against the hypothesis is left in: taking it out as well would let the skew of
# rare presses through to a one-sided t-test.
_BIAS_REMOVED = {"greater": (0, np.inf), "less": (-np.inf, 0), "two-sided": (-np.inf, np.inf)}


class DetectionParams(ScoredParams, FamilyParams):
    value: Column = Field("response", description="1 where a signal was reported, else 0.")
    expected: Column = Field("expected", description="1 on signal trials and 0 on noise trials.")
    trials: Trials = None
    signal_by: Columns = Field(
        (),
        description="Columns that divide only the signal trials, which share their false alarms.",
    )
    window_s: float | None = Field(
        None, gt=0, description="Count only presses within this time, so that conditions compare."
    )
    equal_windows: bool = Field(
        True,
        description="If some conditions left less time to answer, count only presses within it.",
    )
    rt: str = Field("rt_s", description="The column of response times in seconds, if there is one.")
    early: str = Field("early_presses", description="The column of early presses, if there is one.")
    tail: Tails = "greater"


class Detection(Analysis):
    """Each participant's d′ and criterion with the log-linear correction, and d′ against guessing.

    It also reports hit latencies and early presses, where the table has them.
    """

    kind = "detection"
    Params = DetectionParams
    params: DetectionParams

    def columns(self) -> dict[Where, str]:
        timed: dict[Where, str] = {("rt",): self.params.rt} if self.params.window_s else {}
        return super().columns() | timed

    def optional_columns(self) -> tuple[str, ...]:
        return self.params.rt, self.params.early, "window_s", "event_s"

    def score_columns(self) -> tuple[str, ...]:
        factors = dict.fromkeys((*self.params.factors, *self.params.signal_by))
        return *factors, *self.random_columns(self.marked_random), *_SCORES

    def describe(self) -> str:
        params = self.params
        window = f", counting presses within {params.window_s:g} s" if params.window_s else ""
        return (
            "We computed each participant's d′ and criterion"
            f"{for_each((*params.factors, *params.signal_by))}{window}, with the log-linear "
            "correction (Hautus, 1995). One-sample t-tests compared d′ with the value that "
            f"guessing would earn. {planned(params)}"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        pressed, trials = data.counts(params.value, params.trials)
        signal, known = data.counts(params.expected)
        trials, late = trials * known, np.zeros(len(data))
        factors = tuple(dict.fromkeys((*params.factors, *params.signal_by)))
        shortest_s = self._shortest_window(data, factors)
        if window_s := shortest_s or params.window_s:
            times = data.numbers(params.rt)
            hint = "With `window_s`, each row must be one trial, and each press needs its time."
            data.refuse(
                (trials > 1) | ((pressed > 0) & np.isnan(times)),
                params.rt,
                "one press's time",
                hint,
            )
            late = pressed * (times > window_s + _wait_for_event_s(data))
        yes = pressed - late
        signals = data.scores(trials, factors, trials * signal, "sum")
        noise = data.scores(trials, params.factors, trials * (1 - signal), "sum")
        own = [i for i in range(len(signals.cells)) if len(signals.of(i)) or not params.signal_by]
        if not own:
            return Result(statements=["There are no signal trials."])
        cells = [signals.cells[i] for i in own]
        shared = [noise.cells.index({f: cell[f] for f in params.factors}) for cell in cells]

        def compute(data: Data, kept: NDArray[np.bool_]) -> dict[str, Floats]:
            sides = (factors, signal, own), (params.factors, 1 - signal, shared)
            counts = (
                data.scores(x, by, trials * side * kept, "sum").values[:, columns]
                for by, side, columns in sides
                for x in (yes, trials)
            )
            found = indices(*counts)
            bias = np.clip(found["d_prime_guessing"], *_BIAS_REMOVED[params.tail])
            beyond = found["d_prime"] - bias
            return found | {"beyond": np.where(np.abs(beyond) < NOISE, 0.0, beyond)}

        each = jackknifed(data, cells, compute)
        d_prime = each["d_prime"]
        left_out = d_prime.gaps(lambda cell: f"signal or noise in {data.name(cell)}")
        result = self._sensitivity(data, each, left_out, window_s)
        if shortest_s:
            text = (
                "Some conditions left less time to answer than others, so only presses within "
                f"{shortest_s:g} s were counted in all."
            )
            result.statements.append(text)
            result.methods.append(text)
        if params.name:
            scores = {name: each[name] for name in _SCORES}
            table = scores_table(data, scores, left_out)
            table.headings = _HEADINGS
            if data.random:
                table.rows = rows_by_level(data, scores)
                table.notes = [PSEUDO_VALUES.format(joined(data.random))]
            result.tables.append(table)
        if not data.quick:
            result.tables += self._presses(
                data, factors, yes * signal, late if window_s else None, trials
            )
            result.statements += _short_windows(data, window_s)
            result.figures = points_figure(
                "sensitivity", data, {"sensitivity (d′)": d_prime}, reference=0
            )
        return result

    def _shortest_window(self, data: Data, factors: tuple[str, ...]) -> float | None:
        """The time to answer that every condition had, if some had clearly more.

        More time gives more presses, even to somebody who guesses.
        """
        params = self.params
        if params.trials or not (
            params.equal_windows and all(map(data.has, ("window_s", params.rt)))
        ):
            return None
        timed = data.take(_wait_for_event_s(data) == 0)
        windows = (
            present(x.numbers("window_s")) for _, x in timed.split((*factors, params.expected))
        )
        usual = [min(float(np.median(x)), params.window_s or np.inf) for x in windows if len(x)]
        return round(min(usual), 2) if usual and min(usual) < _SHORTER * max(usual) else None

    def _sensitivity(
        self, data: Data, each: dict[str, Scores], left_out: list[LeftOut], window_s: float | None
    ) -> Result:
        params = self.params
        tests = Tests(data, params.correction, params.alpha)
        biased = bool(present(each["d_prime_guessing"].values).any())
        for i, cell in enumerate(each["d_prime"].cells):
            found = {name: summary(scores.sample(i)) for name, scores in each.items()}
            row: Row = {"n": found["d_prime"]["n"]}
            row |= {name: found[name]["mean"] for name in ("hit_rate", "false_alarm_rate")}
            row |= _named("d_prime", found["d_prime"])
            row["d_prime_guessing"] = found["d_prime_guessing"]["mean"]
            row |= _named("criterion", found["criterion"])
            row |= one_sample_t(each["beyond"].sample(i), 0.0, params.tail)
            del row["ci_low"], row["ci_high"]  # The interval shown is that of d′ itself.
            if not row["n"]:
                row["note"] = "no participant has both signal and noise trials (see `signal_by`)"
            tests.add(cell, row, family_name(params, cell), data.name(cell))

        def wording(row: Row, p: str) -> str:
            how = relation(row, row["t"], params.tail, ("above", "below"))
            spread = mean_and_sd(row["d_prime"], row["d_prime_sd"])
            return f"sensitivity d′ ({spread}) was {how} guessing, {t_phrase(row, p)}"

        notes = [
            "d′ and c add 0.5 to the hits and false alarms, and 1 to each number of trials. The "
            "rates shown are uncorrected. A positive c is a reluctance to report."
        ]
        if biased:
            side = {"greater": " where that is positive", "less": " where that is negative"}
            notes.append(
                "With unequal numbers of signal and noise trials, guessing does not give d′ = 0. "
                "The test is on each participant's d′ less the mean d′ of their reports placed at "
                f"random{side.get(params.tail, '')}; the d′ shown and its interval keep the bias."
            )
        if window_s:
            notes.append(f"A press after {window_s:g} s counts as none.")
        if window_s and _wait_for_event_s(data).any():
            notes.append(
                "In a trial with no event, a press counts from the onset until that long after the "
                "median time of the others' events."
            )
        result = tests.result(
            "sensitivity",
            wording,
            test="One-sample t-test of each participant's d′ against guessing",
            tail=params.tail,
            notes=notes,
            left_out=left_out,
            headings=_HEADINGS,
            hidden=("d_prime_sd", "criterion_sd", "dz", *["d_prime_guessing"] * (not biased)),
        )
        result.title = "Signal detection"
        result.tables[0].notes.append(sd_note("sample"))
        return result

    def _presses(
        self, data: Data, factors: tuple[str, ...], hit: Floats, late: Floats | None, used: Floats
    ) -> list[Table]:
        params = self.params
        shares = {} if late is None else {"late_share": late}
        if data.has(params.early):
            shares["early_share"] = np.minimum(data.numbers(params.early), 1)
        if params.trials or not (shares or data.has(params.rt)):
            return []
        times = data.numbers(params.rt) if data.has(params.rt) else np.full(len(data), np.nan)
        latency = data.scores(times, factors, hit * used, "median")
        rates = {name: data.scores(x, factors, used) for name, x in shares.items()}
        rows = []
        for i, cell in enumerate(latency.cells):
            found = summary(latency.sample(i))
            row = {"n": found["n"]} | _named("latency_s", found)
            rows.append(
                keyed(cell, row | {name: summary(x.of(i))["mean"] for name, x in rates.items()})
            )
        notes = [
            "Latency is the mean of each participant's median, over the n participants who had a "
            "hit there. The shares of trials are means over all participants.",
            sd_note("sample"),
        ]
        return [
            Table("presses", rows, "Latencies and early presses", notes=notes, headings=_HEADINGS)
        ]


def _wait_for_event_s(data: Data) -> Floats:
    """For a trial that has no event while others do: when theirs usually came. Otherwise 0.

    Its presses are timed from the onset, and a window there would miss every false alarm.
    """
    events_s = data.numbers("event_s") if data.has("event_s") else np.zeros(len(data))
    known = present(events_s)
    return np.where(np.isnan(events_s), np.median(known) if len(known) else 0.0, 0.0)


def _short_windows(data: Data, window_s: float | None) -> list[str]:
    if not window_s or not data.has("window_s"):
        return []
    # A trial ends on a frame, which may fall a little short of its planned time.
    short = int((data.numbers("window_s") < window_s - 0.05).sum())
    text = f"{short} of {len(data)} trials left less than {window_s:g} s to answer."
    return [text] if short else []


def _named(name: str, found: Row) -> Row:
    return {name: found["mean"]} | {f"{name}_{x}": found[x] for x in ("sd", "ci_low", "ci_high")}
