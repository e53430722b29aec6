from contextlib import closing

import pytest

from tests.processes import Players
from tests.terminal import Terminals


@pytest.fixture
def terminals(tmp_path):
    with closing(Terminals(tmp_path)) as terminals:
        yield terminals


@pytest.fixture
def players(tmp_path):
    with closing(Players(tmp_path)) as players:
        yield players


@pytest.fixture(params=[(80, 24), (140, 40)], ids=["80x24", "140x40"])
def size(request):
    return request.param
