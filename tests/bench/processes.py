"""Runs programs under a time limit, and notes when each line of their output arrives."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Mapping, Sequence

PR_SET_PTRACER = 0x59616D61
LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Line:
    at: float  # on the monotonic clock, as in a trace of the driver
    text: str


def let_anyone_trace() -> None:
    LIBC.prctl(PR_SET_PTRACER, ctypes.c_ulong(-1), 0, 0, 0)


def session_members(leader: int) -> list[int]:
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(entry.name)) == leader:
                members.append(int(entry.name))
    return members


def end_session(leader: int) -> None:
    """A debugger gives its program a process group of its own, so the whole session is ended."""
    for pid in session_members(leader):
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def collect(stream: IO[bytes] | None, lines: list[Line]) -> None:
    assert stream
    with stream:
        for raw in stream:
            lines.append(Line(time.monotonic(), raw.decode(errors="replace").rstrip("\n")))


class Job:
    """A program in a session of its own. `finish` must be called."""

    def __init__(self, argv: Sequence[str], environment: Mapping[str, str], traceable: bool = False) -> None:
        self.argv = argv
        self.out: list[Line] = []
        self.err: list[Line] = []
        self.was_cut_off = False
        self.start = self.end = time.monotonic()
        self.process = subprocess.Popen(
            argv,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=let_anyone_trace if traceable else None,
        )
        self.readers = [
            threading.Thread(target=collect, args=pair, daemon=True)
            for pair in ((self.process.stdout, self.out), (self.process.stderr, self.err))
        ]
        for reader in self.readers:
            reader.start()

    def cut_off(self) -> None:
        self.was_cut_off = True
        end_session(self.process.pid)

    def finish(self, limit: float) -> Job:
        # A wait with a timeout polls, which would blur short times.
        watchdog = threading.Timer(limit, self.cut_off)
        watchdog.start()
        try:
            self.process.wait()
            self.end = time.monotonic()
            for reader in self.readers:
                reader.join(1)
        finally:
            watchdog.cancel()
            end_session(self.process.pid)
        return self

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.out + self.err)

    def transcript(self) -> str:
        lines = sorted(self.out + self.err, key=lambda line: line.at)
        body = "".join(f"{line.at - self.start:9.4f} {line.text[:400]}\n" for line in lines)
        return f"$ {' '.join(self.argv)[:1000]}\n{body}{self.seconds:9.4f} status {self.process.returncode}\n"
