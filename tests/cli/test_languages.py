"""The help, and errors in arguments and rule files, in the reader's language."""

import pytest

from p2pgame.cli import main
from p2pgame.cli.arguments import parse_arguments


def printed(capsys, *words):
    with pytest.raises(SystemExit):
        main(list(words))
    return "".join(capsys.readouterr())


@pytest.mark.parametrize("words", ["--lang sv host -h", "host --lang=SV -h", "host -h --lang sv", "host --la sv -h"])
def test_lang_chooses_the_language_of_the_help_wherever_it_stands(words, capsys):
    text = printed(capsys, *words.split())
    assert text.startswith("användning: p2pgame host") and "öppna ett bord" in text


def test_the_locale_chooses_it_otherwise(capsys, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "nb_NO")
    assert printed(capsys, "--help").startswith("bruk: p2pgame")
    assert "feil: --lang: en verdi må følge" in printed(capsys, "--lang")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hots", "'hots' finns inte"),
        ("host --what", "okända argument"),
        ("verify", "måste anges: FIL"),
        ("host --seats 1", "inte ett heltal"),
        ("host --open=1", "tar inget värde"),
        ("host --se 3", "kan betyda flera"),
    ],
)
def test_a_wrong_call_is_explained(words, message, capsys):
    assert message in printed(capsys, "--lang", "sv", *words.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bale = 1", "ukjent nøkkel 'bale'; mente du"),
        ("bail = '{x}'", "her skal det stå et heltall fra 0 til 1000000000, ikke '{x}'"),
        ("parking-pot = True", "linje 2 er ikke TOML. Skriv den slik: parking-pot = true"),
        ("target = 5", "target=5 må være større enn start-cash=1500"),
        ("squares.1 = { name = '{x}', price = 1 }", "felt 1 ({x}): price må være minst 2"),
    ],
)
def test_a_fault_in_a_rule_file_is_explained(line, message, tmp_path, capsys):
    path = tmp_path / "{ours}.toml"
    path.write_text(f'base = "classic"\n{line}', "utf-8")
    assert main(["rules", str(path), "--lang", "nb"]) == 2
    assert message in capsys.readouterr().err


def test_so_is_a_table_that_the_rules_do_not_allow(capsys):
    assert main(["simulate", "--players", ",".join(["buyer"] * 7), "--lang", "sv"]) == 2
    assert "är för 2 till 6 spelare, inte 7" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "minutes"), [("45", 45), ("0,5", 0.5), (" .25 ", 0.25), ("1 440", 1440), ("1,500", 1.5), ("0", 0)]
)
def test_minutes_are_read_as_people_write_them(text, minutes):
    assert parse_arguments(["host", f"--minutes={text}"]).time_limit == minutes * 60


@pytest.mark.parametrize("text", ["nan", "inf", "-1", "1440.1", "", "1e3", "1,2,3", "1,200"])
def test_other_minutes_are_refused(text, capsys):
    assert f"--minutes: {text!r}" in printed(capsys, "host", f"--minutes={text}")
