"""Bugs in a pipeline on CUTLASS's barriers, and in a copy of the headers of its GEMM."""

from __future__ import annotations

from mutant import Threads, Truth
from planting import WILD, Anchor, Dice, Edit, Plant, Sizes, Subject, insert, skip, thread, warp

LIBRARY = "CUTLASS"


def stage_sizes(dice: Dice) -> Sizes:
    stages = dice.randint(2, 5)
    return {
        "blocks": dice.randint(1, 12),
        "consumers": 32 * dice.randint(2, 7),
        "stages": stages,
        "tiles": stages + dice.randint(2, 9),
        "weights": dice.randint(50, 900),
    }


def bytes_lacking(sizes: Sizes, block: int, tile: int, lack: int) -> Truth:
    """The producer waits to use that stage again, or has exited if no tile is left for it."""
    place = "await_empty" if tile + sizes["stages"] < sizes["tiles"] else "await_full"
    return Truth("hang", ["mbarrier"], [place], thread(block, 0), warp(block, 0), barrier={"bytes": lack})


def bytes_too_many(dice: Dice, sizes: Sizes) -> Plant:
    block, tile, extra = dice.randrange(sizes["blocks"]), dice.randrange(sizes["tiles"]), 16 * dice.randint(1, 32)
    edit = Edit("expect", "BYTES", f"BYTES + (blockIdx.x == {block} && tile == {tile} ? {extra} : 0)")
    return Plant([edit], bytes_lacking(sizes, block, tile, extra))


def copy_skipped(dice: Dice, sizes: Sizes) -> Plant:
    block, tile = dice.randrange(sizes["blocks"]), dice.randrange(sizes["tiles"])
    edit = skip("copy", "cute::", f"blockIdx.x == {block} && tile == {tile}")
    return Plant([edit], bytes_lacking(sizes, block, tile, 4 * sizes["consumers"]))


def producer_returns(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    edit = insert("expect", f"if (blockIdx.x == {block} && tile == {dice.randrange(sizes['tiles'])}) return;")
    truth = Truth("hang", ["mbarrier"], ["await_full"], thread(block, 0), warp(block, 0), barrier={"missing": 1})
    return Plant([edit], truth)


def one_consumer_warp(dice: Dice, sizes: Sizes, block: int) -> tuple[str, list[Threads]]:
    """A condition for one warp, at a tile whose stage the producer needs again."""
    number, tile = dice.randint(1, sizes["consumers"] // 32), dice.randrange(sizes["tiles"] - sizes["stages"])
    return f"blockIdx.x == {block} && threadIdx.x / 32 == {number} && tile == {tile}", warp(block, number)


def consumer_returns(dice: Dice, sizes: Sizes) -> Plant:
    """The producer waits for it, and the other consumers for the producer."""
    condition, guilty = one_consumer_warp(dice, sizes, dice.randrange(sizes["blocks"]))
    truth = Truth("hang", ["mbarrier"], ["await_empty", "await_full"], guilty, barrier={"missing": 32})
    return Plant([insert("release", f"if ({condition}) return;")], truth)


def arrive_skipped(dice: Dice, sizes: Sizes) -> Plant:
    """All the consumers go round the ring once more, and then wait together."""
    block = dice.randrange(sizes["blocks"])
    condition, guilty = one_consumer_warp(dice, sizes, block)
    truth = Truth("hang", ["mbarrier"], ["await_full"], guilty, [Threads([block], first=32)], barrier={"missing": 32})
    return Plant([skip("release", "Empty::", condition)], truth)


def wild_key(dice: Dice, sizes: Sizes) -> Plant:
    block, consumer = dice.randrange(sizes["blocks"]), dice.randrange(sizes["consumers"])
    at = (block * sizes["tiles"] + dice.randrange(sizes["tiles"])) * sizes["consumers"] + consumer
    truth = Truth("fault", WILD, ["weigh"], thread(block, 32 + consumer), base=["weights", "param1"])
    return Plant([insert("keys", f"host_keys[{at}] = {dice.far_either_way(4)};")], truth)


KERNEL = "cutlass/gemm/kernel/sm90_gemm_tma_warpspecialized.hpp"
MAINLOOP = "cutlass/gemm/collective/sm90_mma_tma_gmma_ss_warpspecialized.hpp"
GEMM_ANCHORS = {
    "bytes": Anchor(KERNEL, "mainloop.tma_transaction_bytes"),
    "acquire": Anchor(MAINLOOP, "producer_acquire("),
    "copy_a": Anchor(MAINLOOP, "tma_load_a.with("),
    "copy_b": Anchor(MAINLOOP, "tma_load_b.with("),
    "steady_wait": Anchor(MAINLOOP, "consumer_wait(", -1),
    "release": Anchor(MAINLOOP, "consumer_release("),
}
# A tile is 64 halves deep.
ROW_BYTES = 128


def gemm_sizes(dice: Dice) -> Sizes:
    stages = dice.randint(3, 6)
    return {
        "blocks": dice.randint(1, 12),
        "tile_n": dice.choice([32, 64, 128]),
        "stages": stages,
        "tiles": stages + dice.randint(5, 20),
    }


def early_tile(dice: Dice, sizes: Sizes, block: int) -> str:
    """The library counts the tiles that are left. With this many, both roles stick inside their main loops."""
    return f"blockIdx.x == {block} && k_tile_count == {dice.randint(sizes['stages'] + 2, sizes['tiles'] - 2)}"


def gemm_bytes_lacking(block: int, lack: int) -> Truth:
    """Warp 0 produces, through one lane that it elects."""
    return Truth("hang", ["mbarrier"], ["acquire"], warp(block, 0), barrier={"bytes": lack})


def stage_too_large(dice: Dice, sizes: Sizes) -> Plant:
    block, extra = dice.randrange(sizes["blocks"]), 16 * dice.randint(1, 64)
    return Plant([Edit("bytes", ";", f" + (blockIdx.x == {block} ? {extra} : 0);")], gemm_bytes_lacking(block, extra))


def operand_skipped(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    mark, rows = dice.choice([("copy_a", 64), ("copy_b", sizes["tile_n"])])
    return Plant([skip(mark, "copy(", early_tile(dice, sizes, block))], gemm_bytes_lacking(block, rows * ROW_BYTES))


def release_skipped(dice: Dice, sizes: Sizes) -> Plant:
    """The second group of four warps consumes."""
    block = dice.randrange(sizes["blocks"])
    truth = Truth("hang", ["mbarrier"], ["steady_wait"], [Threads([block], 128, 255)])
    return Plant([skip("release", "pipeline.", early_tile(dice, sizes, block))], truth)


STAGE_BUGS = [bytes_too_many, copy_skipped, producer_returns, consumer_returns, arrive_skipped, wild_key]
GEMM_BUGS = [stage_too_large, operand_skipped, release_skipped]
SUBJECTS = [
    Subject(LIBRARY, "cutlass_stages.cu", stage_sizes, STAGE_BUGS),
    Subject(LIBRARY, "cutlass_gemm.cu", gemm_sizes, GEMM_BUGS, builds=["optimised"], anchors=GEMM_ANCHORS),
]
