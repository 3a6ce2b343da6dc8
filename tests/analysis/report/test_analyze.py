import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from scipy import stats

from camstudy.analysis.report.job import ReportJob
from camstudy.analysis.report.latex import escape, latex_table
from camstudy.analysis.tables import Table
from camstudy.core.tables import read_table
from camstudy.participants.counting.exclusion import exclude
from camstudy.participants.recording.freezing import freeze
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.upkeep.outputs import outputs_with
from camstudy.participants.upkeep.withdrawal import withdraw
from camstudy.protocols.snapshot import take_snapshot
from support import run_process
from support.reports import DESIGN, HOSTILE, PLAN, protocol_in, read_csv, sit

QUOTED = "'" + HOSTILE + "'"
PLUGGED_IN = "analysis: [{kind: quiet}]\nplugins: [quiet.py]\n"
PLUGIN = """
from pathlib import Path
from camstudy.analysis.contract import Analysis
from camstudy.analysis.results import Result, Table

Path({mark!r}).touch()

class Quiet(Analysis):
    "Counts rows."
    kind = "quiet"
    def run(self, data):
        return Result([Table("rows", [{{"n": {count}}}])])
"""


def text_of(report):
    page = re.sub(r"<style>.*?</style>|<[^>]+>", "", report.read_text("utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(page).split())


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Three people to analyse, and one of every other fate."""
    root = tmp_path_factory.mktemp("lab")
    data = root / "data"
    text = (
        (DESIGN + PLAN).replace("A small study", QUOTED).replace("run: Running", f"run: {QUOTED}")
    )
    text = text.replace("$y$", "$$y$$") + "  - {kind: confusion}\n"
    protocol = protocol_in(root, text)
    freeze(take_snapshot(protocol, {}))
    sit(data, protocol, "007", 0, remark=HOSTILE)
    sit(data, protocol, "no", 0, ending="refused")
    sit(data, protocol, "odd", 4)
    exclude(DataFolder.open(data), "odd", HOSTILE)
    sit(data, protocol, "gone", 2, remark="a secret")
    withdraw(DataFolder.open(data), "gone")
    sit(data, protocol, "ill", 2, ending="sickness")
    sit(data, protocol, "NA", 1)
    amended = protocol_in(root, text.replace("within: mode", "within: mode, correction: holm"))
    freeze(take_snapshot(amended, {}), "Holm has more power", DataFolder.open(data))
    sit(data, amended, "p3", 1, age=None)
    sit(data, amended, "half", 3, ending="escape")
    sit(data, amended, "trial-run", 4, kind="pilot")
    sit(data, amended, "sim01", 4, kind="simulated")
    return data


@pytest.fixture(scope="module")
def results(lab):
    outcome = ReportJob(DataFolder.open(lab)).write(lab.parent / "results", with_excluded=True)
    assert not outcome.errors
    return outcome.report.parent


@pytest.fixture
def plain(tmp_path):
    """One finished participant in a study with no plan."""
    sit(tmp_path / "data", protocol_in(tmp_path, DESIGN), "p1", 2)
    return tmp_path / "data"


def test_only_finished_real_people_are_analysed(results):
    rows = read_csv(results / "trials.csv")
    assert [row["participant"] for row in rows] == 8 * ["007"] + 8 * ["NA"] + 8 * ["p3"]
    (row,) = read_csv(results / "tables/02-pairwise-tests.csv")
    assert float(row["p"]) == pytest.approx(stats.ttest_1samp([1, 0.75, 0.75], 0).pvalue)
    assert (row["tail"], row["correction"], row["family_size"]) == ("two-sided", "holm", "1")
    assert all(name in row["left_out"] for name in ("odd", "gone", "ill", "half"))


def test_everybody_is_accounted_for(results):
    states = {row["participant"]: row["state"] for row in read_csv(results / "participants.csv")}
    assert states == dict.fromkeys(["007", "NA", "p3"], "finished") | {
        "no": "refused",
        "odd": "excluded",
        "gone": "withdrawn",
        "ill": "ended",
        "half": "unfinished",
    }
    text = text_of(results / "report.html")
    assert "8 participants began" in text
    assert "That left 3 for analysis" in text
    assert not any(b"a secret" in content for content in contents(results).values())


def test_the_report_states_sample_balance_timing_and_history(results):
    text = text_of(results / "report.html")
    for phrase in (
        "answered “Age?” (M = 21.50, SD = 0.71, range 21 to 22) and “Hand?” (Right: 3)",
        "fill 3 of the 4 planned slots (unfilled: 4)",
        "not balanced for arm and modes.mode",
        "Of 288 frames, 3 (1.04%) were late, in 3 of 24 trials",
        "Published M",
        "1920×1080",
        "Holm has more power",
        "after 2 analysed participants had begun",
    ):
        assert phrase in text
    assert [row["analysed"] for row in read_csv(results / "tables/versions.csv")] == ["2", "1"]


def test_results_with_the_excluded_stand_beside_those_without(results):
    (row,) = read_csv(results / "tables/with-excluded-02-pairwise-tests.csv")
    assert (row["n"], row["with_excluded"]) == ("4", "true")
    (check,) = read_csv(results / "tables/exclusion-check.csv")
    assert float(check["p_with"]) == pytest.approx(stats.ttest_1samp([1, 0, 0.75, 0.75], 0).pvalue)
    assert check["verdict_changes"] == "true"


def test_a_withdrawal_can_name_the_report(lab, results):
    folder = DataFolder.open(lab)
    assert str(results) in [one["path"] for one in outputs_with(folder, folder.session("NA").uid)]


def test_the_same_records_give_the_same_bytes_in_another_locale(lab, results, tmp_path):
    german = {"LC_ALL": "de_DE.ISO-8859-1", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "5"}
    done = run_process(
        "analyze", lab, "--out", tmp_path, "--with-excluded", env=os.environ | german
    )
    assert done.stdout.strip() == str(tmp_path / "report.html")
    assert "1 pilot session left out; --pilot" in done.stderr
    assert contents(tmp_path) == contents(results)


def test_hostile_text_stays_text_in_spreadsheets(results):
    assert read_csv(results / "answers.csv")[2]["value"] == "'" + HOSTILE
    assert read_table(results / "answers.csv").values("value")[2] == HOSTILE
    for path in results.rglob("*.csv"):
        assert not [cell for row in read_csv(path) for cell in row.values() if cell[:1] == "="]


def test_the_report_opens_in_chromium(results, tmp_path):
    names = ("chromium", "chromium-browser", "google-chrome")
    browser = next(filter(None, map(shutil.which, names)), None)
    if not browser:
        pytest.skip("needs Chromium")
    alone = Path(shutil.copy(results / "report.html", tmp_path))
    command = [browser, "--headless", "--disable-gpu", f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command += ["--disable-background-networking", "--dump-dom", alone.as_uri()]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert "<script" not in page.stdout.replace(" <script>", "")  # Inside alt="…" it is text.
    assert f'<dd dir="auto">{html.escape(HOSTILE, quote=False)}</dd>' in page.stdout
    assert "<title>=1+1 &lt;script&gt;" in page.stdout
    sources = re.findall(r' (?:src|href)="(.{5})', page.stdout)
    assert sources.count("data:") == len(list(results.glob("figures/*.svg"))) > 0
    assert all(source == "data:" or source[0] == "#" for source in sources)
    assert page.stdout.count("<table>") == len(list(results.glob("tables/*.csv")))
    for anchor in re.findall(r'href="#([^"]+)"', page.stdout):
        assert page.stdout.count(f'id="{anchor}"') == 1


def test_the_tables_compile_in_latex(results, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    tables = "".join(p.read_text("utf-8") + r"\clearpage" for p in results.glob("tables/*.tex"))
    tables += latex_table(Table("t", [{"a": f"({i})", "b": "[1]"} for i in range(99)]), "Long", "t")
    letters = escape("".join(map(chr, [*range(1, 0x500), *range(0x2000, 0x2070)])))
    helper = r"\providecommand{\camstudyletter}[2]{#1 }"
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    source = f"{start}\n{tables}{helper}\n{letters}\\end{{document}}"
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    assert b"Float too large" not in done.stdout
    assert r"50\% \& \_x\_ \$y\$ $\backslash$input\{/z\}" in tables


@pytest.mark.parametrize("kind", ["simulated", "pilot"])
def test_other_kinds_are_marked_in_every_file(cli, tmp_path, kind):
    plan = "analysis: [{kind: accuracy, by: mode}]"
    sit(tmp_path / "data", protocol_in(tmp_path, DESIGN + plan), "sim01", 2, kind=kind)
    assert cli("analyze", tmp_path / "data", "--out", tmp_path / "out").code == 0
    suffixes = (".csv", ".tex", ".html", ".svg") if kind == "simulated" else (".csv", ".tex")
    for name, content in contents(tmp_path / "out").items():
        if name.suffix == ".csv":
            for row in read_csv(tmp_path / "out" / name):
                assert row.get(kind) == "true" or row["kind"] == kind, name
        elif name.suffix in suffixes:
            assert f"{kind} data".encode() in content.lower(), name


def test_a_plan_file_is_exploratory_and_leaves_nothing_stale(cli, plain, tmp_path):
    out, plan = tmp_path / "out", tmp_path / "more.yaml"
    plan.write_text("- {kind: descriptives, value: rt_s}")
    assert cli("analyze", plain, "--out", out, "--plan", plan).code == 0
    assert (
        read_csv(out / "tables/exploratory-01-descriptives-means.csv")[0]["exploratory"] == "true"
    )
    assert "(exploratory)" in (out / "tables/exploratory-01-descriptives-means.tex").read_text(
        "utf-8"
    )
    (out / "tables/mine.csv").write_text("mine")
    assert cli("analyze", plain, "--out", out).code == 0
    assert not list(out.rglob("exploratory*"))
    assert (out / "tables/mine.csv").read_text() == "mine"


def test_somebody_elses_file_is_not_overwritten(cli, plain, tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    done = cli("analyze", plain, "--out", tmp_path)
    assert done.code == 1
    assert "trials.csv: this file was not written by an earlier run" in done.err
    assert (tmp_path / "trials.csv").read_text() == "mine"


def test_mistakes_are_named(cli, plain, tmp_path):
    (tmp_path / "more.yaml").write_text("- {kind: accuracy, by: mod}")
    out = ("--out", tmp_path / "out")
    assert (
        "Did you mean `mode`" in cli("analyze", plain, *out, "--plan", tmp_path / "more.yaml").err
    )
    assert "no pilot session" in cli("analyze", plain, *out, "--pilot").err
    assert "not a data folder" in cli("analyze", tmp_path, *out).err


def test_with_nobody_finished_the_report_says_so(cli, tmp_path):
    sit(tmp_path / "data", protocol_in(tmp_path), "p1", 2, ending="escape")
    done = cli("analyze", tmp_path / "data", "--out", tmp_path / "out")
    assert (done.code, read_csv(tmp_path / "out/trials.csv")) == (0, [])
    assert "1 session not analysed: unfinished" in done.err
    assert "there are no results" in text_of(tmp_path / "out/report.html")


@pytest.mark.parametrize(("count", "code"), [("len(data)", 0), ("1 / 0", 1)])
def test_stored_code_runs_only_when_trusted(cli, tmp_path, count, code):
    mark, out = tmp_path / "ran", tmp_path / "out"
    (tmp_path / "quiet.py").write_text(PLUGIN.format(mark=str(mark), count=count))
    sit(tmp_path / "data", protocol_in(tmp_path, DESIGN + PLUGGED_IN), "p1", 2)
    done = cli("analyze", tmp_path / "data", "--out", out)
    assert (done.code, mark.exists()) == (1, False)
    assert "--trust-plugins" in done.err
    assert "Not run: the analysis `quiet` is in a plug-in" in text_of(out / "report.html")
    done = cli("analyze", tmp_path / "data", "--out", out, "--trust-plugins")
    assert (done.code, mark.exists()) == (code, True)
    if code:
        assert "quiet.py:12: ZeroDivisionError" in done.err
    else:
        assert read_csv(out / "tables/01-quiet-rows.csv")[0]["n"] == "8"
