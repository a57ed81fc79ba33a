"""Bugs in functors and lambdas that Thrust calls. It chooses the threads, so culprits are not judged."""

from __future__ import annotations

from mutant import Truth
from planting import WILD, Dice, Edit, Plant, Sizes, Subject, insert

# Which of the kernel's parameters holds the functor, and what it is called, is Thrust's business too. Optimised code
# has no names for the functor's members, which go by their offsets.
ANY_PARAMETER = r"param\d+|\w+\.field\d+"


def lookup_sizes(dice: Dice) -> Sizes:
    return {"algorithm": dice.randrange(5), "keys": dice.randint(300, 6000), "weights": dice.randint(50, 900)}


def lookup_fault(sizes: Sizes, causes: list[str]) -> Truth:
    return Truth("fault", causes, [f"algorithm{sizes['algorithm']}"], base=["weights", ANY_PARAMETER])


def wild_key(dice: Dice, sizes: Sizes) -> Plant:
    edit = insert("keys", f"host_keys[{dice.randrange(sizes['keys'])}] = {dice.far_either_way(4)};")
    return Plant([edit], lookup_fault(sizes, WILD))


def null_table(dice: Dice, sizes: Sizes) -> Plant:
    return Plant([Edit("weights", "upload(host_weights)", "nullptr")], lookup_fault(sizes, ["null"]))


def host_table(dice: Dice, sizes: Sizes) -> Plant:
    return Plant([Edit("weights", "upload(host_weights)", "host_weights.data()")], lookup_fault(sizes, ["host-memory"]))


def offset_in_bytes(dice: Dice, sizes: Sizes) -> Plant:
    shifted = f"(float *)((char *)upload(host_weights) + {dice.randint(1, 3)})"
    return Plant([Edit("weights", "upload(host_weights)", shifted)], lookup_fault(sizes, ["misaligned"]))


def model_sizes(dice: Dice) -> Sizes:
    return {"samples": dice.randint(300, 6000), "classes": dice.randint(5, 1000), "lag": dice.randint(1, 40)}


def captured_this(dice: Dice, sizes: Sizes) -> Plant:
    """Every member is now read from the host's stack, in whatever order the compiler likes."""
    truth = Truth("fault", ["host-memory"], ["label", "check", "signal", "loss"])
    return Plant([Edit("capture", "[*this]", "[this]")], truth)


def label_too_large(dice: Dice, sizes: Sizes) -> Plant:
    edit = insert("labels", f"host_labels[{dice.randrange(sizes['samples'])}] = CLASSES + {dice.randrange(500)};")
    return Plant([edit], Truth("fault", ["assert"], ["check"], assertion="label < classes"))


def index_below_zero(dice: Dice, sizes: Sizes) -> Plant:
    """The index is unsigned, so it wraps round to 16 GB past the start."""
    truth = Truth("fault", [*WILD, "index-overflow"], ["signal"], base=["signal", ANY_PARAMETER])
    return Plant([Edit("guard", "sample < LAG ? 0 : ", "")], truth)


SUBJECTS = [
    Subject("Thrust", "thrust_lookup.cu", lookup_sizes, [wild_key, null_table, host_table, offset_in_bytes]),
    Subject("Thrust", "thrust_model.cu", model_sizes, [captured_this, label_too_large, index_below_zero]),
]
