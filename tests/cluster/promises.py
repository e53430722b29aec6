"""How the referee objects."""


class Broken(AssertionError):
    pass


def require(condition, promise):
    if not condition:
        raise Broken(promise)
