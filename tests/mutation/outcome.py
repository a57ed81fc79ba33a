"""What one mutant's run left behind. It is all that scoring needs, beside the manifest."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mutant import Mutant

OUTCOME = "outcome.json"
DUMP = "stop.core.gz"


@dataclass
class Outcome:
    replies: list[dict[str, Any]]  # gputui's, as they came
    output: str  # all else that it and the program printed
    seconds: float
    # What the program did with no debugger: fault, hang, none or broken. Empty if there was no need to ask.
    alone: str = ""
    has_same_bits: bool = True  # under the checks as with no debugger

    @property
    def explanation(self) -> dict[str, Any] | None:
        return next((reply for reply in self.replies if reply.get("command") == "explain" and reply.get("ok")), None)

    def save(self, folder: Path, mutant: Mutant) -> None:
        # A run may be cut off at any moment, and a later one trusts this file.
        draft = folder / mutant.name / f"{OUTCOME}.part"
        draft.write_text(json.dumps(asdict(self)) + "\n")
        draft.replace(folder / mutant.name / OUTCOME)


def load_outcome(folder: Path, mutant: Mutant) -> Outcome | None:
    path = folder / mutant.name / OUTCOME
    return Outcome(**json.loads(path.read_text())) if path.exists() else None
