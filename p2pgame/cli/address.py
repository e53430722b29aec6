"""Reaching a table by the address that a player has typed."""

import re
import socket
import ssl

from p2pgame.errors import CheckFailed, UserError
from p2pgame.invocation import command_line
from p2pgame.net import connections
from p2pgame.net.finder import Listing, resolve, visit
from p2pgame.net.interfaces import DEFAULT_PORT, Interfaces
from p2pgame.text.i18n import _
from p2pgame.text.notices import tell_table
from p2pgame_protocol.wire import Malformed

ADDRESS = re.compile(r"(?P<host>[\w.-]+) ?: ?(?P<port>\d{1,9})|(?P<ip>\d+\.\d+\.\d+\.\d+)", re.ASCII)


async def table_at(interfaces: Interfaces, address: re.Match[str]) -> Listing:
    """The table at a match of ADDRESS."""
    host, port = address["host"] or address["ip"], int(address["port"] or DEFAULT_PORT)
    if not 0 < port < 2**16:
        raise UserError(_("{port} is not a port. Ports go from 1 to 65535.").format(port=port))
    try:
        return await visit(interfaces, await resolve(host, port))
    except connections.OtherVersion as error:
        raise CheckFailed(tell_table(error.mismatch)) from None
    except (*connections.FAILURES, UnicodeError) as error:
        message = _("No table answers at {address}: {why}. Check the address, and try {command} on both machines.")
        where, command = f"{host}:{port}", command_line("doctor")
        raise CheckFailed(message.format(address=where, why=_why(error), command=command)) from None


def _why(error: Exception) -> str:
    match error:
        case ConnectionRefusedError():
            return _("nothing listens on that port")
        case TimeoutError():
            return _("the call timed out, as it does at a firewall")
        case socket.gaierror() | UnicodeError():
            return _("no machine has that name")
        case ssl.SSLError() | ConnectionError() | Malformed():
            return _("what answers there is not a table")
    return _("that address cannot be reached from here")
