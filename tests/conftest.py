import os
import signal

# A shell starts a background job deaf to Ctrl-C, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The commands that the game prints would otherwise begin with the path of this Python.
os.environ["P2PGAME_COMMAND"] = "p2pgame"
