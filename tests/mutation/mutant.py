"""A program with one planted bug, the right answer for it, and the manifest that lists them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

MANIFEST = "manifest.json"


class Problem(Exception):
    """Something that the user can mend; the text says what."""


@dataclass(frozen=True)
class Threads:
    """The same range of threads in each of some blocks. Every subject has grids and blocks of one dimension."""

    blocks: list[int]
    first: int = 0
    last: int = 1023

    def has(self, block: int, thread: int) -> bool:
        return block in self.blocks and self.first <= thread <= self.last


@dataclass
class Truth:
    """What follows from a planted bug. What is left empty cannot be foreseen, and is not judged."""

    kind: str  # as `explain` has it: fault, hang or none
    causes: list[str] = field(default_factory=list)
    # A bug gives the marks of the lines, and planting turns them into FILE:LINE.
    places: list[str] = field(default_factory=list)
    guilty: list[Threads] = field(default_factory=list)
    # Threads that also fail to arrive, or that no state tells from the guilty. To name them is not false.
    accessories: list[Threads] = field(default_factory=list)
    base: list[str] = field(default_factory=list)  # a right one has one of these names in it; they are patterns
    assertion: str = ""
    barrier: dict[str, int] = field(default_factory=dict)  # fields of one of the `barriers`


@dataclass
class Mutant:
    name: str  # of its folder
    library: str
    subject: str
    bug: str  # "control" if nothing was planted
    build: str  # debug, optimised or jit
    source: str
    planted: list[str]  # FILE:LINE of each change
    digest: str  # of its sources
    truth: Truth
    is_huge: bool  # too large to be dumped
    is_checked: bool = False  # it raises no fault, and is run under both catches

    @property
    def is_control(self) -> bool:
        return self.truth.kind == "none"


@dataclass
class Manifest:
    seed: int
    mutants: list[Mutant]

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=1) + "\n")


def mutant_from(fields: dict[str, Any]) -> Mutant:
    truth = fields.pop("truth")
    for name in ("guilty", "accessories"):
        truth[name] = [Threads(**each) for each in truth[name]]
    return Mutant(truth=Truth(**truth), **fields)


def load_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).exists():
        raise Problem(f"{folder} has no {MANIFEST}; `generate` makes one.")
    fields = json.loads((folder / MANIFEST).read_text())
    return Manifest(fields["seed"], [mutant_from(each) for each in fields["mutants"]])
