"""How a bug is described, and how it gets into the text of a program.

A subject is a correct program with `${name}` for its sizes. A comment `@name` at the end of a line marks it, so that a
bug can say which line it changes and on which it must show. Marks are left out of what is written.
"""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Callable, Dict, Sequence

from mutant import Problem, Threads, Truth

SUBJECTS = Path(__file__).parent / "subjects"
MARK = re.compile(r"\s+(?://|#) @(\w+)$")
# An index that leaves its buffer and reaches nothing is both of these.
WILD = ["out-of-bounds", "unmapped"]

Sizes = Dict[str, int]


class Dice(random.Random):
    def far(self, element_bytes: int) -> int:
        """An index that reaches 2 to 7 GB away, where a small program has nothing mapped."""
        return self.randint(2_000_000_000, 7_000_000_000) // element_bytes

    def far_either_way(self, element_bytes: int) -> int:
        return self.far(element_bytes) * self.choice([1, 1, -1])


@dataclass(frozen=True)
class Edit:
    """Changes `old` on the marked line. With no `old`, `new` becomes a line before it."""

    mark: str
    old: str
    new: str


def insert(mark: str, statement: str) -> Edit:
    return Edit(mark, "", statement)


def skip(mark: str, start: str, condition: str) -> Edit:
    """In C++, leaves out the statement that begins with `start` where the condition holds."""
    return Edit(mark, start, f"if (!({condition})) {start}")


def thread(block: int, number: int) -> list[Threads]:
    return [Threads([block], number, number)]


def warp(block: int, number: int) -> list[Threads]:
    return [Threads([block], 32 * number, 32 * number + 31)]


def blocks(*numbers: int) -> list[Threads]:
    return [Threads(list(numbers))]


@dataclass
class Plant:
    edits: list[Edit]
    truth: Truth


Bug = Callable[[Dice, Sizes], Plant]


@dataclass(frozen=True)
class Anchor:
    """Marks a line in a library's header: one of those that have this text."""

    header: str
    text: str
    occurrence: int = 0


@dataclass
class Subject:
    library: str
    template: str
    draw_sizes: Callable[[Dice], Sizes]
    bugs: Sequence[Bug]
    builds: Sequence[str] = ("debug", "optimised")
    anchors: dict[str, Anchor] = field(default_factory=dict)
    is_huge: bool = False

    @property
    def name(self) -> str:
        return self.template.split(".")[0]


@dataclass
class Line:
    text: str
    mark: str = ""
    is_planted: bool = False


class Program:
    """The files of one mutant, by their paths in its folder."""

    def __init__(self, subject: Subject, sizes: Sizes, headers: Path | None) -> None:
        self.source = subject.template.replace(".py.in", ".py")
        text = Template((SUBJECTS / subject.template).read_text()).substitute(sizes)
        self.files = {self.source: [marked_line(line) for line in text.splitlines()]}
        for mark, anchor in subject.anchors.items():
            assert headers
            self.mark_header(headers, mark, anchor)

    def mark_header(self, headers: Path, mark: str, anchor: Anchor) -> None:
        path = f"include/{anchor.header}"
        if path not in self.files:
            self.files[path] = [Line(text) for text in (headers / anchor.header).read_text("utf-8").splitlines()]
        found = [line for line in self.files[path] if anchor.text in line.text]
        if not found:
            raise Problem(f"{headers / anchor.header} lacks `{anchor.text}`. The bugs were written for CUTLASS 4.3.")
        found[anchor.occurrence].mark = mark

    def all_lines(self) -> list[tuple[str, int, Line]]:
        return [(path, at, line) for path, lines in self.files.items() for at, line in enumerate(lines)]

    def find(self, mark: str) -> tuple[str, int]:
        (found,) = [(path, at) for path, at, line in self.all_lines() if line.mark == mark]
        return found

    def apply(self, edit: Edit) -> None:
        path, at = self.find(edit.mark)
        line = self.files[path][at]
        if not edit.old:
            indent = line.text[: -len(line.text.lstrip())]
            self.files[path].insert(at, Line(indent + edit.new, is_planted=True))
        elif line.text.count(edit.old) == 1:
            line.text = line.text.replace(edit.old, edit.new)
            line.is_planted = True
        else:
            raise Problem(f"{path}:{at + 1} does not have `{edit.old}` exactly once.")

    def place(self, mark: str) -> str:
        return place_of(*self.find(mark))

    def planted_places(self) -> list[str]:
        return [place_of(path, at) for path, at, line in self.all_lines() if line.is_planted]

    def texts(self) -> dict[str, str]:
        return {path: "".join(line.text + "\n" for line in lines) for path, lines in self.files.items()}


def marked_line(text: str) -> Line:
    found = MARK.search(text)
    return Line(text[: found.start()], found[1]) if found else Line(text)


def place_of(path: str, index: int) -> str:
    return f"{Path(path).name}:{index + 1}"
