"""Sums the verdicts up, from saved replies, as Markdown."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from mutant import Mutant, load_manifest
from outcome import Outcome, load_outcome
from verdict import SCORED, Grade, Verdict, judge

LEAST_BUGS, LEAST_SILENT_BUGS = 100, 40
LEAST_PERCENT_RIGHT = 90


@dataclass
class Case:
    mutant: Mutant
    outcome: Outcome | None
    verdict: Verdict


def table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(cases: list[Case]) -> list[str]:
    def counts(label: str, chosen: list[Case]) -> str:
        grades = Counter(case.verdict.grade for case in chosen)
        return table_row([label, *(str(grades[grade]) for grade in Grade)])

    def split(label_of: Callable[[Mutant], str]) -> list[str]:
        labels = sorted({label_of(case.mutant) for case in cases})
        return [counts(label, [case for case in cases if label_of(case.mutant) == label]) for label in labels]

    return [
        table_row(["", *(grade.value for grade in Grade)]),
        "|---" * (1 + len(Grade)) + "|",
        *split(lambda mutant: mutant.library),
        *split(lambda mutant: mutant.build),
        *split(lambda mutant: mutant.truth.kind),
        counts("all", cases),
    ]


def describe(case: Case) -> list[str]:
    lines = [f"- {case.mutant.name}: {case.verdict.grade.value}: {'; '.join(case.verdict.reasons)}"]
    if case.mutant.planted:
        lines[0] += f" (planted on {', '.join(case.mutant.planted)})"
    if case.outcome:
        said = case.outcome.explanation["text"] if case.outcome.explanation else case.outcome.output[-300:]
        lines.append(f"  > {' '.join(str(said).split())[:400]}")
    return lines


def score(folder: Path) -> tuple[str, bool]:
    """Also says whether the run meets the standard."""
    manifest = load_manifest(folder)
    outcomes = [(mutant, load_outcome(folder, mutant)) for mutant in manifest.mutants]
    cases = [Case(mutant, outcome, judge(mutant.truth, outcome)) for mutant, outcome in outcomes]
    planted = [case for case in cases if not case.mutant.is_control]
    controls = [case.verdict.grade for case in cases if case.mutant.is_control]
    scored = [case for case in planted if case.verdict.grade in SCORED]
    right = [case.verdict for case in scored if case.verdict.grade == Grade.RIGHT]
    blames = [verdict.names_only_the_guilty for verdict in right if verdict.names_only_the_guilty is not None]
    misleading = sum(case.verdict.grade == Grade.WRONG_AND_CERTAIN for case in cases)
    percent = 100 * len(right) // max(len(scored), 1)
    is_sound = all(grade == Grade.HARMLESS for grade in controls)
    is_silent = any(case.mutant.is_checked for case in cases)
    least, symptom = (LEAST_SILENT_BUGS, "raise no fault") if is_silent else (LEAST_BUGS, "fault or hang")
    passes = len(scored) >= least and percent >= LEAST_PERCENT_RIGHT and not misleading and is_sound
    lines = [line for case in cases if case.verdict.reasons for line in describe(case)]
    lines += [
        "",
        *table(planted),
        "",
        f"Seed {manifest.seed}: of {len(scored)} planted bugs that {symptom}, "
        f"{len(right)} ({percent}%) got the right line and cause, and {misleading} were wrong and certain.",
        f"Of the right ones, {sum(verdict.is_certain for verdict in right)} were certain. "
        f"In {len(blames)} the culprits can be foreseen, and {sum(blames)} of those named the guilty and nobody else.",
        f"Of {len(controls)} programs with no bug, {controls.count(Grade.HARMLESS)} ran clean "
        f"and {controls.count(Grade.NOT_RUN)} were not run.",
        f"That {'meets' if passes else 'does not meet'} the standard: {least} bugs, {LEAST_PERCENT_RIGHT}% right, "
        "none wrong and certain, and every control clean.",
    ]
    return "\n".join(lines).lstrip(), passes
