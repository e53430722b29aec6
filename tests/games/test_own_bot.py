"""A bot from a file plays for a real node."""

from contextlib import closing

from tests.processes import Players, finish

BOT = """
from p2pgame.bots import Steady
from p2pgame.engine import Build

class Mine(Steady):
    def decide(self):
        print("thinking")
        return Build(0) if self.me.turns == {fails_in} else super().decide()
"""


def test_a_game_that_a_bot_fails_in_can_be_resumed(tmp_path):
    file = tmp_path / "My Bot.py"
    file.write_text(BOT.format(fails_in=3))
    with closing(Players(tmp_path)) as players:
        first = players.host("--bots", 1, "--seats", 2, "--set", "turn-limit=5", "--autoplay", file)
        assert first.wait() == 2
        assert f"{file}: The bot chose an illegal move" in first.stderr

        file.write_text(BOT.format(fails_in=0))
        second = players.resume(first, "--autoplay", file)
        finish([second])
        assert "thinking" in second.stderr
