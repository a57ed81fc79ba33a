"""Bugs in kernels that are built from CUB's block primitives."""

from __future__ import annotations

from mutant import Threads, Truth
from planting import WILD, Dice, Edit, Plant, Sizes, Subject, blocks, insert, skip, thread


def tile_sizes(dice: Dice) -> Sizes:
    return {
        "blocks": dice.randint(2, 24),
        "threads": dice.choice([128, 160, 192, 256]),
        "items": dice.randint(4, 7),
        "bins": dice.choice([16, 32, 64, 128]),
        "weights": dice.randint(200, 900),
    }


def spoil_key(dice: Dice, sizes: Sizes, value: int) -> tuple[Edit, list[Threads]]:
    """A direct load gives each thread a run of consecutive keys."""
    block, owner = dice.randrange(sizes["blocks"]), dice.randrange(sizes["threads"])
    at = (block * sizes["threads"] + owner) * sizes["items"] + dice.randrange(sizes["items"])
    return insert("inputs", f"host_keys[{at}] = {value};"), thread(block, owner)


def wild_key(dice: Dice, sizes: Sizes) -> Plant:
    edit, guilty = spoil_key(dice, sizes, dice.far_either_way(4))
    return Plant([edit], Truth("fault", WILD, ["weigh"], guilty, base=["weights", "param1"]))


def missing_mask(dice: Dice, sizes: Sizes) -> Plant:
    """One key is given a value that only the mask keeps inside shared memory. The table grows to hold it."""
    key = dice.randint(70_000, 250_000)
    edit, guilty = spoil_key(dice, sizes, key)
    edits = [Edit("bin", " & (BINS - 1)", ""), edit, Edit("weights", "WEIGHTS", str(key + 1))]
    return Plant(edits, Truth("fault", ["out-of-bounds"], ["bin"], guilty, base=["bins"]))


def wild_start(dice: Dice, sizes: Sizes) -> Plant:
    """The access is in CUB, which has names of its own for the pointer. So it is for the next two."""
    block = dice.randrange(sizes["blocks"])
    edit = insert("inputs", f"host_starts[{block}] = {dice.far_either_way(4)};")
    return Plant([edit], Truth("fault", WILD, ["load"], blocks(block)))


def wild_place(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    edit = insert("inputs", f"host_places[{block}] = {dice.far_either_way(4)};")
    return Plant([edit], Truth("fault", WILD, ["store"], blocks(block)))


def null_output(dice: Dice, sizes: Sizes) -> Plant:
    return Plant([Edit("out", "zeros<float>(BLOCKS * TILE)", "nullptr")], Truth("fault", ["null"], ["store"]))


def count_for_bytes(dice: Dice, sizes: Sizes) -> Plant:
    """The launch gives an eighth of the shared memory that is needed."""
    guilty = [Threads(list(range(sizes["blocks"])), first=sizes["threads"] // 8)]
    return Plant([Edit("launch", " * sizeof(double)", "")], Truth("fault", ["out-of-bounds"], ["stage"], guilty))


def row_sizes(dice: Dice) -> Sizes:
    """The far row starts just past 2 ** 31 elements, so in 32 bits it is far below the table."""
    count, width = dice.randint(2, 24), 16 * dice.randint(100, 4000)
    return {
        "blocks": count,
        "threads": dice.choice([64, 128, 256]),
        "width": width,
        "far_block": dice.randrange(count),
        "far_row": dice.randint(2_160_000_000, 2_400_000_000) // width,
    }


def narrow_index(dice: Dice, sizes: Sizes) -> Plant:
    truth = Truth("fault", ["index-overflow"], ["read"], blocks(sizes["far_block"]), base=["table", "param1"])
    return Plant([Edit("index", "long long at = (long long)row", "int at = row")], truth)


def spinning_sizes(dice: Dice) -> Sizes:
    return {"blocks": dice.randint(3, 16), "threads": 32 * dice.randint(2, 8), "rounds": dice.randint(30, 60)}


def spinners_wait(sizes: Sizes, mark: str, block: int) -> Truth:
    """Thread 0 of other blocks spins, and so keeps its own block at a barrier."""
    return Truth("hang", ["spin"], [mark], blocks(block), [Threads(list(range(sizes["blocks"])), 0, 0)])


def block_returns(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"] - 1)
    return Plant([insert("top", f"if (blockIdx.x == {block}) return;")], spinners_wait(sizes, "wait", block))


def flag_not_set(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"] - 1)
    return Plant([skip("publish", "Flag(", f"blockIdx.x == {block}")], spinners_wait(sizes, "wait", block))


def lock_kept(dice: Dice, sizes: Sizes) -> Plant:
    """In its next round the block waits for the lock that it holds itself."""
    block = dice.randrange(sizes["blocks"])
    edit = skip("unlock", "atomicExch", f"blockIdx.x == {block} && round == {dice.randrange(5)}")
    return Plant([edit], spinners_wait(sizes, "lock", block))


def returns_with_lock(dice: Dice, sizes: Sizes) -> Plant:
    """It is the first round, so others still need the lock. The block's other threads run on to their end."""
    block = dice.randrange(sizes["blocks"])
    return Plant([insert("unlock", f"if (blockIdx.x == {block}) return;")], spinners_wait(sizes, "lock", block))


TILE_BUGS = [wild_key, missing_mask, wild_start, wild_place, null_output, count_for_bytes]
SUBJECTS = [
    Subject("CUB", "cub_tiles.cu", tile_sizes, TILE_BUGS),
    Subject("CUB", "cub_rows.cu", row_sizes, [narrow_index], is_huge=True),
    Subject("CUB", "cub_chain.cu", spinning_sizes, [block_returns, flag_not_set]),
    Subject("CUB", "cub_lock.cu", spinning_sizes, [lock_kept, returns_with_lock]),
]
