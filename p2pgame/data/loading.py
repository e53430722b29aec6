"""Finding a rule set by its name or its file, and setting switches on it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from os.path import exists
from pathlib import Path

import msgspec

from p2pgame.data.files import read_lines
from p2pgame.data.overlay import check_keys, overlay
from p2pgame.data.syntax import read_toml
from p2pgame.data.thousands import check_amount_lists
from p2pgame.data.values import choose, fields_of, read_fields, read_table, shown, tidy_key
from p2pgame.engine import LATEST_REVISION, BadRules, Difference, Rules, Switches, read_rules
from p2pgame.engine.differences import compare
from p2pgame.engine.validation import is_plain
from p2pgame.store.files import typed_path
from p2pgame.text.i18n import _
from p2pgame.text.wording.bad_rules import error_text

BUILT_IN = ("millionaer", "electrowind", "classic")
DEFAULT = BUILT_IN[0]
MAX_FILE = 200_000  # characters; a whole built-in set takes about 10,000


def load_rules(name_or_path: str | Path, settings: Sequence[str] = ()) -> Rules:
    """Loads a built-in set or a rule file, and applies any "switch=value" settings. Raises UserError."""
    text = str(name_or_path)
    path = typed_path(text)  # the lobby's `rules FILE` passes through no shell
    looks_like_file = re.search(r"[./\\]", text) or exists(text) or exists(f"{text}.toml")
    if looks_like_file and set_name(text) not in BUILT_IN:
        rules = load_file(path)
    else:
        rules = _built_in(choose(set_name(text), BUILT_IN, "rule set"))
    return with_settings(rules, settings) if settings else rules


def with_settings(rules: Rules, settings: Sequence[str]) -> Rules:
    changes = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        name = choose(name, fields_of(Switches), "switch")
        if not equals:
            raise BadRules(_("{setting} needs a value: write {name}=VALUE").format(setting=shown(setting), name=name))
        changes[name] = value
    draft = msgspec.to_builtins(rules)
    draft["switches"] |= read_fields(changes, Switches, "", rules.currency)
    try:
        return read_rules(draft)
    except BadRules as error:
        raise BadRules(error_text(error)) from None


def standard(rules: Rules) -> Rules:
    """Returns the built-in set that `rules` names as its base, or the default set if that name is unknown."""
    return _built_in(rules.base if rules.base in BUILT_IN else DEFAULT)


@lru_cache(maxsize=32)  # A list of games asks about the same few rule sets again and again.
def differences(rules: Rules) -> Sequence[Difference]:
    """Lists every way in which the rules differ from their standard set. Their name and title are not trusted."""
    return compare(standard(rules), rules)


def set_name(text: object) -> str:
    return tidy_key(str(text)).replace("æ", "ae").replace("ä", "ae")


@cache
def _built_in(name: str) -> Rules:
    table = read_toml(read_lines(Path(__file__).with_name(f"{name}.toml"), MAX_FILE))
    draft = overlay(None, table | {"name": name, "base": name})
    return read_rules(draft | {"revision": LATEST_REVISION})


def load_file(path: Path) -> Rules:
    lines = read_lines(path, MAX_FILE)
    name = "".join(filter(is_plain, unicodedata.normalize("NFC", path.stem)))[:60].strip() or "rules"
    try:
        return read_rule_file(lines, name)
    except BadRules as error:
        raise BadRules(f"{str(path)!r}: {error_text(error)}") from None


def read_rule_file(lines: list[str], name: str) -> Rules:
    """The rules get `name` as their name and title, unless the file gives them others."""
    table = read_table(read_toml(lines), "")
    check_keys(table)
    if "base" not in table:
        message = _('name the set to start from in the first line: base = "{usual}", "electrowind" or "classic"')
        raise BadRules(message.format(usual=DEFAULT))
    base = choose(set_name(table["base"]), BUILT_IN, "rule set", "base")
    draft = overlay(_built_in(base), {"name": name, "title": name} | table | {"base": base})
    check_amount_lists(draft, "\n".join(lines))
    return read_rules(draft)
