"""What is computed here because the libraries lack a case, against them in the cases they have."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from camstudy.analysis.methods.anova import anova
from camstudy.analysis.methods.ranks import friedman, signed_rank


def test_anova_without_groups_is_statsmodels():
    scores = np.random.default_rng(1).normal(size=(7, 6))
    index = pd.MultiIndex.from_product([range(7), range(2), range(3)], names=["who", "a", "b"])
    frame = pd.DataFrame({"y": scores.ravel()}, index).reset_index()
    expected = AnovaRM(frame, "y", "who", ["a", "b"]).fit().anova_table
    found = anova(scores, {"a": 2, "b": 3}, {})
    assert list(found) == list(expected.index)
    for effect, row in found.items():
        own = [row[name] for name in ("f", "df1", "df2", "p_sphericity")]
        assert own == pytest.approx(expected.loc[effect].tolist(), rel=1e-9)


@pytest.mark.parametrize("tail", ["two-sided", "greater", "less"])
def test_the_exact_signed_rank_test_without_ties_is_scipys(tail):
    differences = np.random.default_rng(2).normal(0.5, size=15)
    expected = stats.wilcoxon(differences, alternative=tail, method="exact").pvalue
    assert signed_rank(differences, 1, tail, True, True)["p"] == pytest.approx(expected, rel=1e-9)


def test_friedman_with_two_conditions():
    # R: friedman.test(cbind(c(1, 1, 1, 1, 1, 2, 3), c(2, 2, 2, 2, 2, 2, 1)))
    row, _ = friedman(np.array([[1.0, 2]] * 5 + [[2, 2], [3, 1]]))
    assert (row["chi2"], row["p"]) == pytest.approx((8 / 3, 0.1024704348597494), rel=1e-9)
