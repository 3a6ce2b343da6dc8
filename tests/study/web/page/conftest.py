import pytest

from support.browser import chromium, driving_browsers


# Playwright keeps an event loop running in this thread, so it must end before other modules begin.
@pytest.fixture(scope="module")
def playwright():
    with driving_browsers() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    return chromium(playwright)
