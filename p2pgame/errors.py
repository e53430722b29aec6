"""The one kind of error that ends a command with a message instead of a traceback."""


class UserError(Exception):
    """A wrong call or bad input. The message names the cause, and is shown as it is."""

    status = 2


class CheckFailed(UserError):
    """The input was readable, and is not sound."""

    status = 1
