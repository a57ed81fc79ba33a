"""Samples, their medians, and the table that sets them against the targets."""

from __future__ import annotations

import statistics
import time
from dataclasses import dataclass, field
from typing import Callable, Iterable

# A side that has used this many seconds is not run again.
REPEAT_WITHIN = 10.0
# How far above the driver's own time a miss is still the driver's.
FLOOR_MARGIN = 1.2

HEADING = (
    "| Row | Work | gputui | Beside | Ratio | Target | In the driver | Result |\n"
    "|---|---|---|---|---|---|---|---|"
)


@dataclass
class Sample:
    value: float
    problem: str = ""  # what was wrong with the answer
    memory: float = 0.0
    was_cut_off: bool = False


Side = Callable[[], Sample]


def mismatch(found: object, expected: object) -> str:
    return "" if found == expected else f"gave {str(found)[:60]}, not {str(expected)[:60]}"


def middle(samples: list[Sample]) -> Sample:
    return Sample(
        statistics.median(sample.value for sample in samples),
        next((sample.problem for sample in samples if sample.problem), ""),
        statistics.median(sample.memory for sample in samples),
        any(sample.was_cut_off for sample in samples),
    )


def medians(runs: int, sides: Iterable[Side]) -> list[Sample]:
    """The sides take turns, so that a change in the machine's load falls on all of them."""
    work: list[tuple[Side, list[Sample], list[float]]] = [(side, [], []) for side in sides]
    for _ in range(runs):
        for side, samples, spent in work:
            if sum(spent) < REPEAT_WITHIN:
                start = time.monotonic()
                samples.append(side())
                spent.append(time.monotonic() - start)
    return [middle(samples) for _, samples, _ in work]


def seconds(value: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if value >= size * 0.9995:
            return f"{value / size:.3g} {unit}"
    return f"{value * 1e6:.3g} µs"


def size(value: float) -> str:
    return f"{value / 1e6:,.1f} MB" if value >= 1e6 else f"{value:,.0f} bytes"


def count(value: float) -> str:
    return f"{value:,.0f}"


@dataclass
class Result:
    """With `beside`, the target bounds a ratio; without, gputui's own figure."""

    work: str
    ours: Sample
    target: float
    beside: str = ""
    theirs: Sample | None = None
    show: Callable[[float], str] = field(default=seconds)
    in_driver: float | None = None
    note: str = ""

    def verdict(self) -> str:
        for who, sample in (("gputui", self.ours), (self.beside, self.theirs)):
            if sample and sample.problem:
                return f"WRONG: {who} {sample.problem}"
        if self.beside and not self.theirs:
            return "not compared"
        allowed = self.target * (self.theirs.value if self.theirs else 1)
        if self.ours.value <= allowed:
            return "met"
        if self.in_driver and allowed < self.in_driver and self.ours.value <= FLOOR_MARGIN * self.in_driver:
            return "at the driver's floor"
        return "MISSED"

    def cells(self) -> list[str]:
        theirs = self.theirs
        cut = ", cut off" if theirs and theirs.was_cut_off else ""
        return [
            self.work,
            self.show(self.ours.value),
            f"{self.show(theirs.value)} ({self.beside}{cut})" if theirs else "",
            f"{self.ours.value / theirs.value:.3g}" if theirs and theirs.value else "",
            f"{self.target:g}" if self.beside else self.show(self.target),
            "" if self.in_driver is None else seconds(self.in_driver) if self.in_driver else "under 1 ms",
            self.verdict() + (f"; {self.note}" if self.note else ""),
        ]


def memory_of(sample: Sample) -> Sample:
    return Sample(sample.memory, sample.problem)


def table_row(name: str, cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "/").replace("\n", " ") for cell in [name, *cells]) + " |"
