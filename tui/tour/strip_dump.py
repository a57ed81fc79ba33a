#!/usr/bin/env python3
"""strip_dump.py DUMP | zstd -19 > NAME.core.zst

Takes the driver's own code and memory out of a dump of one kernel, for the tour. What stays is the last module, the
constant bank with the parameters, and the memory that the first parameter points into.
"""

from __future__ import annotations

import struct
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

HEADER = struct.Struct("<IIQQQQIIQQ")
NO_CONTENTS = 8
GLOBAL, IMAGE, RELOCATED_IMAGE, PARAMETERS, BANKS = (0x80000000 + kind for kind in (2, 6, 7, 0x12, 0x15))


@dataclass
class Section:
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    row_size: int

    def holds(self, address: int) -> bool:
        return self.kind == GLOBAL and 0 <= address - self.address < self.size


def keep_part(dump: bytearray, section: Section, start: int, size: int) -> None:
    kept = dump[section.offset + start : section.offset + start + size]
    dump[section.offset : section.offset + section.size] = kept.ljust(section.size, b"\0")
    section.address += start
    section.size = size
    section.kind = section.kind if size else NO_CONTENTS


def strip(dump: bytearray) -> None:
    (table,) = struct.unpack_from("<Q", dump, 0x28)
    (count,) = struct.unpack_from("<H", dump, 0x3C)
    sections = [Section(*HEADER.unpack_from(dump, table + at * HEADER.size)) for at in range(count)]
    last = {section.kind: section for section in sections}
    (pointer,) = struct.unpack_from("<Q", dump, last[PARAMETERS].offset)
    bank, bank_size = struct.unpack_from("<QI", dump, last[BANKS].offset)
    for at, section in enumerate(sections):
        if section.holds(bank):
            keep_part(dump, section, bank - section.address, bank_size)
        elif section.kind == GLOBAL and not section.holds(pointer):
            keep_part(dump, section, 0, 0)
        elif section.kind in (IMAGE, RELOCATED_IMAGE) and section is not last[section.kind]:
            keep_part(dump, section, 0, 0)
        HEADER.pack_into(dump, table + at * HEADER.size, *astuple(section))


if __name__ == "__main__":
    contents = bytearray(Path(sys.argv[1]).read_bytes())
    strip(contents)
    sys.stdout.buffer.write(contents)
