"""`p2pgame rules [NAME|FILE]`"""

from argparse import Namespace

from p2pgame.data import differences, load_rules, standard
from p2pgame.data.writing import to_toml
from p2pgame.text.i18n import _
from p2pgame.text.rulesheet import difference_lines, sheet


def run(args: Namespace) -> int:
    rules = load_rules(args.rules, args.set)
    if args.toml:
        print(to_toml(rules), end="")
        return 0
    print(rules.title, "", sep="\n")
    if changes := difference_lines(rules, differences(rules)):
        print(_("It differs from {title}:").format(title=standard(rules).title))
        print(*(f"  {change}" for change in changes), "", sep="\n")
    print(*sheet(rules), sep="\n")
    return 0
