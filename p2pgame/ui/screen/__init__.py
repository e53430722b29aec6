"""The full screen. Each part is a function from the game to lines of styled text, and `terminal` shows them."""
