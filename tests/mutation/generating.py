"""Draws the mutants of a seed, and writes each into a folder of its own."""

from __future__ import annotations

import hashlib
import itertools
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Iterator

import bugs_cub
import bugs_cutlass
import bugs_groups
import bugs_silent
import bugs_thrust
import bugs_triton
import planting
from mutant import Manifest, Mutant, Problem, Truth
from planting import Bug, Dice, Plant, Program, Sizes, Subject

SUBJECTS = [*bugs_thrust.SUBJECTS, *bugs_cub.SUBJECTS, *bugs_groups.SUBJECTS, *bugs_cutlass.SUBJECTS]
SUBJECTS += bugs_triton.SUBJECTS
# The copy of CUTLASS's headers, in the run's folder.
HEADERS = "cutlass/include"


def control(dice: Dice, sizes: Sizes) -> Plant:
    return Plant([], Truth("none"))


def laps(seed: int, subjects: list[Subject]) -> Iterator[tuple[Subject, Bug, str]]:
    """Each lap has every bug once, in its next build. The order is shuffled, so any start of it is a fair sample."""
    dice = Dice(f"{seed} order")
    bugs = [(subject, bug, dice.randrange(len(subject.builds))) for subject in subjects for bug in subject.bugs]
    for lap in itertools.count():
        dice.shuffle(bugs)
        for subject, bug, first_build in bugs:
            yield subject, bug, subject.builds[(first_build + lap) % len(subject.builds)]


class Generator:
    def __init__(self, folder: Path, seed: int, headers: Path | None, is_silent: bool) -> None:
        self.folder = folder
        self.is_silent = is_silent
        self.headers = headers
        self.dice = Dice(f"{seed} bugs")
        self.mutants: list[Mutant] = []

    def add(self, subject: Subject, bug: Bug, build: str) -> None:
        """Adds nothing if the same sources have been drawn before."""
        sizes = subject.draw_sizes(self.dice)
        plant = bug(self.dice, sizes)
        program = Program(subject, sizes, self.headers)
        for edit in plant.edits:
            program.apply(edit)
        texts = program.texts()
        digest = hashlib.sha256("".join(texts.values()).encode()).hexdigest()[:16]
        if any(other.digest == digest for other in self.mutants):
            return
        mutant = Mutant(
            name=f"{len(self.mutants):03}-{subject.name}-{bug.__name__}-{build}",
            library=subject.library,
            subject=subject.name,
            bug=bug.__name__,
            build=build,
            source=program.source,
            planted=program.planted_places(),
            digest=digest,
            truth=replace(plant.truth, places=[program.place(mark) for mark in plant.truth.places]),
            is_huge=subject.is_huge,
            is_checked=self.is_silent,
        )
        self.write(mutant, texts)
        self.mutants.append(mutant)

    def write(self, mutant: Mutant, texts: dict[str, str]) -> None:
        home = self.folder / mutant.name
        for path, text in texts.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text, "utf-8")
        if mutant.build == "jit":
            shutil.copyfile(planting.SUBJECTS / "harness.py.in", home / "harness.py")
        else:
            shutil.copyfile(planting.SUBJECTS / "harness.cuh", home / "harness.cuh")


def generate(folder: Path, seed: int, count: int, cutlass: Path | None, is_silent: bool = False) -> Manifest:
    """After the mutants comes one control for each subject, with no bug."""
    if folder.exists() and any(folder.iterdir()):
        raise Problem(f"{folder} is not empty. Remove it, or name another folder.")
    if cutlass and not all((cutlass / part).is_dir() for part in ("cutlass", "cute")):
        raise Problem(f"{cutlass} does not hold CUTLASS's headers: the folders cutlass and cute.")
    subjects = [subject for subject in SUBJECTS if cutlass or subject.library != bugs_cutlass.LIBRARY]
    if is_silent:
        subjects = [replace(subject, bugs=bugs_silent.BUGS.get(subject.name, [])) for subject in subjects]
    generator = Generator(folder, seed, cutlass, is_silent)
    order = laps(seed, subjects)
    while len(generator.mutants) < count:
        generator.add(*next(order))
    for subject in subjects:
        generator.add(subject, control, generator.dice.choice(subject.builds))
    if cutlass:
        for part in ("cutlass", "cute"):
            shutil.copytree(cutlass / part, folder / HEADERS / part)
    manifest = Manifest(seed, generator.mutants)
    manifest.save(folder)
    return manifest
