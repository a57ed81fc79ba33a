"""Archives for the way to a GPU server and back. Each unpacks into a run's folder, with `tar -xf`."""

from __future__ import annotations

import lzma
import tarfile
from pathlib import Path

from building import PROGRAM
from generating import HEADERS
from mutant import MANIFEST, Mutant
from outcome import DUMP

# Some servers pass on only small files.
PART_BYTES = 15_000_000


def files_of(folder: Path, mutants: list[Mutant]) -> list[Path]:
    return [path for mutant in mutants for path in sorted((folder / mutant.name).rglob("*")) if path.is_file()]


def write_archive(archive: Path, folder: Path, paths: list[Path]) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    # Each program holds the same CUDA runtime, and xz looks back far enough to store it once.
    with lzma.open(archive, "wb", preset=3) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for path in paths:
            tar.add(path, str(path.relative_to(folder)))
    print(f"{archive}: {archive.stat().st_size / 1e6:.1f} MB")


def pack_run(folder: Path, mutants: list[Mutant], into: Path) -> None:
    """The sources, whatever has been built, and CUTLASS's headers."""
    headers = [folder / HEADERS] if (folder / HEADERS).exists() else []
    write_archive(into / "mutants.tar.xz", folder, [folder / MANIFEST, *headers, *files_of(folder, mutants)])


def pack_results(folder: Path, mutants: list[Mutant], into: Path) -> None:
    """The sources and replies in one archive, and the dumps in as many as they need."""
    files = files_of(folder, mutants)
    small = [path for path in files if path.name not in (PROGRAM, DUMP) and path.suffix != ".core"]
    write_archive(into / "replies.tar.xz", folder, [folder / MANIFEST, *small])
    parts: list[list[Path]] = []
    for dump in (path for path in files if path.name == DUMP):
        if not parts or sum(path.stat().st_size for path in [*parts[-1], dump]) > PART_BYTES:
            parts.append([])
        parts[-1].append(dump)
    for number, part in enumerate(parts, 1):
        write_archive(into / f"dumps-{number}.tar.xz", folder, part)
