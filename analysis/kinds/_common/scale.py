"""Both models' scales for one group of paired choices, with their intervals and tests."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.display import joined, number, p_phrase
from camstudy.analysis.kinds._common.choices import unequal_orders
from camstudy.analysis.methods import scaling
from camstudy.analysis.methods.binary import Fit, Link, Misfit, NoFit
from camstudy.analysis.methods.clustered import Clusters
from camstudy.analysis.methods.scaling_bounds import profile
from camstudy.analysis.scores import Floats, numbered
from camstudy.analysis.tables import Row

MODELS: dict[str, Link] = {"bradley_terry": "logit", "thurstone": "probit"}
_FEW_PARTICIPANTS = 10


class _Found(NamedTuple):
    """Contrasts in one model. One that is infinite has an interval with only one end."""

    values: Floats
    low: Floats
    high: Floats
    t: Floats
    df: Floats


class Scale:
    """Raises ``NoFit`` if the choices allow no scale.

    Conditions lie a finite way apart where a chain of wins leads from each to the other. The
    largest such set is scaled, and the other conditions are bounded.
    """

    def __init__(
        self,
        data: Data,
        labels: dict[str, str],
        rows: scaling.ChoiceRows,
        order_term: bool | None,
        units: Mapping[str, float],
    ) -> None:
        self.data, self.labels, self.units = data, labels, units
        self.names, self.choices = list(labels.values()), rows.total()
        self.remarks: list[str] = []
        """What limits the estimates or their intervals."""
        wins = scaling.wins_of(self.choices)
        if not (linked := scaling.reaches(wins + wins.T)[0]).all():
            raise NoFit(
                f"no chain of comparisons links {self._named(~linked)} with {self.names[0]}"
            )
        self.reach = scaling.reaches(wins)
        together = self.reach & self.reach.T
        self.scaled = together[together.sum(axis=1).argmax()]
        self.rows = rows.within(together)
        self.order_term = self._has_order_term(order_term)
        self.unit = np.eye(rows.conditions + self.order_term)
        self.fits = {model: self._fit(link) for model, link in MODELS.items()}
        self.people = numbered(data.codes(data.subject))
        self.random = [column for column in data.random if len(data.levels(column)) > 1]
        self.clusters = Clusters([self.people, *map(data.codes, self.random)])
        self.once_each = self._once_each(rows)
        self.remarks += [
            f"{column} has one level, so the intervals hold for that one alone"
            for column in data.random
            if column not in self.random
        ]
        if not self.scaled.all():
            self.remarks.append(self._separation())

    def _named(self, which: np.ndarray) -> str:
        return joined([self.names[i] for i in np.flatnonzero(which)])

    def _has_order_term(self, asked: bool | None) -> bool:
        finite = self.rows.total()
        if asked and not scaling.separates_order(finite):
            raise NoFit(
                "these choices cannot tell the order from the conditions; drop `order_term`"
            )
        if asked is not None:
            return asked
        # A file that lists each pair one way round may not give the order of presentation at all.
        shown = finite.sum(axis=0)
        unequal = unequal_orders(self.names, self.choices.sum(axis=0))
        if not (unequal and (shown * shown.T).any() and scaling.separates_order(finite)):
            return False
        self.remarks.append(f"{unequal}, so a lean towards the first shown was fitted as well")
        return True

    def _fit(self, link: Link) -> tuple[Fit, Misfit]:
        if self.scaled.sum() > 1:
            return scaling.fit_choices(self.rows.total(), link, self.order_term)
        return Fit(self.unit[0] * 0, self.unit * 0, 0.0), Misfit(0.0, 0.0, 0, sparse=True)

    def _once_each(self, rows: scaling.ChoiceRows) -> Floats:
        """The choices, scaled so that each participant counts once in each pair.

        Unanimous choices cannot show how much a person's repeats add, so they add nothing.
        """
        size, trials = rows.conditions, self.choices.sum(axis=0)
        pair = np.minimum(rows.first, rows.second) * size + np.maximum(rows.first, rows.second)
        seen = np.unique(self.people * size**2 + pair) % size**2
        people = np.bincount(seen, minlength=size**2).reshape(size, size)
        return np.asarray(self.choices * (people + people.T) / np.maximum(trials + trials.T, 1))

    def _separation(self) -> str:
        if self.scaled.sum() == 1:
            return (
                "no scale values, since no two conditions each won against the other, directly or "
                "through others. Their differences have only bounds"
            )
        one = self.scaled.argmax()
        below, above = self.reach[one] & ~self.scaled, self.reach[:, one] & ~self.scaled
        apart = ~(below | above | self.scaled)
        reasons = [
            f"{self._named(which)} {why}"
            for which, why in (
                (below, "never won against them, and can only be bounded from above"),
                (above, "never lost to them, and can only be bounded from below"),
                (apart, "cannot be placed, as no chain of wins leads to them or from them"),
            )
            if which.any()
        ]
        return f"the scale is centred on {self._named(self.scaled)}; {'; '.join(reasons)}"

    def doubts(self, model: str, knows_order: bool) -> list[str]:
        """Reasons to doubt this model's scale."""
        found = []
        orders = unequal_orders(self.names, self.choices.sum(axis=0))
        if orders and knows_order and not self.order_term:
            found.append(
                f"{orders}, so a lean towards the first or the second shown would look like a "
                "difference. With both orders shown, `order_term` separates the two"
            )
        if (test := self.fits[model][1]).is_clear():
            found.append(
                f"one scale does not fit these choices: deviance {number(test.deviance, 2)} on "
                f"{test.df} df, {p_phrase(test.p or 0.0)}. Preferences may run in a circle, or "
                "differ between people or scenes; `preference` shows each pair"
            )
        return found

    def differences(self, tested: str, simultaneous: bool) -> list[Row]:
        """Each pair's gap in both models, with its uncorrected test in the ``tested`` one."""
        from scipy.special import stdtr

        a, b = np.triu_indices(len(self.names), 1)
        contrasts, sides = self.unit[a] - self.unit[b], self._sides(a, b)
        test = self._contrasts(tested, contrasts, sides, None)
        rows: list[Row] = [{"a": x, "b": y} for x, y in itertools.combinations(self.labels, 2)]
        count = max(1, int(np.isfinite(test.t).sum())) if simultaneous else 1
        for model in () if self.data.quick else MODELS:
            found = self._contrasts(model, contrasts, sides, 0.025 / count)
            self._fill(rows, model, contrasts, found)
        p_values = 2 * stdtr(test.df, -np.abs(test.t))
        for row, side, t, df, p in zip(rows, sides, test.t, test.df, p_values, strict=True):
            if math.isnan(p):
                row |= {"t": None, "df": None, "p": None, "note": self._why_no_test(side)}
            else:
                row |= {"t": t, "df": df, "p": p, "note": None}
        return rows

    def _why_no_test(self, side: float) -> str:
        if math.isnan(side):
            return "no chain of wins leads from one to the other"
        if not self.people.any():
            return "there is only one participant"
        if side:
            return "too many gaps are infinite"
        sampled = " or ".join(["participants", *self.random])
        return f"everybody chose alike, or too few {sampled} bear on it"

    def values(self, resamples: int | None, seed: int) -> tuple[list[Row], list[Row]]:
        """The rows of the conditions, which are centred, and that of the order term if any."""
        if self.scaled.sum() == 1:
            return [], []
        size, every = len(self.names), np.arange(len(self.names))
        contrasts = self.unit.copy()
        contrasts[:size] -= self.unit[:size][self.scaled].mean(axis=0)
        sides = np.zeros(len(contrasts))
        sides[:size] = self._sides(every, every * 0 + self.scaled.argmax())
        rows: list[Row] = [{} for _ in contrasts]
        for model in MODELS:
            found = self._contrasts(model, contrasts, sides, 0.025)
            finite = (sides == 0) & np.isfinite(found.df)
            if resamples and not self.random and finite.any():
                ends = self._percentiles(model, contrasts[finite], resamples, seed)
                found.low[finite], found.high[finite] = ends
            self._fill(rows, model, contrasts, found)
        for model in MODELS:
            contrasts = self.unit[:size] - self.unit[0]
            gaps = np.where(self._sides(every, every * 0) == 0, self.units[model], np.nan)
            fit = self.fits[model][0]
            for row, gap, contrast in zip(rows, gaps, contrasts, strict=False):
                row[f"{model}_from_first"] = gap * (contrast @ fit.estimates)
                row[f"{model}_from_first_se"] = gap * _plain_se(fit, contrast)
        return rows[:size], rows[size:]

    def _sides(self, a: np.ndarray, b: np.ndarray) -> Floats:
        """0 where a − b is finite, 1 or −1 where it is infinite, and NaN where it is unknown."""
        ahead, behind = self.reach[a, b], self.reach[b, a]
        return np.where(ahead | behind, 1.0 * ahead - behind, np.nan)

    def _contrasts(
        self, model: str, contrasts: Floats, sides: Floats, tail: float | None
    ) -> _Found:
        """Estimate and test. Each end of an interval may be wrong with the probability ``tail``."""
        from scipy.special import stdtrit

        fit, link = self.fits[model][0], MODELS[model]
        se, df = np.full((2, len(sides)), np.nan)
        pulls = self.rows.pulls(fit, link, contrasts[sides == 0])
        se[sides == 0], df[sides == 0] = self.clusters.errors(pulls)
        values = contrasts @ fit.estimates
        values[np.abs(values) < 1e-12] = 0.0
        values[sides != 0] = sides[sides != 0] * np.inf
        margin = stdtrit(df, 1 - tail) * se if tail else np.nan
        found = _Found(values, values - margin, values + margin, values / se, df)
        if (infinite := np.abs(sides) == 1).any() and (freedom := self.clusters.fewest - 1):
            side = sides[infinite]
            critical = float(stdtrit(freedom, 1 - tail)) if tail else None
            t, bounds = profile(self.once_each, link, side[:, None] * contrasts[infinite], critical)
            found.t[infinite], found.df[infinite] = side * t, freedom
            found.low[infinite] = np.where(side > 0, bounds, np.nan)
            found.high[infinite] = np.where(side < 0, -bounds, np.nan)
        return found

    def _percentiles(self, model: str, contrasts: Floats, resamples: int, seed: int) -> Floats:
        scales, padded = scaling.resampled(
            self.rows, self.people, MODELS[model], self.order_term, resamples, seed
        )
        said = []
        if (count := self.people.max() + 1) < _FEW_PARTICIPANTS:
            said.append(f"resampling only {count} participants makes the intervals too narrow")
        if padded:
            said.append(
                f"{padded} of {resamples} resamples had no finite estimate, and were given half a "
                "win each way in every pair"
            )
            if padded > 0.025 * resamples:
                said[-1] += ", so the outermost conditions may lie beyond their intervals"
        self.remarks += [text for text in said if text not in self.remarks]
        return np.asarray(np.quantile(scales @ contrasts.T, [0.025, 0.975], axis=0))

    def _fill(self, rows: list[Row], model: str, contrasts: Floats, found: _Found) -> None:
        unit, fit = self.units[model], self.fits[model][0]
        for row, contrast, value, low, high in zip(rows, contrasts, *found[:3], strict=True):
            row[model] = unit * value
            row[f"{model}_ci_low"] = None if math.isnan(low) else unit * low
            row[f"{model}_ci_high"] = None if math.isnan(high) else unit * high
            row[f"{model}_se"] = unit * _plain_se(fit, contrast) if math.isfinite(value) else None


def _plain_se(fit: Fit, contrast: Floats) -> float:
    """The standard error with the trials taken as independent, as R gives it."""
    return math.sqrt(max(float(contrast @ fit.covariance @ contrast), 0.0))
