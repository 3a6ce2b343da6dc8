import pytest

from camstudy.core.errors import UserError
from camstudy.protocols.variables import Nested, substitute

VARIABLES = {"n": 2.0, "cam": Nested({"kind": "gait", "ratio": "$n"}), "cell": "$n", "gap": None}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("$n", 2.0),
        ("Run ${n} of 3", "Run 2 of 3"),
        ("You get $5 or $$n", "You get $5 or $n"),
        ("$cam", {"kind": "gait", "ratio": 2.0}),
        (["$cam.kind"], ["gait"]),
        ("$cell", "$n"),
        ({"a": "$gap", "b": None}, {"b": None}),
    ],
)
def test_substitution(written, meant):
    assert substitute(written, VARIABLES) == meant


@pytest.mark.parametrize(
    ("written", "said"), [("$cam.knid", "`kind`"), ("$n.x", "no keys"), ("$a", "itself")]
)
def test_mistakes(written, said):
    with pytest.raises(UserError, match=said):
        substitute(written, VARIABLES | {"a": Nested(["$a"])})
