"""What the three views share: the session, the table of commands, the queries, and the guidance for a player."""
