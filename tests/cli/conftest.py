import pytest

from p2pgame.text.i18n import use_language


@pytest.fixture(autouse=True)
def english_afterwards():
    """`main` sets the language of the whole process."""
    yield
    use_language("en")
