"""Checks that includes point down the layers, and that no files include each other in a circle.

Run it from the root of the tree. docs/architecture.md has the layers' jobs.
"""

from __future__ import annotations

import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List, Tuple

# From the top. A file may include those of its own layer and of any below.
LAYERS = [
    "backend/agent",
    "tui/packaging",
    "tui/cli",
    "tui/screen",
    "tui/tour",
    "tui/terminal",
    "tui/process",
    "views",
    "keymaps",
    "backend/session",
    "backend/commands",
    "backend/control",
    "backend/analysis",
    "backend/checks",
    "backend/values",
    "backend/symbols",
    "backend/doctor",
    "backend/target/live",
    "backend/target/live/guardian",
    "backend/target/live/driver",
    "backend/target/live/ptrace",
    "backend/target/core",
    "backend/target",
    "backend/target/host",
    "backend/isa",
    "backend/base",
]

# What a layer must not include although it lies below.
BARRED = {
    # A pane gets a snapshot, and never runs a command or touches the target.
    "views": ("backend/commands/", "backend/control/", "backend/target/live/", "backend/target/core/"),
    # The GPU's side and the host's meet only in live/ itself, and a live program needs no dump.
    "backend/target/live/driver": ("backend/target/live/ptrace/", "backend/target/core/"),
    "backend/target/live/guardian": ("backend/target/live/driver/", "backend/target/core/"),
    "backend/target/live/ptrace": ("backend/target/core/",),
    "backend/target/live": ("backend/target/core/",),
}

# All that the rest of gputui sees of a live target: how one is made, and the drivers that the doctor accepts.
LIVE = "backend/target/live/"
LIVE_DOORS = (LIVE + "live.h", LIVE + "driver/driver_abi.h")

# The debugger holds the inferiors, and the rest of its folder works on one of those.
DEBUGGER_HEADER = "backend/control/debugger.h"

INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


@dataclass(frozen=True)
class Include:
    file: str
    line: int
    target: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.target}"


# From a file or a module to each that it uses, with the includes that lead there.
Edges = Dict[str, List[Tuple[str, List[Include]]]]


def source_files() -> list[str]:
    roots = {layer.split("/")[0] for layer in LAYERS}
    return sorted(str(path) for root in roots for path in Path(root).rglob("*.[ch]"))


def includes_in(file: str) -> Iterator[Include]:
    for number, text in enumerate(Path(file).read_text(encoding="utf-8").splitlines(), start=1):
        if found := INCLUDE.match(text):
            yield Include(file, number, found[1])


def layer_of(file: str) -> str | None:
    around = [layer for layer in LAYERS if file.startswith(layer + "/")]
    return max(around, key=len) if around else None


def module_of(file: str) -> str:
    return file[:-1] + "c"


def wrong_direction(include: Include) -> str | None:
    own, other = layer_of(include.file), layer_of(include.target)
    if own is None:
        return None
    if other is None or ".." in include.target:
        return f"{include}, which is not a path from the root into a layer"
    if LAYERS.index(other) < LAYERS.index(own):
        return f"{include}, but {other} lies above {own}"
    if include.target == DEBUGGER_HEADER and own == other and include.file != module_of(DEBUGGER_HEADER):
        return f"{include}, but it lies below the debugger; take an Inferior"
    if include.target.startswith(BARRED.get(own, ())):
        return f"{include}, which {own} must not use"
    if include.target.startswith(LIVE) and not include.file.startswith(LIVE) and include.target not in LIVE_DOORS:
        return f"{include}, but a live target is used through target.h"
    return None


def shortest_circle(start: str, edges: Edges) -> list[Include]:
    """Empty if no chain of includes leads back to the start."""
    ways = deque(edges[start])
    seen: set[str] = set()
    while ways:
        end, chain = ways.popleft()
        if end == start:
            return chain
        if end not in seen:
            seen.add(end)
            ways.extend((further, chain + more) for further, more in edges.get(end, []))
    return []


def circles(edges: Edges) -> Iterator[str]:
    reported: set[Include] = set()
    for start in edges:
        circle = shortest_circle(start, edges)
        if not reported.issuperset(circle):
            reported.update(circle)
            yield "\n  ".join(["These include each other in a circle:", *map(str, circle)])


def edges_between_files(includes: dict[str, list[Include]]) -> Edges:
    return {file: [(include.target, [include]) for include in own] for file, own in includes.items()}


def edges_between_modules(includes: dict[str, list[Include]]) -> Edges:
    """A module is a C file with its header: two that use each other cannot be read or tested apart.

    A header with no C file, such as one that the parts of a module share, stands for what it includes.
    """

    def reached(file: str, passed: set[str]) -> Iterator[tuple[str, list[Include]]]:
        for include in includes.get(file, []):
            if module_of(include.target) in includes:
                yield module_of(include.target), [include]
            elif include.target not in passed:
                passed.add(include.target)
                yield from ((end, [include, *chain]) for end, chain in reached(include.target, passed))

    edges: Edges = {}
    for file in includes:
        module = module_of(file)
        edges.setdefault(module, []).extend(edge for edge in reached(file, set()) if edge[0] != module)
    return edges


def main() -> int:
    includes = {file: list(includes_in(file)) for file in source_files()}
    problems = [f"{file} is in no layer; add its folder to LAYERS" for file in includes if not layer_of(file)]
    for own in includes.values():
        problems += filter(None, map(wrong_direction, own))
    problems += list(circles(edges_between_files(includes))) or circles(edges_between_modules(includes))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
