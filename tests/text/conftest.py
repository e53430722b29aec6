import pytest

from p2pgame.text.i18n import use_language


@pytest.fixture(autouse=True)
def english():
    """The language is the process's, so no test may leave another behind."""
    use_language("en")
    yield
    use_language("en")
