import pytest

from p2pgame.text.i18n import language, use_language


@pytest.mark.parametrize(
    ("variables", "chosen"),
    [
        ({"LANG": "sv_FI.UTF-8"}, "sv"),
        ({"LANG": "no_NO"}, "nb"),
        ({"LC_ALL": "nn_NO.UTF-8", "LANG": "sv_SE"}, "nb"),
        ({"LANGUAGE": "fi:sv:en", "LANG": "fi_FI"}, "sv"),
        ({"LC_ALL": "C.UTF-8", "LANG": "sv_SE"}, "en"),
        ({"LANG": "../../de"}, "en"),
    ],
)
def test_the_language_comes_from_the_locale_unless_given(monkeypatch, variables, chosen):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    use_language(None)
    assert language() == chosen
    use_language("nb")
    assert language() == "nb"
