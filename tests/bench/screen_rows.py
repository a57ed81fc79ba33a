"""The rows that drive the screen, on a pseudo-terminal of 200 by 60."""

from __future__ import annotations

import contextlib
import fcntl
import math
import os
import re
import select
import statistics
import struct
import subprocess
import termios
import time
from pathlib import Path
from typing import Callable, Iterator, Mapping, Sequence

from processes import end_session
from results import Result, Sample, count, seconds, size
from rig import STANDIN_PROGRAM, TIME_LIMIT, Rig

# The screen has settled when it has written nothing for this long, which is twice the target.
QUIET = 0.032
# Each pane is chosen and moved in, and then the focus goes through warps, lanes and blocks.
TOUR = "4jjjkkk5jjjjkkkk6jjkk7jk3lljjhhkk1lljjhhkk2llhh]]]][[[[..,,}}}}{{{{3zz4zz"
# A pane's key, and moves of its cursor.
CURSOR_MOVES = {"4": "jjjjkkkk", "5": "jjjjjjjjkkkkkkkk", "6": "jjjkkk", "7": "jjkk"}
FOCUS_MOVES = {"1": "lljjhhkk", "2": "llhh", "3": "lljjhhkk"}


class Screen:
    def __init__(self, master: int, pid: int) -> None:
        self.master, self.pid = master, pid

    def settle(self, quiet: float = QUIET) -> tuple[bytes, float]:
        """What it writes until it falls quiet, and when the last of that came."""
        written, start = b"", time.monotonic()
        last = start
        while last - start < TIME_LIMIT and select.select([self.master], [], [], quiet)[0]:
            written += os.read(self.master, 1 << 16)
            last = time.monotonic()
        return written, last

    def see(self, text: str) -> None:
        written, deadline = b"", time.monotonic() + 20
        while text.encode() not in written:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen never showed {text}")
            written += self.settle()[0]

    def press(self, key: str) -> tuple[int, float]:
        """The bytes written, and the time until the last of them: all frames, not just the first."""
        start = time.monotonic()
        os.write(self.master, key.encode())
        written, last = self.settle()
        return len(written), last - start

    def wake_ups(self) -> int:
        reports = (path.read_text() for path in Path(f"/proc/{self.pid}/task").glob("*/status"))
        return sum(int(number) for text in reports for number in re.findall(r"ctxt_switches:\s+(\d+)", text))


@contextlib.contextmanager
def opened(rig: Rig, target: Sequence[str], environment: Mapping[str, str] = {}) -> Iterator[Screen]:
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 200, 0, 0))
    process = subprocess.Popen(
        [rig.binary, "--source-map=/src/programs=tests/programs", *target],
        env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **environment},
        stdin=slave,
        stdout=slave,
        stderr=slave,
        start_new_session=True,
    )
    try:
        screen = Screen(master, process.pid)
        screen.see("__syncthreads")
        screen.settle(1)
        yield screen
    finally:
        end_session(process.pid)
        process.wait()
        os.close(master)
        os.close(slave)


def frame_times(work: str, presses: list[tuple[int, float]]) -> Result:
    times = sorted(spent for written, spent in presses if written)
    if len(times) < len(presses) / 2:
        return Result(work, Sample(0, f"answered only {len(times)} of {len(presses)} keys"), 0.016)
    slow = times[math.ceil(0.99 * len(times)) - 1]
    return Result(work, Sample(slow), 0.016, note=f"median {seconds(statistics.median(times))} of {len(times)} keys")


def keys(rig: Rig) -> list[Result]:
    with opened(rig, [str(rig.core("full_gpu"))]) as screen:
        presses = [screen.press(key) for key in TOUR * rig.runs]
    return [frame_times("key to finished frame on that dump, 99th percentile", presses)]


def blocked(rig: Rig) -> list[Result]:
    presses = []
    # A tour ends before gputui asks what to do about the driver, which takes the keys.
    for _ in range(rig.runs):
        environment = rig.standin("full_gpu", STANDIN_FAULT="block:run_warps_to")
        with opened(rig, ["-b", "full_gpu.cu:10", *STANDIN_PROGRAM], environment) as screen:
            os.write(screen.master, b"n")
            screen.see("stepping")
            presses += [screen.press(key) for key in TOUR]
    return [frame_times("the same while the stand-in driver blocks", presses)]


def most_written(work: str, screen: Screen, moves: Mapping[str, str], target: int) -> Result:
    written = []
    for pane, presses in moves.items():
        screen.press(pane)
        written += [screen.press(key)[0] for key in presses]
    moved = [each for each in written if each]
    if not moved:
        return Result(work, Sample(0, "drew nothing"), target, show=size)
    return Result(work, Sample(max(moved)), target, show=size, note=f"median {size(statistics.median(moved))}")


def cursor(rig: Rig) -> list[Result]:
    with opened(rig, [str(rig.core("full_gpu"))]) as screen:
        return [
            most_written("the most that a move of the cursor writes", screen, CURSOR_MOVES, 3000),
            most_written("the same where it moves the focus too", screen, FOCUS_MOVES, 10000),
        ]


def idle(rig: Rig) -> list[Result]:
    with opened(rig, [str(rig.core("full_gpu"))]) as screen:
        before = screen.wake_ups()
        written = len(screen.settle(2)[0])
        return [
            Result("written in two idle seconds", Sample(written), 0, show=size),
            Result("wake-ups in that time", Sample(screen.wake_ups() - before), 0, show=count),
        ]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {"keys": keys, "blocked": blocked, "cursor": cursor, "idle": idle}
