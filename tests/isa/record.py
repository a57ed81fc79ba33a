#!/usr/bin/env python3
"""Runs each case of instructions.txt on an sm_90 GPU, and writes what it did for test_hardware.c to replay.

A compiler cannot be made to emit a chosen instruction. So each case gets a kernel that is assembled here: it loads
the registers that the case names from a row of operands, runs the case, and stores them again. The kernel is written
over the code of a cubin that nvcc has built. It needs nvcc, nvdisasm and the driver.

The recording is gzipped text, with numbers in hexadecimal:

    constants ADDRESS BYTE...
    row TABLE WORD...           operands; each table has the same number of rows, and a row is a thread
    case TABLE LANES            the rows run in warps of this many lanes
    code BITS TEXT
    input REGISTER COLUMN
    result REGISTER WORD...     one for each row; a register that no row changes is left out
"""

import argparse
import ctypes
import gzip
import multiprocessing
import random
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

WARP_SIZE = 32
# A thread's record in GPU memory, in words: its operands, its results, and memory for the case to use.
VALUE_COLUMNS, PREDICATES = 12, 7
COLUMNS = VALUE_COLUMNS + PREDICATES
RESULTS_AT, SCRATCH_AT, RECORD_WORDS = 20, 60, 64
CONSTANTS_AT, CONSTANTS = 0x218, bytes((0x81 + 77 * i) % 256 for i in range(64))
SHARED_BYTES = 4096
MOST_FAULTS = 8

# The harness's own registers.
ROW, LANE, SCRATCH, TEMPORARY, RECORD = 200, 201, 202, 204, 206
UNIFORM_TEMPORARY, DESCRIPTOR = 58, 60
RZ, URZ = 255, 63

# This keeps more registers alive than the harness uses, and has room for its code.
TEMPLATE = """
struct Constants { long words[8]; };
extern "C" __global__ void harness(volatile int *records, Constants constants) {
  extern __shared__ int shared[];
  int live[224];
#pragma unroll
  for (int i = 0; i < 224; i++) live[i] = records[i + threadIdx.x];
#pragma unroll
  for (int i = 0; i < 224; i++) records[i + threadIdx.x] = live[223 - i];
  shared[threadIdx.x] = constants.words[7];
}
"""

Row = list[int]


def edge_floats(exponent_bits: int, fraction_bits: int) -> list[int]:
    """Zero, subnormals, infinity, NaNs, and both sides of the powers of two at which conversions change."""
    bias, top = (1 << exponent_bits - 1) - 1, (1 << exponent_bits) - 1
    half, full = 1 << fraction_bits - 1, (1 << fraction_bits) - 1
    pairs = [(0, 0), (0, 0), (0, 1), (0, half), (0, full), (1, 0), (top - 1, full)]
    pairs += [(top, 0), (top, 0), (top, half), (top, half + 5), (top, 3), (bias, 0), (bias + 1, half >> 1)]
    for power in (-127, -25, -15, -1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 127):
        if 0 < bias + power < top:
            pairs += [(bias + power, 0), (bias + power, full)]
    return [exponent << fraction_bits | fraction for exponent, fraction in pairs]


def random_float(rng: random.Random, exponent_bits: int, fraction_bits: int) -> int:
    sign = rng.getrandbits(1) << exponent_bits + fraction_bits
    kind = rng.random()
    if kind < 0.4:
        return sign | rng.choice(edge_floats(exponent_bits, fraction_bits))
    if kind < 0.55:
        return sign | rng.getrandbits(exponent_bits + fraction_bits)
    # Near 1, and often with few digits, so that sums cancel and ties occur.
    exponent = (1 << exponent_bits - 1) - 1 + rng.randint(-4, 12)
    dropped = rng.choice([0, rng.randrange(fraction_bits)])
    return sign | exponent << fraction_bits | rng.getrandbits(fraction_bits) >> dropped << dropped


def random_integer(rng: random.Random) -> int:
    kind = rng.random()
    if kind < 0.3:
        return rng.choice([0, 0, 0, 1, 0xFFFFFFFF, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000, 0x8000, 0xFFFF, 0x80, 0xFF])
    if kind < 0.55:
        return rng.choice([rng.randrange(70), 31, 32, 33, 63, 64])
    return rng.getrandbits(32) >> rng.choice([0, 0, rng.randrange(32)])


def random_pair(rng: random.Random, table: str) -> list[int]:
    if table == "double":
        bits = random_float(rng, 11, 52)
        return [bits & 0xFFFFFFFF, bits >> 32]
    if table == "float":
        return [random_float(rng, 8, 23) for _ in range(2)]
    if table in ("half", "bfloat"):
        widths = (5, 10) if table == "half" else (8, 7)
        return [random_float(rng, *widths) << 16 | random_float(rng, *widths) for _ in range(2)]
    return [random_integer(rng) for _ in range(2)]


def random_row(rng: random.Random, table: str) -> Row:
    row: Row = []
    while len(row) < VALUE_COLUMNS:
        repeats = row and rng.random() < 0.15
        row += row[-2:] if repeats else random_pair(rng, table)
    return row + [rng.getrandbits(1) for _ in range(PREDICATES)]


def make_tables(rows: int) -> dict[str, list[Row]]:
    rng = random.Random(1)
    tables = {
        name: [random_row(rng, name) for _ in range(rows)] for name in ("integer", "float", "double", "half", "bfloat")
    }
    # Votes and matches need warps that agree.
    for row in tables["integer"][:WARP_SIZE]:
        row[VALUE_COLUMNS:] = [0, 1, 1, 0, 1, 1, 0]
    tables["agreeing"] = [tables["integer"][0 if at < WARP_SIZE else at] for at in range(rows)]
    return tables


def table_for(text: str) -> str:
    name, *modifiers = text.split()[0].split(".")
    if name in ("F2I", "F2F", "FRND"):
        sources = [m for m in modifiers if m in ("F16", "BF16", "F32", "F64")] or ["F32"]
        return {"F16": "half", "BF16": "bfloat", "F32": "float", "F64": "double"}[sources[-1]]
    if name.startswith("H"):
        return "bfloat" if "BF16_V2" in modifiers else "half"
    if name == "MATCH":
        return "agreeing"
    if name == "MUFU" or (name.startswith("F") and name != "FLO" and "UNPACK_B" not in modifiers):
        return "float"
    return "double" if name.startswith("D") else "integer"


@dataclass
class Case:
    code: list[tuple[int, str]]
    table: str
    lanes: int
    columns: dict[str, int]  # of each register


def registers_of(texts: list[str]) -> dict[str, int]:
    """Each register that is named, with the rest of its aligned pair or four, and the predicates."""
    whole = " ".join(texts)
    width = 4 if ".128" in whole else 2
    columns: dict[str, int] = {}
    for bank, digits in re.findall(r"\b(U?R)(\d+)", whole):
        first = int(digits) // width * width
        if first < (ROW if bank == "R" else UNIFORM_TEMPORARY):
            for number in range(first, first + width):
                columns.setdefault(f"{bank}{number}", len(columns))
    for number in range(PREDICATES):
        for name in (f"P{number}", f"UP{number}"):
            if re.search(rf"\b{name}\b", whole) or (name[0] == "P" and re.search(r"\bPR\b", whole)):
                columns[name] = VALUE_COLUMNS + number
    return columns


def pack(words: list[int]) -> bytes:
    return b"".join(word.to_bytes(16, "little") for word in words)


def disassemble(words: list[int]) -> list[str]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(pack(words))
        file.flush()
        output = subprocess.run(["nvdisasm", "-b", "SM90a", file.name], check=True, capture_output=True, text=True)
    return re.findall(r"/\*[0-9a-f]+\*/\s+(.*?)\s*;", output.stdout)


def read_cases() -> list[Case]:
    lines = (Path(__file__).parent / "instructions.txt").read_text().splitlines()
    sequences = [[int(part.split()[0], 16) for part in line.split(" ; ")] for line in lines if not line.startswith("#")]
    all_texts = iter(disassemble([word for words in sequences for word in words]))
    cases = []
    for words in sequences:
        texts = [next(all_texts) for _ in words]
        columns = registers_of(texts)
        # A uniform register has one value in a warp, so each row needs a warp of its own.
        is_alone = any(name[0] == "U" for name in columns) and not texts[0].startswith(("VOTEU", "REDUX"))
        cases.append(Case(list(zip(words, texts)), table_for(texts[0]), 1 if is_alone else WARP_SIZE, columns))
    return cases


def encode(opcode: int, result: int, first: int, second: int, high: int, barriers: int = 0o77) -> int:
    """An unguarded instruction that waits for all before it. `barriers`: those that its reads and its result set."""
    return (0x7000 | opcode | result << 16 | first << 24 | second << 32 | high << 64) | barriers << 110 | SERIAL


SERIAL = 15 << 105 | 0x3F << 116
SETS_RESULT, SETS_READ = 0o70, 0o17
NOP, EXIT = encode(0x918, 0, 0, 0, 0), encode(0x94D, 0, 0, 0, 0x03800000)


def prologue(lanes: int) -> list[int]:
    return [
        encode(0xAB9, DESCRIPTOR, 0, 0x208 << 6, 0xA00),  # ULDC.64
        encode(0x919, ROW, 0, 0, 0x2500, SETS_RESULT),  # S2R SR_CTAID.X
        encode(0x919, LANE, 0, 0, 0x2100, SETS_RESULT),  # S2R SR_TID.X
        encode(0xB82, RECORD, RZ, 0x210 << 6, 0xA00, SETS_RESULT),  # LDC.64
        encode(0x824, ROW, ROW, lanes, 0x078E0200 | LANE),  # IMAD
        encode(0x825, RECORD, ROW, 4 * RECORD_WORDS, 0x078E0200 | RECORD),  # IMAD.WIDE
        encode(0x802, TEMPORARY, 0, 1, 0xF00),  # MOV
        encode(0x825, SCRATCH, TEMPORARY, 4 * SCRATCH_AT, 0x078E0200 | RECORD),  # IMAD.WIDE
    ]


def split_register(name: str) -> tuple[str, int]:
    bank = name.rstrip("0123456789")
    return bank, int(name[len(bank) :])


def load(name: str, word: int) -> list[int]:
    bank, number = split_register(name)
    into = number if bank == "R" else TEMPORARY
    code = [encode(0x981, into, RECORD, 4 * word << 8 | DESCRIPTOR, 0x0C1E1900, SETS_RESULT)]  # LDG.E
    if bank == "P":
        code.append(encode(0x20C, 0, TEMPORARY, RZ, 0x03F05270 | number << 17))  # ISETP.NE
    if bank in ("UR", "UP"):
        uniform = number if bank == "UR" else UNIFORM_TEMPORARY
        code += [encode(0x2CA, uniform, TEMPORARY, 0, 0xE0000), NOP]  # R2UR
    if bank == "UP":
        code.append(encode(0x28C, 0, UNIFORM_TEMPORARY, URZ, 0x0BF05270 | number << 17))  # UISETP.NE
    return code


def store(name: str, word: int) -> list[int]:
    bank, number = split_register(name)
    code = []
    if bank == "P":
        code.append(encode(0x807, TEMPORARY, RZ, 1, (8 | number) << 23))  # SEL
    if bank == "UP":
        code += [encode(0x887, UNIFORM_TEMPORARY, URZ, 1, 0x08000000 | (8 | number) << 23), NOP]  # USEL
    if bank in ("UR", "UP"):
        code.append(encode(0xC02, TEMPORARY, 0, number if bank == "UR" else UNIFORM_TEMPORARY, 0x08000F00))  # MOV
    source = number if bank == "R" else TEMPORARY
    return code + [encode(0x986, 0, RECORD, 4 * word << 8 | source, 0x0C101900 | DESCRIPTOR, SETS_READ)]  # STG.E


def assemble(case: Case) -> list[int]:
    code = prologue(case.lanes)
    for name, column in case.columns.items():
        code += load(name, column)
    # The wait after each is for an instruction that takes long and sets no barrier.
    for word, _ in case.code:
        code += [NOP, word & ~(0x1F << 105) & ~(0xF << 122) | SERIAL] + [NOP] * 12
    for at, name in enumerate(case.columns):
        code += store(name, RESULTS_AT + at)
    return code + [EXIT]


def build_template() -> tuple[bytes, int]:
    """The cubin, and where its code starts."""
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "harness.cu"), Path(folder, "harness.cubin")
        source.write_text(TEMPLATE)
        subprocess.run(["nvcc", "-cubin", "-arch=sm_90", source, "-o", cubin], check=True)
        image = cubin.read_bytes()
    (table,) = struct.unpack_from("<Q", image, 0x28)
    entry_size, count = struct.unpack_from("<HH", image, 0x3A)
    sections = [struct.unpack_from("<IIQQQ", image, table + at * entry_size) for at in range(count)]
    is_executable = 4
    return image, next(offset for _, _, flags, _, offset in sections if flags & is_executable)


class Gpu:
    def __init__(self, rows: int) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        context, self.records = ctypes.c_void_p(), ctypes.c_uint64()
        self.size = ctypes.c_size_t(4 * RECORD_WORDS * rows)
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", ctypes.byref(self.records), self.size)

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.library, name)(*arguments)
        if status:
            raise RuntimeError(f"{name} gave error {status}")

    def run(self, cubin: bytes, records: bytes, lanes: int) -> list[int]:
        # Modules stay loaded, so that no kernel lies where an instruction cache remembers another.
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), cubin)
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"harness")
        self.call("cuMemcpyHtoD_v2", self.records, records, self.size)
        constants = ctypes.create_string_buffer(CONSTANTS)
        parameters = (ctypes.c_void_p * 2)(ctypes.addressof(self.records), ctypes.addressof(constants))
        blocks = self.size.value // (4 * RECORD_WORDS * lanes)
        self.call("cuLaunchKernel", kernel, blocks, 1, 1, lanes, 1, 1, SHARED_BYTES, None, parameters, None)
        results = ctypes.create_string_buffer(self.size.value)
        self.call("cuMemcpyDtoH_v2", results, self.records, self.size)
        return memoryview(results.raw).cast("I").tolist()


def hexadecimal(words: list[int] | bytes) -> str:
    return " ".join(f"{word:x}" for word in words)


def describe(case: Case, records: list[int]) -> str:
    lines = [f"case {case.table} {case.lanes:x}"]
    lines += [f"code {word:032x} {text}" for word, text in case.code]
    lines += [f"input {name} {column:x}" for name, column in case.columns.items()]
    for at, (name, column) in enumerate(case.columns.items()):
        results = records[RESULTS_AT + at :: RECORD_WORDS]
        if results != records[column::RECORD_WORDS]:
            lines.append(f"result {name} {hexadecimal(results)}")
    return "\n".join(lines) + "\n"


def run_cases(cases: list[Case], tables: dict[str, list[Row]], template: tuple[bytes, int]) -> tuple[list[str], str]:
    """Stops at a case that faults, which spoils the process. Returns what was recorded, and the fault."""
    image, code_at = template
    padding = [0] * (RECORD_WORDS - COLUMNS)
    records = {
        name: b"".join(struct.pack(f"<{RECORD_WORDS}I", *row, *padding) for row in rows)
        for name, rows in tables.items()
    }
    gpu = Gpu(len(tables["integer"]))
    recorded = []
    for case in cases:
        code = pack(assemble(case))
        cubin = image[:code_at] + code + image[code_at + len(code) :]
        try:
            recorded.append(describe(case, gpu.run(cubin, records[case.table], case.lanes)))
        except RuntimeError as error:
            return recorded, f"{' ; '.join(text for _, text in case.code)}: {error}"
    return recorded, ""


def main() -> int:
    parser = argparse.ArgumentParser(description="Records what instructions do on an sm_90 GPU.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--warps", type=int, default=4, help="run each case on 32 times this many rows")
    options = parser.parse_args()
    cases, tables, template = read_cases(), make_tables(options.warps * WARP_SIZE), build_template()
    parts = [f"constants {CONSTANTS_AT:x} {hexadecimal(CONSTANTS)}\n"]
    parts += [f"row {name} {hexadecimal(row)}\n" for name, rows in tables.items() for row in rows]
    faults = 0
    while cases and faults < MOST_FAULTS:
        with multiprocessing.Pool(1) as pool:
            recorded, fault = pool.apply(run_cases, (cases, tables, template))
        parts += recorded
        cases = cases[len(recorded) + 1 :]
        if fault:
            print(fault, file=sys.stderr)
            faults += 1
    options.output.write_bytes(gzip.compress("".join(parts).encode(), mtime=0))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
