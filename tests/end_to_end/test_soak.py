import os
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def soak(setup, *options):
    command = [sys.executable, "-c", f"from support import soak\n{setup}\nexit(soak.main())"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    return subprocess.run(
        [*command, *options], capture_output=True, text=True, env=environment, check=False
    )


def test_no_confirmed_answer_is_lost_or_doubled_by_kills_or_a_full_disk():
    result = soak("", "--kills=20", "--fills=5")
    assert result.returncode == 0, result.stderr
    assert "20 kills" in result.stdout and "5 stops on a full disk" in result.stdout


def test_the_soak_fails_a_recorder_that_keeps_no_space_in_reserve():
    setup = (
        "from camstudy.participants.recording.reserve import Reserve\n"
        "Reserve.attempt = lambda self, write, *uses: write()\n"
        "soak.on_small_disk = lambda disk: None"
    )
    result = soak(setup, "--kills=0", "--fills=4")
    assert result.returncode == 1
    assert "asked again after its answer was confirmed" in result.stderr


def web_soak(setup, *options):
    code = f"from support import web_soak\nexit(web_soak.main({setup!r}))"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    command = [sys.executable, "-c", code, *options]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def test_the_server_loses_and_doubles_no_acknowledged_answer():
    result = web_soak("", "--kills=5", "--fills=4")
    assert result.returncode == 0, result.stderr
    assert "5 kills" in result.stdout and "4 full disks" in result.stdout


def test_the_soak_fails_a_server_that_acknowledges_what_it_has_not_written():
    setup = (
        "from camstudy.participants.recording import recorder\n"
        "recorder.append_line = lambda path, line, write=recorder.append_line, **how: (\n"
        """    b'"item":"n"' in line or write(path, line))"""
    )
    result = web_soak(setup, "--kills=0", "--fills=0")
    assert result.returncode == 1
    assert "the tables have" in result.stderr
