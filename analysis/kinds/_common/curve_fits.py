"""Each participant's psychometric function, and the threshold that they add to the group's mean."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.curve_doubts import (
    FittedCurve,
    beats_chance,
    doubtful_participants,
)
from camstudy.analysis.methods.binary import NoFit, misfit
from camstudy.analysis.methods.clustered import Clusters, Pulls
from camstudy.analysis.methods.means import t_margin
from camstudy.analysis.methods.psychometric import (
    SEPARATED,
    CurveShape,
    fit_function,
    fit_with_lapse,
    tally,
)
from camstudy.analysis.scores import Floats, Keys, numbered
from camstudy.analysis.tables import Row

DETAILS = ("x50", "x50_se", "x75", "x75_se", "intercept_se", "slope_se", "log_likelihood")
_FIT = ("lapse", "lapse_se", "deviance", "df", "fit_p")
_COLUMNS = ("threshold", "ci_low", "ci_high", "jnd", "intercept", "slope", *DETAILS, *_FIT, "note")
_OUTSIDE = "a threshold beyond the levels shown counts as the nearest of them"
_STEP = "answers that a sudden step fits as well as any curve took the others' median slope"
_SLIPS = "errors at easy levels called for a fitted lapse rate"


@dataclass(frozen=True)
class Fitted:
    """Some trials, and what came of fitting them."""

    data: Data
    row: Row
    curve: FittedCurve | None = None
    threshold: float | None = None
    """On the fitted scale, and within the levels shown. None if the row's note says why not."""
    remarks: tuple[str, ...] = ()
    """What was done beyond the plan."""
    censored: bool = False


@dataclass(frozen=True)
class CurveFitter:
    """Fits curves of one shape to the columns ``value``, ``level`` and perhaps ``trials``."""

    value: str
    level: str
    trials: str | None
    log: bool
    shape: CurveShape
    criterion: float | None
    free_lapse: bool | None
    """None frees the lapse rate of each curve that it clearly improves."""
    max_lapse: float

    def rows(self, data: Data) -> tuple[Floats, Floats, Floats]:
        """Each row's level on the fitted scale, its successes and its trials."""
        levels = data.numbers(self.level)
        return np.log10(levels) if self.log else levels, *data.counts(self.value, self.trials)

    def unlogged(self, level: float | None) -> float | None:
        """A level of the fitted scale in the column's own unit."""
        if level is None or not self.log:
            return level
        return 10.0**level if level < 100 else None

    def each(self, data: Data) -> dict[str, Fitted]:
        """Fit each participant. Those whose slope is infinite borrow the others'."""
        found = {who[data.subject]: self.fit(own) for who, own in data.split([data.subject])}
        steps = [name for name, one in found.items() if one.row["note"] == SEPARATED]
        sound = sound_curves(found) if steps else {}
        for name in steps if sound else ():
            slope = float(np.median([curve.fit.estimates[1] for curve in sound.values()]))
            one = replace(self, shape=replace(self.shape, slope=slope)).fit(found[name].data)
            if one.curve:
                row = one.row | {"slope": None, "jnd": None}
                found[name] = replace(one, row=row, remarks=(_STEP, *one.remarks))
        return found

    def fit(self, data: Data) -> Fitted:
        """Fit one curve to all these trials."""
        counts = tally(*self.rows(data))
        row: Row = {"trials": int(counts[2].sum())} | dict.fromkeys(_COLUMNS)
        try:
            curve = self._curve(*counts, free=bool(self.free_lapse))
        except NoFit as reason:
            return Fitted(data, row | {"note": str(reason)})
        remarks = []
        if self.free_lapse is None and curve.has_lapses(self.max_lapse):
            curve = self._curve(*counts, free=True)
            remarks.append(_SLIPS)
        threshold, se = self._threshold(curve)
        row |= self._ends(threshold, t_margin(se, math.inf)) | self._details(curve)
        shown = float(np.clip(threshold, curve.levels[0], curve.levels[-1]))
        if shown != threshold:
            remarks.append(_OUTSIDE)
        return Fitted(data, row, curve, shown, tuple(remarks), censored=shown != threshold)

    def pooled(self, data: Data) -> Fitted:
        """As ``fit``, with an interval that allows for participants and random factors."""
        one = self.fit(data)
        if one.curve and len(data.participants) > 1:
            threshold = self._threshold(one.curve)[0]
            errors, weights, moves = one.curve.pulls(*self.rows(data))
            loadings = moves @ _gradient(one.curve, threshold)[:, None]
            pulls = Pulls(errors, weights, np.arange(len(data)), loadings)
            (se,), (df,) = _clusters(data).errors(pulls)
            one.row.update(self._ends(threshold, t_margin(se, df)))
        return one

    def at_an_end(self, one: Fitted, rising: bool, sound_elsewhere: bool) -> Fitted:
        """Place those who were always right, or could not see even the easiest level.

        To leave them out would hide just the conditions that are easiest or hardest. Somebody who
        is at chance in every condition is more likely to have guessed.
        """
        levels, successes, trials = tally(*self.rows(one.data))
        if not self.shape.guess or len(levels) < 2:
            return one
        hardest, easiest = levels[[0, -1] if rising else [-1, 0]].tolist()
        flat = not one.curve or one.curve.is_flat
        if successes.sum() == trials.sum():
            level = hardest
        elif sound_elsewhere and flat and not beats_chance(successes, trials, self.shape.guess):
            level = easiest
        else:
            return one
        row = {"trials": one.row["trials"]} | dict.fromkeys(_COLUMNS)
        return Fitted(one.data, row, None, level, (_OUTSIDE,), censored=True)

    def scores(self, one: Fitted) -> Iterator[tuple[Keys, Row]]:
        """A participant's scores, for each level of the random factors if there are any.

        Those are linearised jackknife pseudo-values. Their mean is the participant's own score,
        and they differ as separate fits to each level would, which few trials could not give.
        """
        level, data = one.threshold or 0.0, one.data
        own = one.row | {"threshold": self.unlogged(level), "log_threshold": level}
        cells, index = data.cells(data.random)
        if not (data.random and one.curve) or one.censored:
            yield from ((cell, own) for cell in cells)
            return
        curve = one.curve
        errors, _, moves = curve.pulls(*self.rows(data))
        x50, x75 = (curve.shape.level_at(curve.fit, share)[0] for share in (0.5, 0.75))
        gradients = {
            "log_threshold": _gradient(curve, level),
            "threshold": self._unlogged_gradient(curve, level),
            "jnd": self._unlogged_gradient(curve, x75) - self._unlogged_gradient(curve, x50),
            "slope": np.array([0.0, 1.0]),
        }
        for i, cell in enumerate(cells):
            shift = len(cells) * errors[index == i] @ moves[index == i]
            moved = {x: own[x] + shift @ by for x, by in gradients.items() if own[x] is not None}
            yield cell, own | moved

    def _unlogged_gradient(self, curve: FittedCurve, level: float) -> Floats:
        stretch = math.log(10) * (self.unlogged(level) or 0.0) if self.log else 1.0
        return stretch * _gradient(curve, level)

    def _curve(self, levels: Floats, successes: Floats, trials: Floats, free: bool) -> FittedCurve:
        shape = self.shape
        if free:
            fit, shape = fit_with_lapse(levels, successes, trials, shape, self.max_lapse)
        else:
            fit = fit_function(levels, successes, trials, shape)
        fitted = shape.probability(fit.estimates[0] + fit.estimates[1] * levels)
        test = misfit(successes, trials, fitted, 1 + (shape.slope is None) + free)
        return FittedCurve(levels, successes, trials, shape, fit, test)

    def _threshold(self, curve: FittedCurve) -> tuple[float, float]:
        shape = curve.shape
        if self.criterion is None:
            return shape.level_at(curve.fit, 0.5)
        return shape.level_at(curve.fit, (self.criterion - shape.guess) / shape.span, fixed_p=True)

    def _ends(self, threshold: float, margin: float) -> Row:
        ends = {"threshold": threshold, "ci_low": threshold - margin, "ci_high": threshold + margin}
        return {name: self.unlogged(level) for name, level in ends.items()}

    def _details(self, curve: FittedCurve) -> Row:
        fit, test, row = curve.fit, curve.test, Row()
        for name, share in (("x50", 0.5), ("x75", 0.75)):
            level, row[f"{name}_se"] = curve.shape.level_at(fit, share)
            row[name] = self.unlogged(level)
        if None not in (row["x50"], row["x75"]):
            row["jnd"] = row["x75"] - row["x50"]
        row["intercept"], row["slope"] = fit.estimates[:2]
        errors = np.sqrt(np.diag(fit.covariance))
        for name, error in zip(("intercept", "slope", "lapse"), errors, strict=False):
            row[f"{name}_se"] = error or None
        row |= {"deviance": test.deviance, "df": test.df, "fit_p": test.p}
        return row | {"lapse": curve.shape.lapse, "log_likelihood": fit.log_likelihood}


def sound_curves(each: Mapping[str, Fitted]) -> dict[str, FittedCurve]:
    """The curves of those who seem neither to guess nor to swap the keys."""
    curves = {name: one.curve for name, one in each.items() if one.curve}
    doubtful = doubtful_participants(curves)
    return {name: curve for name, curve in curves.items() if name not in doubtful}


def mean_margin(scores: Sequence[Row], subject: str, random: Sequence[str]) -> float:
    """Half the 95% interval of the mean of ``scores``' thresholds, which may be NaN."""
    people, *others = (numbered([row[column] for row in scores]) for column in (subject, *random))
    values = np.array([row["log_threshold"] for row in scores])
    own = np.bincount(people)[people].astype(float)
    shares = 1 / own / (people.max() + 1)
    pulls = Pulls(values - shares @ values, own, np.arange(len(values)), shares[:, None])
    (se,), (df,) = Clusters([people, *(codes for codes in others if codes.any())]).errors(pulls)
    return t_margin(se, df)


def _clusters(data: Data) -> Clusters:
    columns = (data.subject, *data.random)
    return Clusters([data.codes(x) for x in columns if len(data.levels(x)) > 1])


def _gradient(curve: FittedCurve, level: float) -> Floats:
    """How the level at which the curve has its present height moves with intercept and slope."""
    return np.asarray(-np.array([1, level]) / curve.fit.estimates[1])
