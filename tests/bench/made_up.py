"""Makes dumps of any size, by adding generated cubins or global memory to a real one."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Iterable

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SECTION = struct.Struct("<IIQQQQIIQQ")
CORE_GLOBAL, CORE_IMAGE = 0x80000002, 0x80000007
PROGBITS, SYMTAB, STRTAB = 1, 2, 3
INSTRUCTION_SIZE = 16


def line_table(source: Path, starts: list[int], lines_each: int) -> bytes:
    """DWARF 2, with one instruction for each line, and each function's lines after the last one's."""
    header = bytes([INSTRUCTION_SIZE, 1, 0, 4, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0]) + bytes(source) + bytes(5)
    next_line_and_instruction = bytes([10 + 4 + 1])
    program = []
    for number, start in enumerate(starts):
        skipped = number * lines_each
        advance = bytes([skipped >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21)] + [0])
        program += [b"\0\x09\x02", struct.pack("<Q", start), b"\x03", advance, b"\x01"]
        program += [next_line_and_instruction * (lines_each - 1), b"\x02\x01\0\x01\x01"]
    unit = struct.pack("<HI", 2, len(header)) + header + b"".join(program)
    return struct.pack("<I", len(unit)) + unit


def cubin(module: int, functions: int, lines_each: int, source: Path) -> bytes:
    """Its kernels are named kernel_MODULE_NUMBER."""
    size = lines_each * INSTRUCTION_SIZE
    starts = [(module + 1 << 32) + number * size for number in range(functions)]
    names = bytearray(b"\0.strtab\0.symtab\0.debug_line\0")
    symbols = [bytes(24)]
    code = []
    for number, start in enumerate(starts):
        code.append((len(names), PROGBITS, 6, start, 0, 0, bytes(size)))
        symbols.append(struct.pack("<IBBHQQ", len(names) + len(".text."), 0x12, 0x10, 4 + number, start, size))
        names += f".text.kernel_{module}_{number}\0".encode()
    sections = [
        (1, STRTAB, 0, 0, 0, 0, bytes(names)),
        (9, SYMTAB, 0, 0, 1, 24, b"".join(symbols)),
        (17, PROGBITS, 0, 0, 0, 0, line_table(source, starts, lines_each)),
        *code,
    ]
    image, table = bytearray(HEADER.size), bytearray(SECTION.size)
    for name, kind, flags, address, link, row_size, contents in sections:
        table += SECTION.pack(name, kind, flags, address, len(image), len(contents), link, 0, 8, row_size)
        image += contents + bytes(-len(contents) % 8)
    identity = b"\x7fELF\x02\x01\x01\x33\x07"
    layout = (len(image), 90, HEADER.size, 0, 0, SECTION.size, len(sections) + 1, 1)
    HEADER.pack_into(image, 0, identity, 2, 190, 1, 0, 0, *layout)
    return bytes(image + table)


def extend(core: Path, path: Path, additions: Iterable[tuple[int, int, int, bytes]]) -> Path:
    """Each addition is a kind, an address, the size of a hole, and the bytes that follow the hole."""
    original = core.read_bytes()
    header = list(HEADER.unpack_from(original))
    offset = header[6]
    count = header[12] or SECTION.unpack_from(original, offset)[5]
    table = bytearray(original[offset : offset + count * SECTION.size])
    with path.open("wb") as file:
        file.write(original)
        for kind, address, hole, contents in additions:
            start = file.seek(-file.tell() % 8, 1)
            table += SECTION.pack(0, kind, 0, address, start, hole + len(contents), 0, 0, 0, 0)
            file.seek(hole, 1)
            file.write(contents)
        header[6], header[12] = file.tell(), 0
        struct.pack_into("<Q", table, 32, len(table) // SECTION.size)
        file.write(table)
        file.seek(0)
        file.write(HEADER.pack(*header))
    return path
