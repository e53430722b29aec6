"""One node's part in a table: it joins the engine, the bots and the protocol, and does no I/O."""
