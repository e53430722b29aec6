"""Brings each language's .po file up to date with the source, compiles it, and says what is left to translate.

To add a language, add its code to LANGUAGES in p2pgame/text/i18n.py, run this, and fill in the new file.
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).resolve().parent.parent / "p2pgame"
KEYWORDS = {**DEFAULT_KEYWORDS, "doc": None}  # the engine describes each switch with doc("...")


def extract() -> Catalog:
    """Every message in the source, in the order of the files."""
    template = Catalog()
    for file, _line, message, comments, context in extract_from_dir(
        SOURCE, keywords=KEYWORDS, comment_tags=["Translators:"], strip_comment_tags=True
    ):
        entry = template.add(message, locations=[(Path(file).as_posix(), 0)], auto_comments=comments, context=context)
        entry.flags.clear()  # Babel takes "10% of" for a printf field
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
