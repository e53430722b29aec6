"""A table before its game starts, as its opener sees it and as a joiner does."""
