import signal

# A shell starts a background job deaf to Ctrl-C, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
