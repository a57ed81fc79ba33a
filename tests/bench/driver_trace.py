"""Reads what GPUTUI_TRACE wrote. Its clock counts milliseconds, so only sums of many short calls tell."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

TICK = 0.001


@dataclass(frozen=True)
class Call:
    name: str
    start: float
    end: float


def calls_between(trace: Path, start: float, end: float) -> list[Call]:
    text = trace.read_text(errors="replace") if trace.exists() else ""
    found = re.findall(r"^(\d+) (\w+) = \w+ at (\d+)$", text, re.MULTILINE)
    calls = [Call(name, int(first) / 1000, int(last) / 1000) for first, name, last in found]
    return [call for call in calls if int(start * 1000) / 1000 <= call.start <= end]


def total(calls: list[Call]) -> float:
    return sum(call.end - call.start for call in calls)


def time_to_stops(calls: list[Call]) -> float:
    """From each time that the kernel is let go, by its loading or a resume, until the GPU is known to be still."""
    marks = [call for call in calls if call.name in ("loaded_functions", "resume", "suspend")]
    return sum(
        stop.start - go.end for go, stop in zip(marks, marks[1:]) if go.name != "suspend" and stop.name == "suspend"
    )


def longest_rest(calls: list[Call]) -> float:
    return max((later.start - earlier.end for earlier, later in zip(calls, calls[1:])), default=0.0)


def costliest(calls: list[Call]) -> str:
    counts = Counter(call.name for call in calls)
    spent = Counter[str]()
    for call in calls:
        spent[call.name] += round((call.end - call.start) * 1000)
    return ", ".join(f"{counts[name]:,} × {name} {ms:,} ms" for name, ms in spent.most_common(5))
