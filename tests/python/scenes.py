"""usage: scenes.py SCENE FOLDER

Puts threads in known places, writes what Python itself says of their stacks to FOLDER/stacks.json, and prints
"ready". A thread tells that it is in place on the very line where it then waits, so that nothing can move.
"""

import asyncio
import contextlib
import ctypes
import json
import os
import queue
import runpy
import sys
import threading
import traceback

folder = sys.argv[2]
arrivals, arrive = os.pipe()
never, _ = os.pipe()
libc = ctypes.CDLL(None)
threads = []


def park():
    os.write(arrive, b".") and os.read(never, 1)  # PARK


def start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    threads.append(thread)
    thread.start()
    os.read(arrivals, 1)


def as_shown(text):
    """A byte of a path that is not UTF-8 is Latin-1 in gputui's JSON."""
    return "".join(chr(ord(each) - 0xDC00) if 0xDC80 <= ord(each) < 0xDD00 else each for each in text)


def stack_from(frame):
    return [
        f"{each.f_code.co_name} {as_shown(each.f_code.co_filename)}:{line}"
        for each, line in traceback.walk_stack(frame)
    ]


def publish(stacks):
    with open(os.path.join(folder, "stacks.json"), "w") as file:
        json.dump(stacks, file)


def current_stacks():
    frames = sys._current_frames()
    frames[threading.get_ident()] = sys._getframe(1)
    return {each.native_id: stack_from(frames[each.ident]) for each in [threading.current_thread(), *threads]}


def stay():
    publish(current_stacks()) or os.write(1, b"ready\n") and os.read(never, 1)  # STAY


def inner_generator():
    try:
        yield 1
    finally:
        park()


def outer_generator():
    yield from inner_generator()


def in_generators():
    return [each for each in outer_generator()]


def in_throw():
    generator = outer_generator()
    next(generator)
    generator.throw(ValueError())


async def inner_coroutine():
    await asyncio.sleep(0)
    park()


async def outer_coroutine():
    await inner_coroutine()


class Model:
    def __init__(self, waits):
        if waits:
            park()

    def __del__(self):
        if hasattr(self, "lingers"):
            park()

    @property
    def weight(self):
        park()


def in_hot_constructor():
    for count in range(200):
        Model(count == 199)


def in_destructor():
    model = Model(False)
    model.lingers = True


@contextlib.contextmanager
def guard():
    try:
        yield
    except ValueError:
        park()


def in_handler():
    with guard():
        raise ValueError()


def compare(left, right):
    park()


def in_callback():
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    libc.bsearch(b"a", b"b", ctypes.c_size_t(1), ctypes.c_size_t(1), callback)  # BSEARCH


class Subclass(str):
    pass


def run_file(name, function, body):
    path = os.path.join(os.fsencode(folder), name)
    with open(path, "w", encoding="utf-8") as file:
        file.write(f"def {function}():\n{body}\n{function}()\n")
    runpy.run_path(os.fsdecode(path), {"park": park})


def variety():
    start(in_generators)
    start(in_throw)
    start(asyncio.run, outer_coroutine())
    start(in_hot_constructor)
    start(in_destructor)
    start(lambda: Model(False).weight)
    start(in_handler)
    start(in_callback)
    start(exec, compile("park()", Subclass("<made up>"), "exec"), globals())
    start(run_file, "größe.py".encode(), "größe", "  park()")
    start(run_file, "模型.py".encode(), "训练", "  park()")
    start(run_file, "🔥.py".encode(), "𠀀", "  park()")
    start(run_file, b"caf\xe9.py", "latin", "  park()")
    # Steps that need several entries of a line table, forwards and backwards, and a long line of bytecode.
    start(run_file, b"far.py", "far", "\n" * 5000 + "  x = 1;" + " x += 1;" * 300 + " park()")
    start(run_file, b"back.py", "back", "  (lambda x: park())(" + "\n" * 700 + "  int())")
    stay()


def descend(depth):
    return descend(depth - 1) if depth else park()


def deep():
    depth = 30_000 if sys.version_info >= (3, 11) else 5_000
    sys.setrecursionlimit(depth + 100)
    threading.stack_size(256 << 20)
    start(descend, depth)
    stay()


INSIDE = """
import os
def inside():
    os.write({arrive}, b".") and os.read({never}, 1)
inside()
"""


def interpreters():
    module = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    code = INSIDE.format(arrive=arrive, never=never)
    name = "<script>" if sys.version_info >= (3, 14) else "<string>"
    stacks = {}

    def note(frame):
        stacks[threading.get_native_id()] = [f"inside {name}:4", f"<module> {name}:5", *stack_from(frame)]

    def enter(interpreter):
        note(sys._getframe()) or module.run_string(interpreter or module.create(), code)

    start(enter, None)
    # 3.9 has nothing that tells which thread runs an interpreter that another one has made.
    if sys.version_info >= (3, 10):
        start(enter, module.create())
    own = threading.get_native_id()
    publish({**stacks, own: stack_from(sys._getframe())}) or os.write(1, b"ready\n") and os.read(never, 1)


def forked():
    """The child's one thread was not the first, and has another id than it had."""

    def fork():
        if os.fork() == 0:
            libc.prctl(1, 9)  # It is to die with its parent.
            stay()
        os.wait()

    start(fork)


def alone():
    stay()  # ALONE


def count_to(end):
    yield from range(end)  # COUNT


def leaf(number):
    return number + 1  # LEAF


def middle():
    return sum(map(leaf, count_to(1))) + leaf(0)  # MIDDLE


def busy():
    os.write(1, b"ready\n")
    while middle():  # BUSY
        pass


def fetch(work):
    os.write(arrive, b".") and work.get()  # FETCH


def synchronise(cuda):
    cuda.cuCtxSynchronize()  # SYNCHRONISE


def load_standin():
    return ctypes.CDLL(os.path.abspath("build/standin/libcuda.so.1"))


def failing():
    cuda = load_standin()
    cuda.cuInit(0)
    cuda.cuFailToFree()  # FAILS
    ctypes.string_at(1)  # CRASHES


def hung_with_no_kernel():
    os.write(1, b"ready\n")
    synchronise(load_standin())
    print("kernel done")


def hung():
    """The test also waits until the stand-in driver says that it is waiting."""
    cuda = load_standin()
    cuda.cuInit(0)
    work = queue.Queue()
    for _ in range(2):
        start(fetch, work)
    while len(work.not_empty._waiters) < 2 or work.mutex.locked():
        os.sched_yield()
    os.write(1, b"ready\n")
    synchronise(cuda)  # HUNG
    print("kernel done")


globals()[sys.argv[1]]()
