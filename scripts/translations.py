"""Brings each language's .po file up to date with the source, compiles it, and says what is left to translate.

To add a language, add its code to LANGUAGES in p2pgame/text/i18n.py, run this, and fill in the new file.
"""

import ast
import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).resolve().parent.parent / "p2pgame"
# The engine cannot import `_`. It describes its switches with doc(), and gives BadRules a template.
MARKERS = ("_", "N_", "ngettext", "pgettext", "command_word", "doc", "BadRules")


def extract() -> Catalog:
    """Every message in the source, in the order of the files. Babel's own reader misses f-strings on Python 3.11."""
    template = Catalog()
    for path in sorted(SOURCE.rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if not (isinstance(call.func, ast.Name) and call.func.id in MARKERS):
                continue
            texts = [str(argument.value) for argument in call.args[:2] if isinstance(argument, ast.Constant)]
            if len(texts) == (2 if call.func.id in ("ngettext", "pgettext") else 1):
                message = template.add(
                    (texts[0], texts[1]) if call.func.id == "ngettext" else texts[-1],
                    context={"pgettext": texts[0], "command_word": "command"}.get(call.func.id),
                    locations=[(path.relative_to(SOURCE).as_posix(), 0)],
                )
                message.flags.clear()  # Babel takes "10% of" for a printf field
    return template


def po_file(language: str) -> Path:
    return SOURCE / "locale" / language / "LC_MESSAGES" / "p2pgame.po"


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file)


def compile_all() -> None:
    for path in SOURCE.glob("locale/*/LC_MESSAGES/*.po"):
        with path.with_suffix(".mo").open("wb") as file:
            write_mo(file, read(path))


def update(language: str, template: Catalog) -> list[str]:
    """Rewrites a language's file with the template's messages, and returns those that lack a translation."""
    path = po_file(language)
    catalog = read(path) if path.exists() else Catalog(locale=language, project="p2pgame", fuzzy=False)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalog:
        message.flags.clear()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalog, width=0, ignore_obsolete=True, include_lineno=False)
    return [str(message.id) for message in catalog if message.id and not (message.string and all(message.string))]


def main() -> int:
    from p2pgame.text.i18n import LANGUAGES  # the build hook imports this file before p2pgame is installed

    template = extract()
    missing = [f"{po_file(code)}: {message}" for code in LANGUAGES[1:] for message in update(code, template)]
    compile_all()
    print(*missing, f"{len(missing)} left to translate", sep="\n")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
