"""launching.py SCENE LIBRARY: does with the stand-in driver what the dump `embedding` shows.

LIBRARY is named libtorch_python.so, and can launch from a thread of its own. The classes here stand in for PyTorch's.
"""

import ctypes
import sys
import types

OUT, TABLE, TOKENS = 0x7FA617E3EA00, 0x7FA617E00000, 0x7FA617E3E800
SYMBOL = b"_ZN2at6native24vectorized_gather_kernelILi16ElEEvPcS2_PT0_illllb"
LOOK_UP = "def embedding():\n\n    cuda.cuLaunchKernel(*launch_arguments())\nembedding()"
scene = sys.argv[1]
cuda = ctypes.CDLL("build/standin/libcuda.so.1")
library = ctypes.CDLL(sys.argv[2])
report = ctypes.CDLL(None)["_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"]
word = ctypes.c_uint64


class Tensor:
    is_cuda = property(lambda self: True)
    dtype = property(lambda self: self.kind)

    def __init__(self, address, kind, element, shape, strides, is_view=False):
        self.address, self.kind, self.element, self.shape, self.strides = address, kind, element, shape, strides
        self.total = 320 if is_view else element * shape[0] * strides[0]
        if not is_view:
            report(word(address), word(-(-self.total // 512) * 512), word(0), word(0), 1)

    def untyped_storage(self):
        return types.SimpleNamespace(data_ptr=self.data_ptr, nbytes=lambda: self.total)

    def data_ptr(self):
        return self.address

    def element_size(self):
        return self.element

    def size(self):
        return self.shape

    def stride(self):
        return self.strides


class Module:
    def __init__(self, **modules):
        self._parameters, self._modules = {}, modules


class Kernel(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("count", word), ("sizes", word * 16)]


def launch_arguments():
    kernel = Kernel(SYMBOL, 9, (8, 8, 8, 4, 8, 8, 8, 8, 1))
    values = [word(value) for value in (OUT, TABLE, TOKENS, 40, 256, 1000, 256, 256, 0)]
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    pointers.values = values
    return ctypes.byref(kernel), 40, 1, 1, 32, 1, 1, word(0), word(0), pointers, word(0)


def of_torch(name, source):
    """Code that counts as a framework's, and is freed once it has run."""
    return compile(source, f"/lib/site-packages/torch/{name}", "exec"), dict(globals())


def main():
    cuda.cuInit(0)
    cuda.cuMemAlloc_v2(ctypes.byref(word(TABLE)), word(2 << 20))
    net = Module(tok=Module())
    net._modules["tok"]._parameters["weight"] = Tensor(TABLE, "torch.float32", 4, (1000, 64), (64, 1))  # WEIGHT
    batch = {"ids": Tensor(TOKENS, "torch.int64", 8, (5, 8), (8, 1))}
    batch["turned"] = Tensor(TOKENS, "torch.int64", 8, (8, 3), (1, 16), is_view=True)
    if scene == "backward":
        exec(*of_torch("autograd/__init__.py", "cuda.cuMemAlloc_v2(ctypes.byref(word(OUT)), word(8))"))  # BACKWARD
        library.launch_from_own_thread(cuda.cuLaunchKernel, ctypes.byref(Kernel(SYMBOL, 0)))
    else:
        exec(*of_torch("nn/functional.py", LOOK_UP))  # LOOKS UP
    for lines in range(100):
        exec(*of_torch("later.py", "\n" * lines + "cuda.cuGraphLaunch(0, 0)"))
    if scene == "gil":
        return ctypes.PyDLL("build/standin/libcuda.so.1").cuCtxSynchronize()
    return cuda.cuCtxSynchronize() if batch else 0


sys.modules["torch"] = types.SimpleNamespace(Tensor=Tensor, nn=types.SimpleNamespace(Parameter=Tensor, Module=Module))
print(f"error {main()}")
