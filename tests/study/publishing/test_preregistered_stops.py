"""The preregistration says what the report will do with people who stop."""

import pytest

from support.web import write_small


@pytest.mark.parametrize("kept", [True, False])
def test_it_names_the_exception_and_its_tests_only_where_stoppers_are_kept(tmp_path, cli, kept):
    more = f"groups: {{side: [left, right]}}\nsafety: {{sickness: {{analyse: {kept}}}}}\nflow:"
    assert cli("freeze", write_small(tmp_path, {"flow:": more})).code == 0
    (document,) = tmp_path.glob("*preregistration.md")
    text = document.read_text("utf-8")
    assert [words in text for words in ("They keep their slot", "log-rank")] == [kept, kept]
