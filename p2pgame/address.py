"""Where a node listens. Nodes tell each other addresses, so one that is read from the network is checked."""

from typing import Annotated

from msgspec import Meta

from p2pgame_protocol.handshake import Port
from p2pgame_protocol.wire import Packed

_OCTET = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"


class Address(Packed, frozen=True):
    host: Annotated[str, Meta(pattern=rf"^({_OCTET}\.){{3}}{_OCTET}\Z")]
    port: Port

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
