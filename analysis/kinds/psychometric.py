"""Psychometric functions and thresholds."""

import math
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from camstudy.analysis.contract import SCORES, Analysis, Column
from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    heading,
    interval,
    joined,
    measure,
    number,
    outcome,
    sentence,
    term,
)
from camstudy.analysis.figures.curves import Curve, CurvePanel, curves_figure
from camstudy.analysis.kinds._common.curve_doubts import (
    FittedCurve,
    doubtful_participants,
    lack_of_fit,
)
from camstudy.analysis.kinds._common.families import at_each
from camstudy.analysis.kinds._common.parameters import Fraction, ScoredParams, Trials
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES, gathered
from camstudy.analysis.methods.binary import Link, NoFit, misfit
from camstudy.analysis.methods.means import summary, t_margin, too_few
from camstudy.analysis.methods.psychometric import CurveShape, fit_function, fit_with_lapse, tally
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.params import mistake

_DETAILS = ("x50", "x50_se", "x75", "x75_se", "intercept_se", "slope_se", "log_likelihood")
_FIT = ("lapse", "lapse_se", "deviance", "df", "fit_p")
_COLUMNS = ("threshold", "ci_low", "ci_high", "jnd", "intercept", "slope", *_DETAILS, *_FIT, "note")
_SCORES = ("threshold", "log_threshold", "jnd", "slope", "lapse")
_OUTSIDE = "the threshold lies outside the levels shown"


def _rate_or_free(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        if value == "free" or 0 <= float(value) < 1:
            return value
    raise mistake("this is not a lapse rate", "Give a number from 0 to below 1, or `free`.")


class PsychometricParams(ScoredParams):
    value: Column = Field("correct", description="The response: 0 or 1.")
    level: Column = Field(description="The stimulus level: a number.")
    trials: Trials = None
    link: Link = Field("probit", description="The curve: cumulative normal, or logistic.")
    guess: Annotated[float, Field(ge=0, lt=1), Fraction] = Field(
        0.0, description="The floor: 0.5 for accuracy with two alternatives, `1/3` with three."
    )
    lapse: Annotated[float | Literal["free"], BeforeValidator(_rate_or_free)] = Field(
        0.0, description="The ceiling is one less this rate: a number, or `free` to fit it."
    )
    max_lapse: float = Field(0.1, gt=0, lt=0.5, description="The highest lapse rate to fit.")
    slope: float | None = Field(
        None,
        description="Fix the slope, per unit of the (log) level. It steadies a short staircase.",
    )
    log: bool = Field(False, description="Fit to the base-10 logarithm of the level.")
    criterion: float | None = Field(
        None,
        description="The probability at threshold. The default is midway from floor to ceiling.",
    )
    drop_doubtful: bool = Field(
        False, description="Leave those who seem to guess, or to swap the keys, out of the mean."
    )

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.slope == 0:
            raise mistake("a slope of 0 has no threshold", "Give another, or leave it out.")
        ceiling = 1 - (self.max_lapse if self.lapse == "free" else self.lapse)
        if not self.guess < min(self.target, ceiling - 1e-9) or (self.criterion or 0) >= ceiling:
            raise mistake(
                "the criterion must lie above the floor and below the ceiling",
                "Keep `guess` < `criterion` < 1 − `lapse`, or 1 − `max_lapse` if it is free.",
            )
        return self

    @property
    def target(self) -> float:
        """The probability at threshold. With a free lapse rate, it is that for a rate of 0."""
        return (self.guess + 1 - self.shape.lapse) / 2 if self.criterion is None else self.criterion

    @property
    def shape(self) -> CurveShape:
        """What is fixed about the curve."""
        lapse = 0.0 if self.lapse == "free" else self.lapse
        return CurveShape(self.link, self.guess, lapse, self.slope)

    @property
    def at_threshold(self) -> str:
        """What holds at the threshold, as in ``P = 0.75``."""
        if self.lapse == "free" and self.criterion is None:
            return "P is midway from floor to ceiling"
        return f"P = {self.target:.4g}"


class _Fitted(NamedTuple):
    row: Row
    curve: FittedCurve | None
    threshold: float | None
    """On the fitted scale; None unless it lies among the levels shown."""


class Psychometric(Analysis):
    """Psychometric functions with thresholds, for each participant and for all trials together.

    The group's threshold is the mean of the participants'. Levels may follow a staircase.
    """

    kind = "psychometric"
    Params = PsychometricParams
    params: PsychometricParams

    def describe(self) -> str:
        params = self.params
        curve = "cumulative normal" if params.link == "probit" else "logistic"
        level = f"{'the logarithm (base 10) of ' * params.log}{term(params.level)}"
        fixed = [f"The guess rate was fixed at {params.guess:.4g}"]
        if params.lapse == "free":
            fixed.append(f"the lapse rate was fitted between 0 and {params.max_lapse:g}")
        else:
            fixed.append(f"the lapse rate was fixed at {params.lapse:.4g}")
        fixed += [f"the slope was fixed at {params.slope:g}"] if params.slope else []
        target = f"{params.target:.4g}"
        if params.lapse == "free" and params.criterion is None:
            target = "the midpoint of its range"
        return (
            f"For each participant{at_each(params.factors)}, we fitted a "
            f"{curve} function of {level} to the proportion of {outcome(params.value)}, by maximum "
            f"likelihood (Wichmann & Hill, 2001). {joined(fixed)}. The threshold was the level at "
            f"which the function reached {target}, and the group's threshold was the "
            f"{'geometric ' * params.log}mean over participants."
        ) + " Those who seemed to guess or to swap the keys were left out." * params.drop_doubtful

    def score_columns(self) -> tuple[str, ...]:
        scores = [name for name in _SCORES if self.params.log or name != "log_threshold"]
        return *self.params.factors, *scores

    def _name(self) -> str:
        params = self.params
        ceiling = f"ceiling {1 - params.shape.lapse:.4g}"
        if params.lapse == "free":
            ceiling = f"lapse rate fitted from 0 to {params.max_lapse:g}"
        return (
            f"Maximum-likelihood {params.link} function (floor {params.guess:.4g}, "
            f"{ceiling}{f', slope {params.slope:g}' if params.slope else ''})"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        if params.log:
            hint = "Leave out `log`, or leave those rows out with `where`."
            data.refuse(data.numbers(params.level) <= 0, params.level, "above zero", hint)
        data = data.take(~np.isnan(data.numbers(params.level)))
        rows: dict[str, list[Row]] = {
            x: [] for x in ("thresholds", "participants", "pooled", SCORES)
        }
        result, panels = Result(title="Psychometric functions"), []
        reasons: dict[str, list[str]] = {}
        left_out = data.scores(params.value, params.factors).gaps(data.name)
        for keys, part in data.split(params.factors):
            place = data.name(keys)
            each = {who[data.subject]: self._fit(own) for who, own in part.split([data.subject])}
            each = self._screened(each, place, result, data.quick)
            for name, one in each.items():
                if one.threshold is not None:
                    scores = one.row | {"log_threshold": one.threshold}
                    own = {x: scores[x] for x in self.score_columns()[len(params.factors) :]}
                    rows[SCORES].append({data.subject: name} | keyed(keys, own))
                rows["participants"].append(keyed(keys, {"participant": name} | one.row))
                if note := one.row["note"]:
                    left_out.append(LeftOut(name, f"{place}: {note}" if place else note))
            pooled = self._fit(part)
            rows["pooled"].append(keyed(keys, pooled.row))
            if pooled.row["note"]:
                reasons.setdefault(f"over all trials, {pooled.row['note']}", []).append(place)
            found = [one.threshold for one in each.values() if one.threshold is not None]
            group = summary(np.array(found))
            rows["thresholds"].append(keyed(keys, self._group_row(group)))
            if len(found) < len(each):
                reason = (
                    f"no usable threshold for {len(each) - len(found)} of {len(each)} participants"
                )
                reasons.setdefault(f"{reason}, which may bias the mean", []).append(place)
            if group["ci_low"] is None:
                why = too_few(len(found)) if len(found) < 2 else "all thresholds are equal"
                reasons.setdefault(f"the mean threshold has no interval: {why}", []).append(place)
            if found:
                result.sentences.append(sentence(place, self._finding(self._group_row(group))))
            if len((counts := self._tally(part))[0]) > 1:
                marks = [
                    group[name] for name in ("mean", "ci_low", "ci_high") if group[name] is not None
                ]
                curves: list[Curve] = [one.curve for one in each.values() if one.curve]
                panels.append(
                    CurvePanel(
                        place, *counts, pooled.curve, curves, np.array(marks) if marks else None
                    )
                )
        result.tables = self._tables(rows, left_out)
        if params.name:
            title = "Each participant's scores"
            result.tables.append(Table(SCORES, rows[SCORES], title, left_out=left_out))
        result.sentences *= len(result.sentences) <= MOST_SENTENCES
        result.statements = gathered(reasons)
        response = measure(params.value) if params.value == "correct" else f"P({params.value} = 1)"
        labels = heading(params.level), response[:1].upper() + response[1:]
        result.figures = curves_figure(panels, labels, params.target, params.guess, params.log)
        return result

    def _screened(
        self, each: dict[str, _Fitted], place: str, result: Result, quick: bool
    ) -> dict[str, _Fitted]:
        """Warn of doubtful participants and curves, and drop the former if that was planned."""
        params = self.params
        if quick and not params.drop_doubtful:
            return each
        curves = {name: one.curve for name, one in each.items() if one.curve}
        doubtful, doubts = doubtful_participants(curves), []
        if params.drop_doubtful:
            each = each | {
                name: _Fitted(each[name].row | {"note": why}, each[name].curve, None)
                for name, why in doubtful.items()
            }
        elif doubtful:
            text = "; ".join(
                f"for {joined([x for x in doubtful if doubtful[x] == why], 8)}, {why}"
                for why in dict.fromkeys(doubtful.values())
            )
            rest = [x.threshold for name, x in each.items() if name not in doubtful]
            if (mean := summary(np.array([x for x in rest if x is not None]))["mean"]) is not None:
                text += f". The rest average {number(self._unlogged(mean) or 0.0)}"
            doubts.append(f"{text}. `drop_doubtful` leaves them out of the mean")
        if not quick:
            sound = {name: curve for name, curve in curves.items() if name not in doubtful}
            doubts += lack_of_fit(sound, None if params.lapse == "free" else params.max_lapse)
        result.warnings += [sentence(place, text) for text in doubts]
        return each

    def _tally(self, data: Data) -> tuple[Floats, Floats, Floats]:
        params = self.params
        levels = data.numbers(params.level)
        return tally(
            np.log10(levels) if params.log else levels, *data.counts(params.value, params.trials)
        )

    def _unlogged(self, level: float | None) -> float | None:
        if level is None or not self.params.log:
            return level
        return 10.0**level if level < 100 else None

    def _fit(self, data: Data) -> _Fitted:
        params = self.params
        shape, free = params.shape, params.lapse == "free"
        levels, successes, trials = self._tally(data)
        row: Row = {"trials": int(trials.sum())} | dict.fromkeys(_COLUMNS)
        try:
            if free:
                fit, shape = fit_with_lapse(levels, successes, trials, shape, params.max_lapse)
            else:
                fit = fit_function(levels, successes, trials, shape)
        except NoFit as reason:
            return _Fitted(row | {"note": str(reason)}, None, None)
        share = 0.5 if params.criterion is None else (params.criterion - params.guess) / shape.span
        threshold, se = shape.level_at(fit, share, fixed_p=params.criterion is not None)
        margin = t_margin(se, math.inf)
        ends = {"threshold": threshold, "ci_low": threshold - margin, "ci_high": threshold + margin}
        row |= {name: self._unlogged(level) for name, level in ends.items()}
        for name, share in (("x50", 0.5), ("x75", 0.75)):
            level, row[f"{name}_se"] = shape.level_at(fit, share)
            row[name] = self._unlogged(level)
        if None not in (row["x50"], row["x75"]):
            row["jnd"] = row["x75"] - row["x50"]
        row["intercept"], row["slope"] = fit.estimates[:2]
        errors = np.sqrt(np.diag(fit.covariance))
        row["intercept_se"], row["slope_se"] = errors[:2]
        row["lapse"], row["lapse_se"] = shape.lapse, (errors[2] or None) if free else None
        fitted = shape.probability(row["intercept"] + row["slope"] * levels)
        test = misfit(successes, trials, fitted, 1 + (params.slope is None) + free)
        row |= {"deviance": test.deviance, "df": test.df, "fit_p": test.p}
        if params.slope:
            row["slope_se"] = None
        row["log_likelihood"] = fit.log_likelihood
        inside = levels[0] <= threshold <= levels[-1]
        return _Fitted(
            row | {"note": None if inside else _OUTSIDE},
            FittedCurve(levels, successes, trials, shape, fit, test),
            threshold if inside else None,
        )

    def _group_row(self, group: Row) -> Row:
        return group | {name: self._unlogged(group[name]) for name in ("mean", "ci_low", "ci_high")}

    def _finding(self, row: Row) -> str:
        params = self.params
        text = f"the {'geometric ' * params.log}mean threshold ({measure(params.level)} where "
        text += f"{params.at_threshold}) was {number(row['mean'])}"
        if row["ci_low"] is not None and row["ci_high"] is not None:
            text += f", 95% CI {interval(row['ci_low'], row['ci_high'])}"
        return f"{text}, n = {row['n']}"

    def _tables(self, rows: dict[str, list[Row]], left_out: list[LeftOut]) -> list[Table]:
        params = self.params
        at = f"The threshold is the {measure(params.level)} at which {params.at_threshold}."
        spread = "SD is the sample SD across participants (divisor n − 1)."
        notes = [
            at,
            "The JND runs from 50% to 75% of the way from floor to ceiling.",
            "Intervals are by the delta method.",
            "A small p of fit means that the curve misses the data; the test needs five trials at "
            "the average level.",
        ]
        if params.log:
            spread = "M is the geometric mean, and SD the sample SD of the log10 thresholds."
            notes.append("The intercept and slope are for log10 of the level.")
        pooled = [
            *notes,
            "Trials count as independent here, so the interval is too narrow for the group.",
        ]
        name, headings = self._name(), {"jnd": "JND", "fit_p": "p of fit"}
        hidden = (*_DETAILS, "lapse_se", "deviance", "df", *["lapse"] * (params.lapse != "free"))
        return [
            Table(
                "thresholds",
                rows["thresholds"],
                "Mean threshold",
                name,
                notes=[at, spread],
                left_out=left_out,
            ),
            Table(
                "participants",
                rows["participants"],
                "Each participant",
                name,
                notes=notes,
                left_out=[one for one in left_out if not one.reason.endswith(_OUTSIDE)],
                hidden=hidden,
                headings=headings,
            ),
            Table(
                "pooled",
                rows["pooled"],
                "All trials together",
                name,
                notes=pooled,
                hidden=hidden,
                headings=headings,
            ),
        ]
