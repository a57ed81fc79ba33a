"""Bugs in kernels that use cooperative groups: grids, tiles, clusters, and warps in two roles."""

from __future__ import annotations

from mutant import Threads, Truth
from planting import WILD, Dice, Edit, Plant, Sizes, Subject, blocks, insert, skip, thread, warp

LIBRARY = "cooperative groups"


def grid_sizes(dice: Dice) -> Sizes:
    return {"blocks": dice.randint(3, 14), "threads": 32 * dice.randint(1, 6), "steps": dice.randint(2, 9)}


def block_returns(dice: Dice, sizes: Sizes) -> Plant:
    block, mark = dice.randrange(sizes["blocks"]), dice.choice(["gathered", "updated"])
    edit = insert(mark, f"if (blockIdx.x == {block} && step == {dice.randrange(sizes['steps'])}) return;")
    return Plant([edit], Truth("hang", ["grid-barrier"], [mark], blocks(block)))


def sync_skipped(dice: Dice, sizes: Sizes) -> Plant:
    """From there on the block is one barrier ahead, so it has left when the others come to their last."""
    block, mark = dice.randrange(sizes["blocks"]), dice.choice(["gathered", "updated"])
    edit = skip(mark, "grid.sync", f"blockIdx.x == {block} && step == {dice.randrange(sizes['steps'])}")
    return Plant([edit], Truth("hang", ["grid-barrier"], ["updated"], blocks(block)))


def step_too_many(dice: Dice, sizes: Sizes) -> Plant:
    """The culprits are those that fail to arrive: all the other blocks."""
    block = dice.randrange(sizes["blocks"])
    others = blocks(*(other for other in range(sizes["blocks"]) if other != block))
    edit = Edit("loop", "< steps", f"< steps + (blockIdx.x == {block})")
    return Plant([edit], Truth("hang", ["grid-barrier"], ["gathered"], others))


def plain_launch(dice: Dice, sizes: Sizes) -> Plant:
    """The library traps at the first grid barrier."""
    edit = Edit("launch", "cudaLaunchCooperativeKernel", "cudaLaunchKernel")
    return Plant([edit], Truth("fault", ["trap"], ["gathered"]))


def wild_neighbour(dice: Dice, sizes: Sizes) -> Plant:
    block, owner = dice.randrange(sizes["blocks"]), dice.randrange(sizes["threads"])
    edit = insert("neighbours", f"host_neighbours[{block * sizes['threads'] + owner}] = {dice.far_either_way(4)};")
    return Plant([edit], Truth("fault", WILD, ["gather"], thread(block, owner), base=["cells", "param0"]))


def tile_sizes(dice: Dice) -> Sizes:
    return {"blocks": dice.randint(2, 24), "threads": 32 * dice.randint(2, 8), "tile": dice.choice([4, 8, 16, 32])}


def shift_row(dice: Dice, sizes: Sizes, shift: int, causes: list[str]) -> Plant:
    tile, tiles = sizes["tile"], sizes["threads"] // sizes["tile"]
    block, row = dice.randrange(sizes["blocks"]), dice.randrange(tiles)
    guilty = [Threads([block], row * tile, (row + 1) * tile - 1)]
    edit = insert("inputs", f"host_starts[{block * tiles + row}] += {shift};")
    return Plant([edit], Truth("fault", causes, ["read"], guilty, base=["values", "param0"]))


def odd_start(dice: Dice, sizes: Sizes) -> Plant:
    return shift_row(dice, sizes, dice.randint(1, 3), ["misaligned"])


def wild_start(dice: Dice, sizes: Sizes) -> Plant:
    return shift_row(dice, sizes, 4 * dice.far_either_way(16), WILD)


def mask_too_wide(dice: Dice, sizes: Sizes) -> Plant:
    """Half a warp waits for the other half, which has gone on to the block's barrier."""
    warps = sizes["threads"] // 32
    block, number = dice.randrange(sizes["blocks"]), dice.randrange(warps)
    guilty = [Threads([block], 32 * number, 32 * number + 15)]
    edit = insert("inputs", f"host_masks[{block * warps + number}] = 0xffffffff;")
    return Plant([edit], Truth("hang", ["barrier", "warp-barrier"], ["swap"], guilty, warp(block, number)))


def cluster_sizes(dice: Dice) -> Sizes:
    return {"cluster": dice.choice([2, 4]), "clusters": dice.randint(1, 5), "threads": 32 * dice.randint(1, 6)}


def any_block(dice: Dice, sizes: Sizes) -> int:
    return dice.randrange(sizes["cluster"] * sizes["clusters"])


def peer_returns(dice: Dice, sizes: Sizes) -> Plant:
    """The block before it in its cluster makes the access."""
    block = any_block(dice, sizes)
    reader = block - block % sizes["cluster"] + (block - 1) % sizes["cluster"]
    truth = Truth("fault", ["absent-block"], ["read"], blocks(reader), blocks(block))
    return Plant([insert("work", f"if (blockIdx.x == {block}) return;")], truth)


def rank_too_large(dice: Dice, sizes: Sizes) -> Plant:
    block = any_block(dice, sizes)
    edit = insert("inputs", f"host_peers[{block}] = CLUSTER + {dice.randrange(4)};")
    return Plant([edit], Truth("fault", ["absent-block", "out-of-bounds"], ["read"], blocks(block)))


def wild_slot(dice: Dice, sizes: Sizes) -> Plant:
    """It is past any block's shared memory, and short of the next block's window."""
    block, owner = any_block(dice, sizes), dice.randrange(sizes["threads"])
    edit = insert("inputs", f"host_slots[{block * sizes['threads'] + owner}] = {dice.randint(70_000, 900_000)};")
    return Plant([edit], Truth("fault", ["out-of-bounds"], ["read"], thread(block, owner)))


def pipeline_sizes(dice: Dice) -> Sizes:
    warps = dice.randint(3, 8)
    return {
        "blocks": dice.randint(1, 12),
        "threads": 32 * warps,
        "producer": dice.randrange(warps),
        "rounds": dice.randint(3, 9),
    }


def any_consumer(dice: Dice, sizes: Sizes) -> int:
    return dice.choice([number for number in range(sizes["threads"] // 32) if number != sizes["producer"]])


def round_too_few(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    truth = Truth("hang", ["mbarrier"], ["end"], warp(block, sizes["producer"]), barrier={"missing": 32})
    return Plant([Edit("produce", "round = 0", f"round = blockIdx.x == {block}")], truth)


def producer_returns(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"])
    edit = insert("fill", f"if (blockIdx.x == {block} && round == {dice.randrange(sizes['rounds'])}) return;")
    truth = Truth("hang", ["mbarrier"], ["await_ready"], warp(block, sizes["producer"]), barrier={"missing": 32})
    return Plant([edit], truth)


def consumer_returns(dice: Dice, sizes: Sizes) -> Plant:
    """The producer and the other consumers wait on different lines, and both are the waiters' place."""
    block, number = dice.randrange(sizes["blocks"]), any_consumer(dice, sizes)
    condition = f"blockIdx.x == {block} && threadIdx.x / 32 == {number} && round == {dice.randrange(sizes['rounds'])}"
    truth = Truth("hang", ["mbarrier"], ["await_ready", "await_taken"], warp(block, number), barrier={"missing": 32})
    return Plant([insert("await_ready", f"if ({condition}) return;")], truth)


def arrive_skipped(dice: Dice, sizes: Sizes) -> Plant:
    """The warp goes on to its next wait with all the other consumers, and nothing tells it from them."""
    block, number, turn = dice.randrange(sizes["blocks"]), any_consumer(dice, sizes), dice.randrange(sizes["rounds"])
    edit = skip("release", "(void)", f"blockIdx.x == {block} && threadIdx.x / 32 == {number} && round == {turn}")
    producer = 32 * sizes["producer"]
    consumers = [Threads([block], last=producer - 1), Threads([block], first=producer + 32)]
    place = "end" if turn == sizes["rounds"] - 1 else "await_ready"
    return Plant([edit], Truth("hang", ["mbarrier"], [place], warp(block, number), consumers, barrier={"missing": 32}))


def count_too_large(dice: Dice, sizes: Sizes) -> Plant:
    """Every thread has arrived, so there are only waiters."""
    block, extra = dice.randrange(sizes["blocks"]), dice.choice([1, 2, 32, 64])
    edit = Edit("count", "THREADS", f"THREADS + (blockIdx.x == {block} ? {extra} : 0)")
    return Plant([edit], Truth("hang", ["mbarrier"], ["await_ready", "await_taken"], barrier={"missing": extra}))


GRID_BUGS = [block_returns, sync_skipped, step_too_many, plain_launch, wild_neighbour]
PIPELINE_BUGS = [round_too_few, producer_returns, consumer_returns, arrive_skipped, count_too_large]
SUBJECTS = [
    Subject(LIBRARY, "groups_grid.cu", grid_sizes, GRID_BUGS),
    Subject(LIBRARY, "groups_tiles.cu", tile_sizes, [odd_start, wild_start, mask_too_wide]),
    Subject(LIBRARY, "groups_cluster.cu", cluster_sizes, [peer_returns, rank_too_large, wild_slot]),
    Subject(LIBRARY, "groups_pipeline.cu", pipeline_sizes, PIPELINE_BUGS),
]
