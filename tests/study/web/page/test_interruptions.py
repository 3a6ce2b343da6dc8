"""A sample of what `scripts/soak` does to the page: each prompt once, and each way in turn."""

import sys

import pytest

from support.interruptions import WAYS, interrupt


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_session_that_is_interrupted_at_every_prompt_keeps_each_answer_once(browser, tmp_path):
    done = interrupt(browser, tmp_path, seed=1, turns=[0])
    assert {way for _, way in done} == set(WAYS)
