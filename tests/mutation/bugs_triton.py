"""Bugs in Triton kernels under PyTorch. Triton chooses the threads, so a culprit is judged by its block."""

from __future__ import annotations

from bugs_cub import row_sizes
from mutant import Truth
from planting import WILD, Dice, Edit, Plant, Sizes, Subject, blocks, insert


def embed_sizes(dice: Dice) -> Sizes:
    count, rows, width = dice.randint(2, 24), dice.choice([2, 4, 8]), dice.choice([64, 128, 256])
    return {
        "blocks": count,
        "rows": rows,
        "width": width,
        "vocabulary": dice.randint(100, 900),
        "warps": dice.choice([1, 2, 4]),
        "padding": dice.far(4 * width),
        "padded_slot": dice.randrange(count * rows),
    }


def spoil_slot(dice: Dice, sizes: Sizes, tensor: str, value: int) -> tuple[Edit, int]:
    """Gives the block too."""
    slot = dice.randrange(sizes["blocks"] * sizes["rows"])
    return insert("inputs", f"{tensor}[{slot}] = {value}"), slot // sizes["rows"]


def wild_token(dice: Dice, sizes: Sizes) -> Plant:
    edit, block = spoil_slot(dice, sizes, "tokens", dice.far_either_way(4 * sizes["width"]))
    return Plant([edit], Truth("fault", WILD, ["gather"], blocks(block), base=["table", "param1"]))


def wild_place(dice: Dice, sizes: Sizes) -> Plant:
    edit, block = spoil_slot(dice, sizes, "order", dice.far_either_way(4 * sizes["width"]))
    return Plant([edit], Truth("fault", WILD, ["scatter"], blocks(block), base=["out", "param3"]))


def missing_mask(dice: Dice, sizes: Sizes) -> Plant:
    truth = Truth("fault", WILD, ["gather"], blocks(sizes["padded_slot"] // sizes["rows"]), base=["table", "param1"])
    return Plant([Edit("gather", ", mask=is_real, other=0.0", "")], truth)


def token_too_large(dice: Dice, sizes: Sizes) -> Plant:
    """Triton compiles assertions only when it is asked to."""
    edit, block = spoil_slot(dice, sizes, "tokens", sizes["vocabulary"] + dice.randrange(5))
    truth = Truth("fault", ["assert"], ["check"], blocks(block), assertion="token outside the vocabulary")
    return Plant([edit, Edit("debug", "False", "True")], truth)


def expert_sizes(dice: Dice) -> Sizes:
    return {
        "blocks": dice.randint(2, 16),
        "tile": dice.choice([32, 64, 128]),
        "depth": 32 * dice.randint(4, 12),
        "experts": dice.randint(2, 6),
        "stages": dice.randint(1, 4),
    }


def spoil_table(dice: Dice, sizes: Sizes, table: str, halves_a_step: int, base: list[str]) -> Plant:
    """The line that a table's entry leads to is marked with the table's name."""
    block = dice.randrange(sizes["blocks"])
    edit = insert("inputs", f"{table}[{block}] = {dice.far_either_way(2 * halves_a_step)}")
    return Plant([edit], Truth("fault", WILD, [table], blocks(block), base=base))


def wild_operand(dice: Dice, sizes: Sizes) -> Plant:
    table, base = dice.choice([("sources", ["inputs", "left", "param0"]), ("experts", ["weights", "right", "param1"])])
    return spoil_table(dice, sizes, table, sizes["tile"] * sizes["depth"], base)


def wild_target(dice: Dice, sizes: Sizes) -> Plant:
    return spoil_table(dice, sizes, "targets", sizes["tile"] ** 2, ["out", "param2"])


def narrow_index(dice: Dice, sizes: Sizes) -> Plant:
    truth = Truth("fault", ["index-overflow"], ["read"], blocks(sizes["far_block"]), base=["cache", "param1"])
    return Plant([Edit("index", ".to(tl.int64)", "")], truth)


def turn_sizes(dice: Dice) -> Sizes:
    return {
        "blocks": dice.randint(3, 16),
        "rounds": dice.randint(30, 60),
        "width": dice.choice([128, 256, 512]),
        "warps": dice.choice([1, 2, 4]),
    }


def lock_kept(dice: Dice, sizes: Sizes) -> Plant:
    """In its next round the program waits for the lock that it holds itself."""
    block = dice.randrange(sizes["blocks"])
    edit = Edit("unlock", "tl.", f"if (program != {block}) | (lap != {dice.randrange(5)}): tl.")
    return Plant([edit], Truth("hang", ["spin"], ["lock"], blocks(block)))


def program_returns(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"] - 1)
    return Plant([insert("top", f"if program == {block}: return")], Truth("hang", ["spin"], ["wait"], blocks(block)))


def turn_not_passed(dice: Dice, sizes: Sizes) -> Plant:
    block = dice.randrange(sizes["blocks"] - 1)
    edit = Edit("publish", "program + 1", f"program + (program != {block})")
    return Plant([edit], Truth("hang", ["spin"], ["wait"], blocks(block)))


JIT = ["jit"]
EMBED_BUGS = [wild_token, wild_place, missing_mask, token_too_large]
SUBJECTS = [
    Subject("Triton", "triton_embed.py.in", embed_sizes, EMBED_BUGS, JIT),
    Subject("Triton", "triton_experts.py.in", expert_sizes, [wild_operand, wild_target], JIT),
    Subject("Triton", "triton_pages.py.in", row_sizes, [narrow_index], JIT, is_huge=True),
    Subject("Triton", "triton_turns.py.in", turn_sizes, [lock_kept, program_returns, turn_not_passed], JIT),
]
