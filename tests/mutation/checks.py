"""Tests of the generator, the scorer and the runner. test_mutation.c runs them; they need no nvcc and no GPU."""

from __future__ import annotations

import ast
import contextlib
import io
import os
import re
import tempfile
import time
import unittest
from dataclasses import replace
from pathlib import Path
from typing import Any

import bugs_cutlass
import bugs_silent
import generating
import scoring
from building import BUILT_IN, PROGRAM
from mutant import Manifest, Mutant, Problem, Threads, Truth, load_manifest
from outcome import DUMP, Outcome, load_outcome
from running import FINISHED, STILL_RUNNING, Runner
from verdict import Grade, judge


def contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def line_at(home: Path, place: str) -> str:
    name, number = place.split(":")
    return next(home.rglob(name)).read_text().splitlines()[int(number) - 1]


class InScratch(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)


class Generating(InScratch):
    def made_up_cutlass(self) -> Path:
        """Headers with nothing but the lines that bugs are planted on."""
        headers = self.scratch / "headers"
        lines: dict[str, list[str]] = {
            bugs_cutlass.KERNEL: ["bytes = mainloop.tma_transaction_bytes;"],
            bugs_cutlass.MAINLOOP: ["producer_acquire();", "copy(tma_load_a.with());", "copy(tma_load_b.with());"]
            + ["consumer_wait();", "consumer_wait();", "pipeline.consumer_release();"],
            "cute/tensor.hpp": [],
        }
        for name, text in lines.items():
            (headers / name).parent.mkdir(parents=True, exist_ok=True)
            (headers / name).write_text("\n".join(text))
        return headers

    def generate(self, name: str, seed: int, count: int = 150) -> list[Mutant]:
        return generating.generate(self.scratch / name, seed, count, self.made_up_cutlass()).mutants

    def test_a_seed_gives_the_same_bytes(self) -> None:
        mutants = self.generate("first", 7)
        self.generate("second", 7)
        self.assertEqual(contents(self.scratch / "first"), contents(self.scratch / "second"))
        self.assertEqual(load_manifest(self.scratch / "first").mutants, mutants)

    def test_mutants_are_distinct_and_seeds_share_few(self) -> None:
        first, second = ([each for each in self.generate(str(seed), seed) if not each.is_control] for seed in (1, 2))
        self.assertEqual(len({each.digest for each in first}), 150)
        self.assertLess(len({each.digest for each in first} & {each.digest for each in second}), 5)
        every_bug = {(each.name, bug.__name__, build) for each in generating.SUBJECTS for bug in each.bugs
                     for build in each.builds}
        self.assertEqual({(each.subject, each.bug, each.build) for each in first}, every_bug)
        self.assertGreater(len({str(each.truth.guilty) for each in first}), 50)

    def test_the_manifest_names_the_lines_that_were_planted(self) -> None:
        waits = r"while|sync|wait|acquire"
        accesses = r"\[|tl\.(load|store)|Load|Store|assert|grid\.sync"
        for mutant in self.generate("run", 3):
            home = self.scratch / "run" / mutant.name
            source = (home / mutant.source).read_text()
            self.assertNotRegex(source, r"(//|#) @|\$\{")
            self.assertEqual(bool(mutant.planted), not mutant.is_control)
            for place in mutant.truth.places:
                self.assertRegex(line_at(home, place), waits if mutant.truth.kind == "hang" else accesses)
            said = re.search(r"blockIdx.x == (\d+)", line_at(home, mutant.planted[0])) if mutant.planted else None
            if said and mutant.truth.guilty and mutant.bug not in ("step_too_many", "peer_returns"):
                self.assertEqual(mutant.truth.guilty[0].blocks, [int(said[1])])
            if mutant.build == "jit":
                ast.parse(source)
                ast.parse((home / "harness.py").read_text())

    def test_every_silent_bug_can_be_planted(self) -> None:
        mutants = generating.generate(self.scratch / "run", 5, 48, self.made_up_cutlass(), is_silent=True).mutants
        every_bug = {bug.__name__ for bugs in bugs_silent.BUGS.values() for bug in bugs}
        self.assertEqual({each.bug for each in mutants if each.planted}, every_bug)
        self.assertTrue(all(each.is_checked for each in mutants))

    def test_the_library_itself_is_not_changed(self) -> None:
        before = contents(self.made_up_cutlass())
        self.generate("run", 4, 60)
        self.assertEqual(contents(self.scratch / "headers"), before)
        self.assertEqual(contents(self.scratch / "run" / generating.HEADERS), before)

    def test_bad_folders_are_refused(self) -> None:
        with self.assertRaisesRegex(Problem, "does not hold CUTLASS"):
            generating.generate(self.scratch / "run", 1, 1, self.scratch)
        self.generate("run", 1, 1)
        with self.assertRaisesRegex(Problem, "is not empty"):
            self.generate("run", 1, 1)


def culprits(*threads: int) -> list[dict[str, list[int]]]:
    return [{"block": [2, 0, 0], "thread": [thread, 0, 0]} for thread in threads]


TRUTH = Truth("fault", ["null"], ["a.cu:9"], [Threads([2], 5, 5)], [Threads([2], 6, 6)], ["table", "param1"])
REPLY = {"command": "explain", "ok": True, "kind": "fault", "cause": "null", "file": "/src/a.cu", "line": 9}
REPLY.update(certain=True, culprits=culprits(5), base="row.table", text="")
MUTANT = Mutant("only", "CUB", "a", "bug", "debug", "a.cu", ["a.cu:3"], "", TRUTH, is_huge=False)


def answer(**changes: Any) -> Outcome:
    return Outcome([{**REPLY, **changes}], "", 1)


class Scoring(InScratch):
    def test_any_false_claim_is_wrong(self) -> None:
        truth = replace(TRUTH, assertion="a < b", barrier={"bytes": 128})
        self.assertEqual(judge(truth, answer(assertion="a < b", barriers=[{"bytes": 128}])).grade, Grade.RIGHT)
        claims: dict[str, Any] = {"kind": "none", "line": 10, "file": "/src/b.cu", "cause": "freed", "base": "param10"}
        claims.update(culprits=culprits(4), assertion="b < a", barriers=[{"bytes": 0}])
        for name, value in claims.items():
            self.assertEqual(judge(truth, answer(**{name: value})).grade, Grade.WRONG_AND_CERTAIN, name)
            self.assertEqual(judge(truth, answer(**{name: value}, certain=False)).grade, Grade.WRONG, name)

    def test_only_a_guess_may_name_the_innocent_too(self) -> None:
        self.assertTrue(judge(TRUTH, answer()).names_only_the_guilty)
        self.assertEqual(judge(TRUTH, answer(culprits=culprits(4, 5))).grade, Grade.WRONG_AND_CERTAIN)
        for outcome in (answer(culprits=culprits(4, 5), certain=False), answer(culprits=culprits(5, 6))):
            verdict = judge(TRUTH, outcome)
            self.assertEqual((verdict.grade, verdict.names_only_the_guilty), (Grade.RIGHT, False))

    def test_silence_is_not_right(self) -> None:
        for outcome in (answer(cause=None), answer(line=None), Outcome([], "cut off", 80, "fault")):
            self.assertEqual(judge(TRUTH, outcome).grade, Grade.UNKNOWN)

    def test_only_the_program_takes_a_mutant_out_of_the_score(self) -> None:
        grades = {"fault": Grade.WRONG, "none": Grade.HARMLESS, "hang": Grade.NOT_AS_PLANTED}
        for alone, grade in grades.items():
            self.assertEqual(judge(TRUTH, Outcome([{"command": "run", "reason": "exit"}], "", 1, alone)).grade, grade)
        self.assertEqual(judge(TRUTH, replace(answer(kind="hang"), alone="none")).grade, Grade.WRONG_AND_CERTAIN)

    def test_other_bits_under_the_checks_are_wrong(self) -> None:
        self.assertEqual(judge(Truth("none"), Outcome([], "", 1, has_same_bits=False)).grade, Grade.WRONG)

    def meets_standard(self, outcomes: list[Outcome]) -> bool:
        mutants = [replace(MUTANT, name=str(number)) for number in range(len(outcomes))]
        Manifest(1, mutants).save(self.scratch)
        for mutant, outcome in zip(mutants, outcomes):
            (self.scratch / mutant.name).mkdir(exist_ok=True)
            outcome.save(self.scratch, mutant)
        return scoring.score(self.scratch)[1]

    def test_the_standard(self) -> None:
        self.assertTrue(self.meets_standard([answer()] * 90 + [answer(cause=None)] * 10))
        self.assertFalse(self.meets_standard([answer()] * 89 + [answer(cause=None)] * 11))
        self.assertFalse(self.meets_standard([answer()] * 99 + [Outcome([], "", 1, "none")]))
        self.assertFalse(self.meets_standard([answer()] * 120 + [answer(line=1)]))


class Running(InScratch):
    """The real gputui runs the stand-in's program, which test_mutation.c has set up."""

    def run_standin(self, truth: Truth, first: str = "") -> tuple[Grade, Outcome]:
        mutant = replace(MUTANT, truth=truth)
        home = self.scratch / mutant.name
        home.mkdir()
        (home / BUILT_IN).write_text(str(self.scratch))
        (home / PROGRAM).write_text(f"#!/bin/sh\n{first}\nexec build/standin/program build/standin/libcuda.so.1\n")
        (home / PROGRAM).chmod(0o755)
        with contextlib.redirect_stdout(io.StringIO()):
            Runner(self.scratch, os.environ["GPUTUI"], {}, time.monotonic() + 60).run([mutant], jobs=1)
        outcome = load_outcome(self.scratch, mutant)
        assert outcome
        return judge(truth, outcome).grade, outcome

    def test_hang(self) -> None:
        news = f'(until test -e "$STANDIN_FOLDER/slow"; do sleep 0.02; done; echo {STILL_RUNNING} >&2) &'
        grade, outcome = self.run_standin(Truth("hang", ["spin"], ["stuck_barrier.cu:9"]), news)
        self.assertEqual((grade, outcome.replies[0]["reason"]), (Grade.RIGHT, "interrupt"), outcome)
        self.assertEqual([path.name for path in self.scratch.rglob("*core*")], [])

    def test_miss(self) -> None:
        grade, outcome = self.run_standin(Truth("fault", ["null"], ["faults.cu:1"]))
        self.assertIn(grade, (Grade.WRONG, Grade.WRONG_AND_CERTAIN), outcome)
        self.assertEqual([path.name for path in self.scratch.rglob("*core*")], [DUMP])

    def test_harmless(self) -> None:
        grade, outcome = self.run_standin(TRUTH, f"echo {FINISHED}")
        self.assertEqual((grade, outcome.alone), (Grade.HARMLESS, "none"), outcome)


if __name__ == "__main__":
    unittest.main()
