"""Which built-in set an edition comes from."""

from p2pgame.data import standard
from p2pgame.engine import Rules
from p2pgame.text.i18n import _


def based_on(rules: Rules) -> list[str]:
    """Names the set that changes are counted from, unless the title does. Anyone can give their rules any title."""
    title = standard(rules).title
    return [] if rules.title == title else [_("The rules are based on {title}.").format(title=title)]
