import pytest

from camstudy.core.documents import read_yaml
from camstudy.core.errors import UserError


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.yaml").write_bytes(text.encode(encoding))
    return read_yaml(tmp_path / "a.yaml")


def test_values_follow_yaml_1_2(tmp_path):
    data = read(tmp_path, "a: [off, no, 1:30, 1e-3, '7', 2026-01-02, true]").data
    assert data == {"a": ["off", "no", "1:30", 0.001, "7", "2026-01-02", True]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_endings(tmp_path, encoding):
    assert read(tmp_path, "a: Größe\r\nb: 2\r\n", encoding).data == {"a": "Größe", "b": 2}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\nb: 2\na: 3\n", r"a.yaml:3: `a` is given twice, first on line 1"),
        ("a:\n\tb: 1\n", r"a.yaml:2: .*tab.*\n.*spaces"),
        ("a: one: two\n", r"a.yaml:1: .*\n.*quotes"),
        ("a:\u00a01\nb: 2\n", "no-break spaces"),
        ("```yaml\na: 1\n```\n", "Remove the ``` lines"),
        ("a: &a [*a]\n", "limit"),
    ],
)
def test_mistakes_have_a_line_and_a_remedy(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        read(tmp_path, text)


def test_an_alias_explosion_is_refused(tmp_path):
    lines = ["a0: &a0 [x, x]"] + [f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]" for i in range(1, 12)]
    with pytest.raises(UserError, match="200,000 values"):
        read(tmp_path, "\n".join(lines))


def test_a_tag_runs_nothing(tmp_path):
    text = f"a: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"
    assert read(tmp_path, text).data == {"a": [str(tmp_path / "made")]}
    assert not (tmp_path / "made").exists()


def test_a_decimal_key_is_spelt_as_its_level_is(tmp_path):
    data = read(tmp_path, "{1.0: a, 0.50: b, '2.0': c, 007: d}").data
    assert list(data) == ["1", "0.5", "2.0", "007"]
