"""NaNs and overruns that raise no fault, in the same subjects. They are run under `catch nan` and `catch overrun`.

An overrun lands in the padding of its buffer or in a neighbour. A NaN's place is the line that makes it, or loads it.
"""

from __future__ import annotations

from mutant import Truth
from planting import Bug, Dice, Edit, Plant, Sizes, blocks, insert


def overrun(edit: Edit, mark: str, block: int | None = None) -> Plant:
    return Plant([edit], Truth("fault", ["out-of-bounds"], [mark], [] if block is None else blocks(block)))


def nan(edit: Edit, *marks: str) -> Plant:
    return Plant([edit], Truth("fault", ["nan"], list(marks)))


def just_past(dice: Dice, end: int) -> int:
    return end + dice.randrange(20)


def infinities(buffer: str, index: int) -> str:
    return f"put({buffer} + {index}, INFINITY), put({buffer} + {index + 1}, -INFINITY);"


# CUB


def tile_key_past(dice: Dice, sizes: Sizes) -> Plant:
    tile, block = sizes["threads"] * sizes["items"], dice.randrange(sizes["blocks"])
    edit = insert("inputs", f"host_keys[{block * tile + dice.randrange(tile)}] = {just_past(dice, sizes['weights'])};")
    return overrun(edit, "weigh", block)


def last_tile_shifted(dice: Dice, sizes: Sizes) -> Plant:
    last = sizes["blocks"] - 1
    return overrun(insert("inputs", f"host_starts[{last}] += {dice.randint(1, 30)};"), "load", last)


def output_too_short(dice: Dice, sizes: Sizes) -> Plant:
    return overrun(Edit("out", "TILE", f"TILE - {dice.randint(1, 30)}"), "store", 0)


def weights_freed(dice: Dice, sizes: Sizes) -> Plant:
    return Plant([insert("launch", "cudaFree(weights);")], Truth("fault", ["freed"], ["weigh"]))


def weight_is_nan(dice: Dice, sizes: Sizes) -> Plant:
    return nan(insert("launch", f"put(weights + {dice.randrange(sizes['bins'])}, NAN);"), "weigh")


def scan_of_infinities(dice: Dice, sizes: Sizes) -> Plant:
    return nan(insert("launch", infinities("weights", dice.randrange(sizes["bins"] - 1))), "scan")


def totals_too_short(dice: Dice, sizes: Sizes) -> Plant:
    return overrun(Edit("launch", "BLOCKS + 1", "BLOCKS"), "total", sizes["blocks"] - 1)


# Cooperative groups


def neighbour_past(dice: Dice, sizes: Sizes) -> Plant:
    cells = sizes["blocks"] * sizes["threads"]
    cell = dice.randrange(cells)
    edit = insert("neighbours", f"host_neighbours[{cell}] = {dice.choice([-1, just_past(dice, cells)])};")
    return overrun(edit, "gather", cell // sizes["threads"])


def root_of_negative(dice: Dice, sizes: Sizes) -> Plant:
    cell = dice.randrange(sizes["blocks"] * sizes["threads"])
    return nan(Edit("relax", "beside", f"sqrtf(beside - (cell == {cell}))"), "relax")


def row_past(dice: Dice, sizes: Sizes) -> Plant:
    last = sizes["blocks"] * sizes["threads"] // sizes["tile"] - 1
    edit = insert("inputs", f"host_starts[{last}] += {4 * (sizes['tile'] + dice.randint(1, 5))};")
    return overrun(edit, "read", sizes["blocks"] - 1)


def row_of_infinities(dice: Dice, sizes: Sizes) -> Plant:
    return nan(insert("launch", infinities("values", 4 * dice.randrange(sizes["blocks"] * sizes["threads"]))), "sum")


# Thrust


def lookup_past(dice: Dice, sizes: Sizes) -> Plant:
    edit = insert("keys", f"host_keys[{dice.randrange(sizes['keys'])}] = {just_past(dice, sizes['weights'] + 1)};")
    return overrun(edit, f"algorithm{sizes['algorithm']}")


def lookup_of_nan(dice: Dice, sizes: Sizes) -> Plant:
    """The other algorithms compare the weights, and keep nothing of them."""
    sizes["algorithm"] = dice.choice([0, 4])
    edit = insert("weights", f"host_weights[host_keys[{dice.randrange(sizes['keys'])}]] = NAN;")
    return nan(edit, f"algorithm{sizes['algorithm']}")


def lag_reversed(dice: Dice, sizes: Sizes) -> Plant:
    return overrun(Edit("guard", "sample - LAG", "sample + LAG"), "signal")


def zero_by_zero(dice: Dice, sizes: Sizes) -> Plant:
    return nan(Edit("loss", "before", f"before / (sample != {dice.randrange(sizes['samples'])})"), "loss")


# CUTLASS


def stage_key_past(dice: Dice, sizes: Sizes) -> Plant:
    each, block = sizes["tiles"] * sizes["consumers"], dice.randrange(sizes["blocks"])
    edit = insert("keys", f"host_keys[{block * each + dice.randrange(each)}] = {just_past(dice, sizes['weights'])};")
    return overrun(edit, "weigh", block)


def weight_by_itself(dice: Dice, sizes: Sizes) -> Plant:
    return nan(Edit("weigh", "weights[key]", f"weights[key] / (weights[key] + (tile != {dice.randrange(3)}))"), "weigh")


def operand_is_nan(dice: Dice, sizes: Sizes) -> Plant:
    """It comes out of a tensor core, on no line that can be foreseen."""
    return nan(insert("arguments", f"put(left + {dice.randrange(sizes['blocks'] * 64 * 64)}, Half(NAN));"))


def product_too_short(dice: Dice, sizes: Sizes) -> Plant:
    edit = Edit("product", "M * N", f"M * N - {dice.randint(1, 30)}")
    return Plant([edit], Truth("fault", ["out-of-bounds"]))


# Triton


def token_past(dice: Dice, sizes: Sizes) -> Plant:
    slot = dice.randrange(sizes["blocks"] * sizes["rows"])
    return overrun(insert("inputs", f"tokens[{slot}] = {sizes['vocabulary']}"), "gather", slot // sizes["rows"])


def place_past(dice: Dice, sizes: Sizes) -> Plant:
    slots = sizes["blocks"] * sizes["rows"]
    slot = dice.randrange(slots)
    return overrun(insert("inputs", f"order[{slot}] = {slots}"), "scatter", slot // sizes["rows"])


def row_all_masked(dice: Dice, sizes: Sizes) -> Plant:
    slot = (sizes["padded_slot"] + 1) % (sizes["blocks"] * sizes["rows"])
    return nan(insert("inputs", f"table[tokens[{slot}]] = float('-inf')"), "raise")


def expert_past(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    return overrun(insert("inputs", f"experts[{block}] = EXPERTS"), "experts", block)


def factor_is_nan(dice: Dice, sizes: Sizes) -> Plant:
    row = dice.randrange(sizes["blocks"] * sizes["tile"])
    return nan(insert("inputs", f"matrices[0][{row}, {dice.randrange(sizes['depth'])}] = float('nan')"))


# By the name of the subject.
BUGS: dict[str, list[Bug]] = {
    "cub_tiles": [tile_key_past, last_tile_shifted, output_too_short, weights_freed, weight_is_nan, scan_of_infinities],
    "cub_chain": [totals_too_short],
    "groups_grid": [neighbour_past, root_of_negative],
    "groups_tiles": [row_past, row_of_infinities],
    "thrust_lookup": [lookup_past, lookup_of_nan],
    "thrust_model": [lag_reversed, zero_by_zero],
    "cutlass_stages": [stage_key_past, weight_by_itself],
    "cutlass_gemm": [operand_is_nan, product_too_short],
    "triton_embed": [token_past, place_past, row_all_masked],
    "triton_experts": [expert_past, factor_is_nan],
}
