"""Each participant's straight line through their trials."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.jackknife import jackknifed
from camstudy.analysis.scores import Floats, Scores


def slopes(data: Data, x: Floats, y: Floats, factors: Sequence[str]) -> Scores:
    """The least-squares slope of y on x in each cell. It is missing where x does not vary."""

    def compute(data: Data, kept: NDArray[np.bool_]) -> dict[str, Floats]:
        gaps = np.where(kept, 0 * x * y, np.nan)  # NaN wherever either is missing.
        each = (data.scores(one + gaps, factors).values for one in (x, y, x * x, x * y))
        mean_x, mean_y, xx, xy = each
        variance = xx - mean_x**2
        variance[variance <= 1e-12 * xx] = np.nan
        return {"slope": (xy - mean_x * mean_y) / variance}

    return jackknifed(data, data.cells(factors)[0], compute)["slope"]


def spreads(data: Data, y: Floats, factors: Sequence[str]) -> Scores:
    """The sample SD of each participant's trials in each cell. It is missing for one trial."""

    def compute(data: Data, kept: NDArray[np.bool_]) -> dict[str, Floats]:
        own = np.where(kept, y, np.nan)
        mean, square = (data.scores(one, factors).values for one in (own, own * own))
        n = data.scores(1 + 0 * own, factors, summary="sum").values
        return {"sd": np.sqrt(np.maximum(square - mean**2, 0) * n / np.where(n > 1, n - 1, np.nan))}

    return jackknifed(data, data.cells(factors)[0], compute)["sd"]
