"""Reasons to doubt participants' psychometric functions."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from camstudy.analysis.display import joined, number, p_phrase
from camstudy.analysis.methods import binary
from camstudy.analysis.methods.binary import Fit, Misfit, NoFit
from camstudy.analysis.methods.psychometric import CurveShape, fit_with_lapse
from camstudy.analysis.scores import Floats

_CHI2_05 = 3.841
_RAISED_FLOOR = 0.2


@dataclass(frozen=True)
class FittedCurve:
    """A curve with the tallied data that it was fitted to."""

    levels: Floats
    successes: Floats
    trials: Floats
    shape: CurveShape
    fit: Fit
    test: Misfit

    def __call__(self, levels: Floats) -> Floats:
        return self.shape.probability(self.fit.estimates[0] + self.fit.estimates[1] * levels)

    def pulls(
        self, levels: Floats, successes: Floats, trials: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """For each row: its error, the error's variance, and how it moves intercept and slope."""
        predictor = self.fit.estimates[0] + self.fit.estimates[1] * levels
        p = np.clip(self(levels), 1e-15, 1 - 1e-15)
        rise = self.shape.span * binary.density(self.shape.link, predictor)
        gain = rise / (p * (1 - p))
        moves = np.column_stack([np.ones(len(levels)), levels]) @ self.fit.covariance[:2, :2]
        return (successes - trials * p) * gain, trials * rise * gain, moves

    @property
    def is_flat(self) -> bool:
        """Whether the responses could be guesses: they neither follow the level nor beat the floor.

        A staircase holds accuracy steady above the floor, and so does not count as flat.
        """
        hits, total = self.successes.sum(), self.trials.sum()
        constant = binary.log_likelihood(self.successes, self.trials, hits / total)
        if 2 * (self.fit.log_likelihood - constant) > _CHI2_05:
            return False
        guess = self.shape.guess
        return not guess or not beats_chance(self.successes, self.trials, guess)

    def has_lapses(self, max_lapse: float) -> bool:
        """Whether a free lapse rate fits clearly better than the fixed one."""
        with suppress(NoFit):
            free, shape = fit_with_lapse(
                self.levels, self.successes, self.trials, self.shape, max_lapse
            )
            gain = 2 * (free.log_likelihood - self.fit.log_likelihood)
            return shape.lapse > self.shape.lapse and gain > _CHI2_05
        return False


def beats_chance(successes: Floats, trials: Floats, guess: float) -> bool:
    """Whether a one-sided binomial test finds more successes than guessing gives."""
    from scipy.special import bdtrc

    return bool(bdtrc(successes.sum() - 1, int(trials.sum()), guess) <= 0.05)


def doubtful_participants(curves: Mapping[str, FittedCurve]) -> dict[str, str]:
    """By participant: why their threshold may mean nothing. They guessed, or swapped the keys."""
    flat = [name for name, curve in curves.items() if curve.is_flat]
    signs = {x: np.sign(curve.fit.estimates[1]) for x, curve in curves.items() if x not in flat}
    usual = np.sign(sum(signs.values()))
    swapped = [name for name, sign in signs.items() if sign == -usual]
    return dict.fromkeys(
        swapped, "responses run opposite to the others', as with swapped keys"
    ) | dict.fromkeys(flat, "responses do not follow the level, as when guessing")


def lack_of_fit(curves: Mapping[str, FittedCurve], max_lapse: float | None) -> list[str]:
    """Say where curves miss their data, and what may help. Give ``max_lapse`` if it was fixed."""
    found = []
    tests = [curve.test for curve in curves.values() if curve.test.p is not None]
    together = Misfit(
        sum(x.deviance for x in tests),
        sum(x.pearson for x in tests),
        sum(x.df for x in tests),
        sparse=False,
    )
    worst = [name for name, curve in curves.items() if curve.test.is_clear(0.01 / len(curves))]
    if together.is_clear():
        text = (
            f"the curves do not fit the responses: deviance {number(together.deviance, 2)} on "
            f"{together.df} df, {p_phrase(together.p or 0.0)}"
        )
        found.append(text + _floor_advice(list(curves.values())))
    elif worst:
        advice = _floor_advice([curves[name] for name in worst])
        found.append(f"the curve does not fit the responses of {joined(worst, 8)}{advice}")
    if max_lapse and (slips := [name for name, x in curves.items() if x.has_lapses(max_lapse)]):
        found.append(
            f"errors at easy levels by {joined(slips, 8)} flatten a curve with this fixed "
            "ceiling. Try `lapse: free`"
        )
    return found


def _floor_advice(curves: list[FittedCurve]) -> str:
    ends = [(x, 0 if x.fit.estimates[1] > 0 else -1) for x in curves]
    hardest = sum(x.successes[i] for x, i in ends) / sum(x.trials[i] for x, i in ends)
    floor = curves[0].shape.guess
    if hardest < floor + _RAISED_FLOOR:
        return ". Check `guess`, `lapse` and `log`"
    return (
        f". The floor is {floor:.3g}, yet the share at the hardest level is {hardest:.2f}: set "
        "`guess` to the chance level, which is 0.5 with two alternatives"
    )
