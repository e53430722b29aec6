"""The built-in rule sets, and rule files that change them."""

from p2pgame.data.loading import BUILT_IN, DEFAULT, differences, load_rules, standard, with_settings

__all__ = ["BUILT_IN", "DEFAULT", "differences", "load_rules", "standard", "with_settings"]
