from camstudy.analysis.power import ANY_TEST, Tally, p_values, power_result
from camstudy.analysis.results import Result
from camstudy.analysis.tables import Table


def test_two_tables_with_one_family_name_are_counted_apart():
    def table(name, p):
        rows = [{"term": x, "p": p, "p_corrected": p, "family": "all tests"} for x in "ab"]
        return Table(name, rows)

    tally = Tally(studies=1)
    for test, p in p_values(1, Result([table("terms", 0.01), table("contrasts", 0.5)])):
        tally.possible[test, 12] += 1
        tally.significant[test, 12] += p < 0.05
    rows = power_result([tally], [12], 12, null=False).tables[0].rows
    found = {row["family"]: row["power"] for row in rows if row["test"] == ANY_TEST}
    assert found == {"all tests": 1, "contrasts: all tests": 0}
