import gc
import os
import signal

# A shell starts a background job deaf to Ctrl-C, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The commands that the game prints would otherwise begin with the path of this Python.
os.environ["P2PGAME_COMMAND"] = "p2pgame"

# The collector would otherwise walk thousands of collected tests again and again. A game sets the same threshold.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()
