"""Judges what `explain` said against what was planted. docs/measurements.md has the rules."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import PurePosixPath
from typing import Any

from mutant import Threads, Truth
from outcome import Outcome


class Grade(Enum):
    RIGHT = "right"
    UNKNOWN = "unknown or guess"
    WRONG = "wrong"
    WRONG_AND_CERTAIN = "wrong and certain"
    # These are counted apart.
    HARMLESS = "neither faults nor hangs"
    NOT_AS_PLANTED = "not as planted"
    NOT_RUN = "not run"


SCORED = [Grade.RIGHT, Grade.UNKNOWN, Grade.WRONG, Grade.WRONG_AND_CERTAIN]


@dataclass
class Verdict:
    grade: Grade
    reasons: list[str] = field(default_factory=list)
    is_certain: bool = False
    names_only_the_guilty: bool | None = None  # None where the guilty cannot be foreseen


def is_among(culprit: dict[str, Any], groups: list[Threads]) -> bool:
    return any(group.has(culprit["block"][0], culprit["thread"][0]) for group in groups)


def place_said(reply: dict[str, Any]) -> str | None:
    return f"{PurePosixPath(reply['file']).name}:{reply['line']}" if reply.get("file") and reply.get("line") else None


def false_blame(truth: Truth, reply: dict[str, Any]) -> list[str]:
    """A guess may offer several threads, if a guilty one is among them."""
    named = reply.get("culprits") or []
    innocent = [culprit for culprit in named if not is_among(culprit, truth.guilty + truth.accessories)]
    if not truth.guilty or not innocent or (not reply.get("certain") and len(innocent) < len(named)):
        return []
    return [f"blames block {innocent[0]['block'][0]}, thread {innocent[0]['thread'][0]}, which is innocent"]


def false_details(truth: Truth, reply: dict[str, Any]) -> list[str]:
    claims = []
    base, assertion = reply.get("base"), reply.get("assertion")
    if base and truth.base and not any(re.search(rf"\b{name}\b", base) for name in truth.base):
        claims.append(f"the base is {truth.base[0]}, not {base}")
    if assertion and truth.assertion not in assertion:
        claims.append(f"the assertion is `{truth.assertion}`, not `{assertion}`")
    for name, value in truth.barrier.items():
        said = [barrier[name] for barrier in reply.get("barriers") or [] if barrier.get(name) is not None]
        if said and value not in said:
            claims.append(f"`{name}` is {value}, not one of {said}")
    return claims


def false_claims(truth: Truth, reply: dict[str, Any]) -> list[str]:
    if reply.get("kind") != truth.kind:
        return [f"the kind is {truth.kind}, not {reply.get('kind')}"]
    if truth.kind == "none":
        return []
    claims = []
    place, cause = place_said(reply), reply.get("cause")
    if place and truth.places and place not in truth.places:
        claims.append(f"the place is {' or '.join(truth.places)}, not {place}")
    if cause and cause not in truth.causes:
        claims.append(f"the cause is {' or '.join(truth.causes)}, not {cause}")
    return claims + false_blame(truth, reply) + false_details(truth, reply)


def judge_reply(truth: Truth, reply: dict[str, Any]) -> Verdict:
    is_certain = bool(reply.get("certain"))
    claims = false_claims(truth, reply)
    if claims:
        return Verdict(Grade.WRONG_AND_CERTAIN if is_certain else Grade.WRONG, claims, is_certain)
    if truth.kind == "none":
        return Verdict(Grade.HARMLESS)
    gaps = [f"gives no {name}" for name in ("file", "line", "cause") if not reply.get(name)]
    if gaps:
        return Verdict(Grade.UNKNOWN, gaps, is_certain)
    named = reply.get("culprits") or []
    is_exact = bool(named) and all(is_among(culprit, truth.guilty) for culprit in named)
    return Verdict(Grade.RIGHT, [], is_certain, is_exact if truth.guilty else None)


def judge(truth: Truth, outcome: Outcome | None) -> Verdict:
    """Only the program's own behaviour, with no debugger, can take a mutant out of the score."""
    if not outcome:
        return Verdict(Grade.NOT_RUN)
    if outcome.alone == "none" and truth.kind != "none":
        truth = Truth("none")
    elif outcome.alone not in ("", truth.kind):
        return Verdict(Grade.NOT_AS_PLANTED, [f"it should be: {truth.kind}; with no debugger it is: {outcome.alone}"])
    if not outcome.has_same_bits:
        return Verdict(Grade.WRONG, ["under the checks, it did not give the results that it gives alone"])
    if outcome.explanation:
        return judge_reply(truth, outcome.explanation)
    # A program that has ended leaves nothing to explain.
    if truth.kind == "none":
        return Verdict(Grade.HARMLESS)
    if any(reply.get("reason") == "exit" for reply in outcome.replies):
        return Verdict(Grade.WRONG, [f"missed the {truth.kind}"])
    return Verdict(Grade.UNKNOWN, ["gave no answer"])
