from contextlib import closing

import pytest

from support.desktop import Desktop


@pytest.fixture
def desktop(xvfb):
    with closing(Desktop(xvfb)) as desktop:
        yield desktop
