"""Compiles the CUDA mutants, side by side. It needs nvcc, and no GPU."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bugs_cutlass
from generating import HEADERS
from mutant import Mutant, Problem

PROGRAM = "program"
# Holds the folder that the program's debug information names, in case it is run in another.
BUILT_IN = "built-in"
FLAGS = ["-std=c++17", "-gencode=arch=compute_90a,code=sm_90a", "--extended-lambda", "--expt-relaxed-constexpr"]
BUILD_FLAGS = {"debug": ["-g", "-G"], "optimised": ["-O3", "-lineinfo"]}


def is_built(folder: Path, mutant: Mutant) -> bool:
    return mutant.build == "jit" or (folder / mutant.name / BUILT_IN).exists()


def compile_one(folder: Path, mutant: Mutant) -> bool:
    home = folder / mutant.name
    argv = ["nvcc", *FLAGS, *BUILD_FLAGS[mutant.build], str(home / mutant.source), "-o", str(home / PROGRAM)]
    if mutant.library == bugs_cutlass.LIBRARY:
        # The mutant's own copy of a header comes first. The library's assertions would slow its tensor cores.
        argv += [f"-I{home / 'include'}", f"-I{folder / HEADERS}", "-DNDEBUG", "-lcuda"]
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        print(f"{mutant.name} does not compile:\n{done.stdout[:2000]}", file=sys.stderr, flush=True)
        return False
    (home / BUILT_IN).write_text(str(folder))
    return True


def build(folder: Path, mutants: list[Mutant]) -> bool:
    """Leaves alone what has been built. Returns whether all compiled."""
    wanted = [mutant for mutant in mutants if not is_built(folder, mutant)]
    if wanted and not shutil.which("nvcc"):
        raise Problem("Building needs nvcc on the PATH.")
    # The GEMMs take longest by far, so they start first.
    wanted.sort(key=lambda mutant: mutant.subject != "cutlass_gemm")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda mutant: compile_one(folder, mutant), wanted))
    print(f"Built {sum(outcomes)} of {len(wanted)} programs.", flush=True)
    return all(outcomes)
