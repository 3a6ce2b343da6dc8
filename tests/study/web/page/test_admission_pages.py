"""In a real browser: a replacement waits, and begins when somebody closes their tab."""

from playwright.sync_api import expect

from support.browser import tab
from support.web import Server, with_limits, write_small


def test_a_replacement_gets_the_slot_of_a_closed_tab(browser, tmp_path):
    command = with_limits(
        participants_online_presence={"RELOAD_S": 0.5}, study_web_lobby={"RETRY_S": 0.5}
    )
    protocol = write_small(tmp_path, {"slots: 2": "slots: 1"})
    with (
        Server(protocol, tmp_path / "data", command=command) as server,
        tab(browser, server, "leaving") as leaving,
        tab(browser, server, "replacement") as replacement,
    ):
        leaving.open()
        leaving.go(until="Yuor age")
        replacement.open()
        expect(screen := replacement.page.locator("main")).to_contain_text("If one comes free")
        leaving.page.close(run_before_unload=True)
        expect(screen).not_to_contain_text("If one comes free")
        assert "C0FFEE" in replacement.go()
        assert leaving.events("lapsed")
