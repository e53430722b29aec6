"""`p2pgame rules [NAME|FILE]`"""

from argparse import Namespace

from p2pgame.data import differences, load_rules, standard
from p2pgame.data.writing import to_toml
from p2pgame.errors import UserError
from p2pgame.record.setup import check_size
from p2pgame.store.files import typed_path
from p2pgame.text.i18n import _
from p2pgame.text.rulesheet import difference_lines, sheet


def run(args: Namespace) -> int:
    rules = load_rules(args.rules, args.set)
    check_size(rules)
    if args.out is not None:
        _write(args.out, to_toml(rules))
        return 0
    if args.toml:
        print(to_toml(rules), end="")
        return 0
    print(rules.title, "", sep="\n")
    if changes := difference_lines(rules, differences(rules)):
        print(_("It differs from {title}:").format(title=standard(rules).title))
        print(*(f"  {change}" for change in changes), "", sep="\n")
    print(*sheet(rules), sep="\n")
    return 0


def _write(name: str, text: str) -> None:
    try:
        typed_path(name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {name!r}: {error.strerror}") from None
    print(_("The rule file is in {path}.").format(path=name))
