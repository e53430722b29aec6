"""`slow_hub.py COUNT SECONDS`: tap devices port1, port2, ..., each of which hears all the others, late.

It prints a line when they are there, and ends with its standard input.
"""

import asyncio
import fcntl
import os
import struct
import sys
from contextlib import suppress

TUNSETIFF, IFF_TAP, IFF_NO_PI = 0x400454CA, 0x0002, 0x1000


def open_tap(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TAP | IFF_NO_PI))
    return tap


def repeat(frame, taps):
    for tap in taps:
        with suppress(OSError):  # it is not up yet
            os.write(tap, frame)


def main(count, seconds):
    loop = asyncio.new_event_loop()
    taps = {open_tap(f"port{number}") for number in range(1, count + 1)}
    for tap in taps:
        loop.add_reader(tap, lambda tap: loop.call_later(seconds, repeat, os.read(tap, 65536), taps - {tap}), tap)
    loop.add_reader(sys.stdin, loop.stop)
    print(flush=True)
    loop.run_forever()


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
