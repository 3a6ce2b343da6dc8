"""Psychometric functions and thresholds."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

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
    term_list,
)
from camstudy.analysis.figures.curves import Curve, CurvePanel, curves_figure
from camstudy.analysis.kinds._common.curve_doubts import doubtful_participants, lack_of_fit
from camstudy.analysis.kinds._common.curve_fits import (
    DETAILS,
    CurveFitter,
    Fitted,
    mean_margin,
    sound_curves,
)
from camstudy.analysis.kinds._common.families import at_each
from camstudy.analysis.kinds._common.jackknife import PSEUDO_VALUES
from camstudy.analysis.kinds._common.parameters import Fraction, ScoredParams, Trials
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES, gathered
from camstudy.analysis.methods.binary import Link
from camstudy.analysis.methods.means import summary, too_few
from camstudy.analysis.methods.psychometric import CurveShape, tally
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Keys
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.errors import UserError
from camstudy.core.params import mistake

_SCORES = ("threshold", "log_threshold", "jnd", "slope", "lapse")
_OLD_FLOOR = (
    "The guess rate is 0, as it was when the study began. If a guess can be right, that shifts "
    "every threshold: give `guess` in an analysis under `analyze --plan`."
)
_RANGE = "the criterion must lie above the floor and below the ceiling"
_RANGE_REMEDY = "Keep `guess` < `criterion` < 1 − `lapse`, or 1 − `max_lapse` if it is free."


def _rate_or_free(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        if value in (None, "free") or 0 <= float(value) < 1:
            return value
    raise mistake("this is not a lapse rate", "Give a number from 0 to below 1, or `free`.")


class PsychometricParams(ScoredParams):
    value: Column = Field("correct", description="The response: 0 or 1.")
    level: Column = Field(description="The stimulus level: a number.")
    trials: Trials = None
    link: Link = Field("probit", description="The curve: cumulative normal, or logistic.")
    guess: Annotated[Annotated[float, Field(ge=0, lt=1)] | None, Fraction] = Field(
        None,
        description="The floor: 0.5 for accuracy with two alternatives, `1/3` with three, and 0 "
        "for a share such as that of yes. The default is the staircase's or the task's rate for "
        "`correct`, and 0 for other responses. A file needs it.",
    )
    lapse: Annotated[float | Literal["free"] | None, BeforeValidator(_rate_or_free)] = Field(
        None,
        description="The ceiling is one less this rate: a number, or `free` to fit it. By default "
        "it is 0, and is fitted for each curve that this clearly improves.",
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
        True, description="Leave those who seem to guess, or to swap the keys, out of the mean."
    )

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.slope == 0:
            raise mistake("a slope of 0 has no threshold", "Give another, or leave it out.")
        if not self.allows(self.guess or 0.0):
            raise mistake(_RANGE, _RANGE_REMEDY)
        return self

    def allows(self, guess: float) -> bool:
        """Whether a curve with this floor rises through the criterion."""
        ceiling = 1 - (self.max_lapse if self.lapse == "free" else self.lapse or 0.0)
        return guess < ceiling - 1e-9 and (
            self.criterion is None or guess < self.criterion < ceiling
        )


class Psychometric(Analysis):
    """Psychometric functions with thresholds, for each participant and for all trials together.

    The group's threshold is the mean of the participants'. Levels may follow a staircase.
    """

    kind = "psychometric"
    _explains_random = True
    Params = PsychometricParams
    params: PsychometricParams

    @property
    def _guess(self) -> float | None:
        """The floor. A plan from a release in which it was 0 by default can fall back on that."""
        falls_back = self._declared.earlier_release and self._fault(self._settled_guess)
        return 0.0 if falls_back else self._settled_guess

    @property
    def _settled_guess(self) -> float | None:
        """The floor that the parameters or the task give, if they do."""
        params, in_protocol = self.params, self._declared is not Analysis._declared
        if params.guess is not None or not in_protocol:
            return params.guess
        return self._declared.guess if params.value.endswith("correct") else 0.0

    @property
    def _fitter(self) -> CurveFitter:
        params = self.params
        lapse = 0.0 if params.lapse == "free" else params.lapse or 0.0
        shape = CurveShape(params.link, self._guess or 0.0, lapse, params.slope)
        free, most = params.lapse == "free", params.max_lapse
        if params.lapse is None:
            most = min(most, (1 - (params.criterion or shape.guess)) / 2)
        columns = params.value, params.level, params.trials, params.log
        return CurveFitter(
            *columns, shape, params.criterion, None if params.lapse is None else free, most
        )

    @property
    def _target(self) -> float:
        """The probability at threshold. With a fitted lapse rate, it is that for a rate of 0."""
        shape = self._fitter.shape
        return self.params.criterion or shape.guess + shape.span / 2

    @property
    def _at_threshold(self) -> str:
        if self.params.lapse == "free" and self.params.criterion is None:
            return "P is midway from floor to ceiling"
        return f"P = {self._target:.4g}"

    def refusal(self, marked: tuple[str, ...]) -> UserError | None:
        return self._fault(self._guess)

    def _fault(self, guess: float | None) -> UserError | None:
        if guess is None:
            return UserError(
                f"it is not known how often a guess makes `{self.params.value}` 1, and a wrong "
                "floor shifts every threshold",
                remedy="Give `guess` (on the command line, `--guess`): 0.5 for accuracy with two "
                "alternatives, 1/3 with three, or 0 for a share such as that of yes.",
            )
        if not self.params.allows(guess):
            return UserError(f"{_RANGE}, and the floor is {guess:.4g}", remedy=_RANGE_REMEDY)
        return None

    def describe(self) -> str:
        params, fitter = self.params, self._fitter
        curve = "cumulative normal" if params.link == "probit" else "logistic"
        level = f"{'the logarithm (base 10) of ' * params.log}{term(params.level)}"
        fitted = f"fitted between 0 and {fitter.max_lapse:g}"
        lapse = {
            True: fitted,
            False: f"fixed at {fitter.shape.lapse:.4g}",
            None: f"0, or {fitted} where a likelihood-ratio test called for it",
        }[fitter.free_lapse]
        fixed = [f"The guess rate was fixed at {fitter.shape.guess:.4g}"]
        fixed += [f"the slope was fixed at {params.slope:g}"] if params.slope else []
        target = f"{self._target:.4g}"
        if fitter.free_lapse is not False and params.criterion is None:
            target = "the midpoint of its range"
        text = (
            f"For each participant{at_each(params.factors)}, we fitted a "
            f"{curve} function of {level} to the proportion of {outcome(params.value)}, by maximum "
            f"likelihood (Wichmann & Hill, 2001). {joined([*fixed, f'the lapse rate was {lapse}'])}"
            f". The threshold was the level at which the function reached {target}, and the "
            f"group's threshold was the {'geometric ' * params.log}mean over participants."
        )
        if random := self.random_columns(self.marked_random):
            text += (
                f" Its interval allowed for the sampling of {term_list(random)} as well "
                "(Cameron et al., 2011)."
            )
        if params.drop_doubtful:
            text += " Those who seemed to guess or to swap the keys were left out."
        return text

    def score_columns(self) -> tuple[str, ...]:
        return *self.params.factors, *self.random_columns(self.marked_random), *self._scores

    @property
    def _scores(self) -> list[str]:
        return [name for name in _SCORES if self.params.log or name != "log_threshold"]

    def _name(self) -> str:
        params, shape = self.params, self._fitter.shape
        ceiling = f"ceiling {1 - shape.lapse:.4g}"
        if params.lapse == "free":
            ceiling = f"lapse rate fitted from 0 to {params.max_lapse:g}"
        return (
            f"Maximum-likelihood {params.link} function (floor {shape.guess:.4g}, "
            f"{ceiling}{f', slope {params.slope:g}' if params.slope else ''})"
        )

    def run(self, data: Data) -> Result:
        params, fitter = self.params, self._fitter
        if params.log:
            hint = "Leave out `log`, or leave those rows out with `where`."
            data.refuse(data.numbers(params.level) <= 0, params.level, "above zero", hint)
        data = data.take(~np.isnan(data.numbers(params.level))).complete(data.random)
        rows: dict[str, list[Row]] = {
            x: [] for x in ("thresholds", "participants", "pooled", SCORES)
        }
        result, panels = Result(title="Psychometric functions"), []
        if self._guess != self._settled_guess:
            result.warnings.append(_OLD_FLOOR)
        reasons: dict[str, list[str]] = {}
        left_out = data.scores(params.value, params.factors).gaps(data.name)
        for keys, part, each in self._cells(data, result):
            place, scores = data.name(keys), []
            for name, one in each.items():
                rows["participants"].append(keyed(keys, {"participant": name} | one.row))
                if note := one.row["note"]:
                    left_out.append(LeftOut(name, f"{place}: {note}" if place else note))
                    continue
                for levels, own in fitter.scores(one):
                    scores.append(own | {data.subject: name} | levels)
                    passed_on = keyed(keys | levels, {x: own[x] for x in self._scores})
                    rows[SCORES].append({data.subject: name} | passed_on)
            group = self._group(each, scores, data)
            row = group | {x: fitter.unlogged(group[x]) for x in ("mean", "ci_low", "ci_high")}
            rows["thresholds"].append(keyed(keys, row))
            if data.quick:
                continue
            pooled = fitter.pooled(part)
            rows["pooled"].append(keyed(keys, pooled.row))
            for reason in _reasons(each, pooled, group):
                reasons.setdefault(reason, []).append(place)
            result.methods += [sentence(place, text) for text in _remarks(each)]
            if group["n"]:
                result.sentences.append(sentence(place, self._finding(row)))
            if len((counts := tally(*fitter.rows(part)))[0]) > 1:
                marks = [group[x] for x in ("mean", "ci_low", "ci_high") if group[x] is not None]
                curves: list[Curve] = [one.curve for one in each.values() if one.curve]
                panels.append(
                    CurvePanel(
                        place, *counts, pooled.curve, curves, np.array(marks) if marks else None
                    )
                )
        result.tables = self._tables(rows, left_out, data.random)
        result.sentences *= len(result.sentences) <= MOST_SENTENCES
        result.statements = [*gathered(reasons), *result.methods]
        response = measure(params.value) if params.value == "correct" else f"P({params.value} = 1)"
        labels = heading(params.level), response[:1].upper() + response[1:]
        result.figures = curves_figure(panels, labels, self._target, fitter.shape.guess, params.log)
        return result

    def _cells(self, data: Data, result: Result) -> list[tuple[Keys, Data, dict[str, Fitted]]]:
        """Each cell's levels and rows, and its participants' screened fits."""
        fitter = self._fitter
        cells = [(keys, part, fitter.each(part)) for keys, part in data.split(self.params.factors)]
        sound = [pair for *_, each in cells for pair in sound_curves(each).items()]
        rising = sum(np.sign(curve.fit.estimates[1]) for _, curve in sound) >= 0
        able = {name for name, _ in sound}
        for *_, each in cells if sound else ():
            each |= {x: fitter.at_an_end(one, rising, x in able) for x, one in each.items()}
        for keys, _, each in cells:
            doubts = self._screen(each, data.quick)
            result.warnings += [sentence(data.name(keys), text) for text in doubts]
        return cells

    def _screen(self, each: dict[str, Fitted], quick: bool) -> list[str]:
        """Drop the doubtful participants or else warn of them, and warn of doubtful curves."""
        params, fitter = self.params, self._fitter
        curves = {name: one.curve for name, one in each.items() if one.curve}
        doubtful, doubts = doubtful_participants(curves), []
        if params.drop_doubtful:
            for name, why in doubtful.items():
                one = each[name]
                each[name] = replace(one, row=one.row | {"note": why}, threshold=None, remarks=())
        elif doubtful:
            text = "; ".join(
                f"for {joined([x for x in doubtful if doubtful[x] == why], 8)}, {why}"
                for why in dict.fromkeys(doubtful.values())
            )
            rest = [x.threshold for name, x in each.items() if name not in doubtful]
            if (mean := summary(np.array([x for x in rest if x is not None]))["mean"]) is not None:
                text += f". The rest average {number(fitter.unlogged(mean) or 0.0)}"
            doubts.append(f"{text}. `drop_doubtful` leaves them out of the mean")
        if not quick:
            sound = {name: curve for name, curve in curves.items() if name not in doubtful}
            doubts += lack_of_fit(sound, params.max_lapse if fitter.free_lapse is False else None)
        return doubts

    def _group(self, each: dict[str, Fitted], scores: list[Row], data: Data) -> Row:
        """The mean threshold on the fitted scale."""
        group = summary(np.array([x.threshold for x in each.values() if x.threshold is not None]))
        if data.random and group["ci_low"] is not None:
            margin = mean_margin(scores, data.subject, data.random)
            for end, sign in (("ci_low", -1), ("ci_high", 1)):
                group[end] = None if math.isnan(margin) else group["mean"] + sign * margin
        return group

    def _finding(self, row: Row) -> str:
        params = self.params
        text = f"the {'geometric ' * params.log}mean threshold ({measure(params.level)} where "
        text += f"{self._at_threshold}) was {number(row['mean'])}"
        if row["ci_low"] is not None and row["ci_high"] is not None:
            text += f", 95% CI {interval(row['ci_low'], row['ci_high'])}"
        return f"{text}, n = {row['n']}"

    def _tables(
        self, rows: dict[str, list[Row]], left_out: list[LeftOut], random: tuple[str, ...]
    ) -> list[Table]:
        params = self.params
        at = f"The threshold is the {measure(params.level)} at which {self._at_threshold}."
        spread = "SD is the sample SD across participants (divisor n − 1)."
        notes = [
            at,
            "The JND runs from 50% to 75% of the way from floor to ceiling.",
            "A small p of fit means that the curve misses the data; the test needs five trials at "
            "the average level.",
        ]
        if params.log:
            spread = "M is the geometric mean, and SD the sample SD of the log10 thresholds."
            notes.append("The intercept and slope are for log10 of the level.")
        sampled = f"The interval allows for the sampling of {joined(['participants', *random])}."
        name, headings = self._name(), {"jnd": "JND", "fit_p": "p of fit"}
        hidden = [*DETAILS, "lapse_se", "deviance", "df"]
        fitted = (row["lapse"] for row in (*rows["participants"], *rows["pooled"]))
        if params.lapse is None and any(fitted):
            notes.append("A curve with a lapse rate has its ceiling lowered by that much.")
        elif params.lapse != "free":
            hidden.append("lapse")
        curves: dict[str, Any] = {"hidden": tuple(hidden), "headings": headings}
        tables = [
            Table(
                "thresholds",
                rows["thresholds"],
                "Mean threshold",
                name,
                notes=[at, spread, sampled],
                left_out=left_out,
            ),
            Table(
                "participants",
                rows["participants"],
                "Each participant",
                name,
                notes=[*notes, "Intervals are by the delta method, for the trials shown."],
                left_out=left_out,
                **curves,
            ),
            Table(
                "pooled",
                rows["pooled"],
                "All trials together",
                name,
                notes=[*notes, sampled],
                **curves,
            ),
        ]
        if params.name:
            title = "Each participant's scores"
            shares = [PSEUDO_VALUES.format(joined(random))] if random else []
            tables.append(Table(SCORES, rows[SCORES], title, notes=shares, left_out=left_out))
        return tables


def _reasons(each: dict[str, Fitted], pooled: Fitted, group: Row) -> Iterator[str]:
    """What is missing from a cell's results, and why."""
    if pooled.row["note"]:
        yield f"over all trials, {pooled.row['note']}"
    if lost := len(each) - group["n"]:
        yield f"no usable threshold for {lost} of {len(each)} participants, which may bias the mean"
    if group["ci_low"] is None:
        why = too_few(group["n"]) if group["n"] < 2 else "all thresholds are equal"
        yield f"the mean threshold has no interval: {why}"


def _remarks(each: dict[str, Fitted]) -> Iterator[str]:
    """What was done beyond the plan, and for whom."""
    for remark in dict.fromkeys(text for one in each.values() for text in one.remarks):
        yield f"{remark} ({joined([x for x, one in each.items() if remark in one.remarks], 8)})"
