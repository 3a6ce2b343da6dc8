import numpy as np
import pytest
from scipy.stats import sem

from camstudy.analysis.methods.clustered import Clusters, Pulls

PERSON, SCENE = np.indices((9, 5)).reshape(2, -1)
_normal = np.random.default_rng(1).normal
SCORES = _normal(size=(9, 1)) + _normal(size=5) + _normal(size=(9, 5))


def of_the_mean(*columns):
    values = SCORES.ravel()
    pulls = Pulls(values - values.mean(), np.ones(45), PERSON * 0, np.array([[1 / 45]]))
    (se,), (df,) = Clusters(columns).errors(pulls)
    return se, df


def test_one_sort_of_cluster_gives_the_t_test():
    assert of_the_mean(PERSON) == pytest.approx((sem(SCORES.mean(axis=1)), 8))


def test_crossed_clusters_give_the_error_of_quasi_f():
    residuals = SCORES - SCORES.mean(0) - SCORES.mean(1, keepdims=True) + SCORES.mean()
    noise = (residuals**2).sum() / (8 * 4) / 45
    se, df = of_the_mean(PERSON, SCENE)
    assert se**2 == pytest.approx(sem(SCORES.mean(1)) ** 2 + sem(SCORES.mean(0)) ** 2 - noise)
    assert 4 <= df <= 12


def test_scenes_that_each_belong_to_one_person_add_nothing():
    assert of_the_mean(PERSON, np.arange(45))[0] == pytest.approx(of_the_mean(PERSON)[0])


def test_a_single_cluster_shows_no_error():
    assert np.isnan(of_the_mean(PERSON * 0)).all()


def test_people_and_scenes_that_agree_by_chance_do_not_hide_the_noise():
    noise = SCORES - SCORES.mean(0) - SCORES.mean(1, keepdims=True) + SCORES.mean()
    pulls = Pulls(noise.ravel(), np.ones(45), PERSON * 0, np.array([[1 / 45]]))
    (se,), _ = Clusters([PERSON, SCENE]).errors(pulls)
    assert se**2 == pytest.approx(0.4 * (noise**2).sum() / (8 * 4) / 45)
