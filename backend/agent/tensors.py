"""Runs inside the program, and lists PyTorch's tensors on the GPU with the names that the user knows them by.

`answer` gets a line for each, with tabs between: the address of its storage, that storage's bytes, its own address,
the bytes of an element, its type, its shape, its strides, and its name. Named ones come first, the best name first.
It imports nothing, makes no CUDA call, and runs none of the program's code: so no subclass of a tensor is asked.
"""

import gc
import sys

# A parameter's name lasts, and a variable's may be that of a loop's last round.
PARAMETER, VARIABLE, MEMBER, NAMELESS = range(4)
LIBRARY_PATHS = ("-packages/", "/lib/python3", "/torchinductor_", "<frozen ")
MOST_MEMBERS = 64


class Survey:
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.kinds = {id(self.torch.Tensor), id(self.torch.nn.Parameter)}
        self.found: dict[int, tuple[int, str, object]] = {}
        self.variables: dict[int, str] = {}

    def offer(self, value: object, rank: int, name: str) -> None:
        if id(type(value)) in self.kinds and rank < self.found.get(id(value), (NAMELESS + 1,))[0]:
            self.found[id(value)] = (rank, name, value)

    def add_module(self, module: object, prefix: str, seen: set[int]) -> None:
        seen.add(id(module))
        members = vars(module)
        for table in (members.get("_parameters", {}), members.get("_buffers", {}), members):
            for name, value in list(table.items()):
                self.offer(value, PARAMETER, f"{prefix}{name}")
        for name, child in list(members.get("_modules", {}).items()):
            if child is not None and id(child) not in seen:
                # torch.compile wraps a module in one of its own.
                self.add_module(child, prefix if name == "_orig_mod" else f"{prefix}{name}.", seen)

    def add_objects(self) -> None:
        everything = gc.get_objects()
        for each in everything:
            if id(type(each)) in self.kinds:
                self.offer(each, NAMELESS, "")
        modules = [each for each in everything if type.__subclasscheck__(self.torch.nn.Module, type(each))]
        children = {id(child) for module in modules for child in vars(module).get("_modules", {}).values()}
        for module in modules:
            if id(module) in children:
                continue
            # A model's own names are enough, but a bare layer's `weight` says nothing.
            is_bare = type(module).__module__.startswith("torch.nn.") and id(module) in self.variables
            self.add_module(module, f"{self.variables[id(module)]}." if is_bare else "", set())

    def add_variable(self, name: str, value: object) -> None:
        self.offer(value, VARIABLE, name)
        self.variables.setdefault(id(value), name)
        members: list[tuple[object, object]] = []
        if type(value) in (list, tuple):
            members = list(enumerate(value[:MOST_MEMBERS]))  # type: ignore[index]
        elif type(value) is dict and len(value) <= MOST_MEMBERS:
            members = [(key, member) for key, member in list(value.items()) if type(key) in (str, int)]
        for key, member in members:
            self.offer(member, MEMBER, f"{name}[{key!r}]")

    def add_frames(self) -> None:
        for innermost in sys._current_frames().values():
            frame = innermost if innermost.f_globals is not globals() else None
            while frame:
                if not any(part in frame.f_code.co_filename for part in LIBRARY_PATHS):
                    for name, value in [*frame.f_locals.items(), *frame.f_globals.items()]:
                        self.add_variable(name, value)
                frame = frame.f_back

    def describe(self, tensor: object, name: str) -> str:
        base = self.torch.Tensor
        try:
            if not base.is_cuda.__get__(tensor):
                return ""
            storage = base.untyped_storage(tensor)
            numbers = (storage.data_ptr(), storage.nbytes(), base.data_ptr(tensor), base.element_size(tensor))
            lists = (",".join(map(str, sizes)) for sizes in (base.size(tensor), base.stride(tensor)))
            kind = str(base.dtype.__get__(tensor)).rpartition(".")[2]
        except (RuntimeError, NotImplementedError):  # a sparse or a nested one has no single storage
            return ""
        return "\t".join((*map(str, numbers), kind, *lists, " ".join(name.split()))) + "\n"

    def run(self) -> bytes:
        self.add_frames()
        self.add_objects()
        ranked = sorted(self.found.values(), key=lambda found: found[0])
        return "".join(self.describe(tensor, name) for _, name, tensor in ranked).encode(errors="replace")


answer = Survey().run() if "torch" in sys.modules else b""
