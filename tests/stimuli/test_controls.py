"""Controls stay the named tuple that plug-ins know, also after a channel is added."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from camstudy import Controls
from support.sessions import Person, sitting, write_protocol


def test_controls_are_a_named_tuple_of_three():
    cls = Controls
    held = cls(1.0, 0.5)
    forward, turn, action = held
    assert (forward, turn, action) == (held.forward, held.turn, held.action) == (1.0, 0.5, False)
    assert isinstance(held, tuple) and (len(held), held[-1], held[:2]) == (3, False, (1.0, 0.5))
    assert held == (1.0, 0.5, False) == held and held != (1.0, 0.5) and held != cls()
    assert {held: "found"}[1.0, 0.5, False] == "found" and cls() < held and not any(cls())
    assert held._fields == ("forward", "turn", "action")
    assert cls._field_defaults == {"forward": 0.0, "turn": 0.0, "action": False}
    assert held._asdict() == {"forward": 1.0, "turn": 0.5, "action": False}
    assert np.array(held).tolist() == [1.0, 0.5, 0.0]
    copies = cls._make(iter(held)), cls(*held), cls(**held._asdict()), cls(1.0)._replace(turn=0.5)
    for twin in (*copies, copy.deepcopy(held), pickle.loads(pickle.dumps(held))):
        assert (type(twin), twin.turn, tuple(twin), twin) == (cls, 0.5, tuple(held), held)
    with pytest.raises(AttributeError):
        held.forward = 0.0
    with pytest.raises(TypeError):
        cls(foward=1.0)


def test_an_added_channel_is_kept_and_compared():
    held = Controls(1.0, strafe=-1.0)
    assert held != Controls(1.0) and "strafe=-1.0" in repr(held)
    for twin in held._replace(action=True), copy.copy(held), pickle.loads(pickle.dumps(held)):
        assert (twin.strafe, len(twin)) == (-1.0, 3)


DRIFTER = """
from camstudy import Camera, Pose

class Drifter(Camera):
    kind = "drifter"
    y_m = 0.0

    def step(self, dt_s, controls):
        self.y_m += dt_s * controls.strafe
        return Pose(y_m=self.y_m)
"""


@pytest.mark.parametrize("strafe", [-1.0, 0.0])
def test_a_channel_is_replayed_by_name_and_is_idle_where_a_log_lacks_it(strafe, tmp_path, cli):
    class Drifting(Person):
        def read(self, dt_s, presses):
            return Controls(strafe=strafe)

    (tmp_path / "drifter.py").write_text(DRIFTER)
    flow = "- {part: p, task: explore, scene: museum, camera: drifter, until: {time_s: 0.5}}\n"
    sitting(write_protocol(tmp_path, flow, "plugins: [drifter.py]\n"), hardware=Drifting)
    log = pd.read_parquet(path := next(tmp_path.rglob("*.parquet")))
    assert log.y_m.iloc[-1] == pytest.approx(strafe / 2)
    verify = ("replay", tmp_path / "data", "p1", "--verify", "--trust-plugins")
    assert cli(*verify).out == "31 frames. Largest difference: 0 m and 0°.\n"
    log.drop(columns="input_strafe").to_parquet(path)
    assert cli(*verify).code == (1 if strafe else 0)
