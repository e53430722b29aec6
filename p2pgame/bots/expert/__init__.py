"""The `expert` bot. It judges every purchase, bid and trade by its `Outlook`, and spends through its `Treasury`."""

from p2pgame.bots.expert.player import Expert
from p2pgame.bots.expert.style import Style

__all__ = ["Expert", "Style"]
