// The driver API alone, with a kernel that NVRTC compiles as "made.cu". It prints "last 961".
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <vector>

static const char source[] =
    "extern \"C\" __global__ void square(int *out) {\n"
    "  int side = threadIdx.x;\n"
    "  out[side] = side * side;\n"
    "}\n";

int main() {
  nvrtcProgram program;
  const char *options[] = {"-G"};
  size_t size;
  nvrtcCreateProgram(&program, source, "made.cu", 0, nullptr, nullptr);
  nvrtcCompileProgram(program, 1, options);
  nvrtcGetPTXSize(program, &size);
  std::vector<char> code(size);
  nvrtcGetPTX(program, code.data());

  CUcontext context;
  CUmodule module;
  CUfunction square;
  CUdeviceptr out;
  int last = -1;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  CUjit_option wants_debug_info = CU_JIT_GENERATE_DEBUG_INFO;
  void *yes = (void *)1, *arguments[] = {&out};
  cuModuleLoadDataEx(&module, code.data(), 1, &wants_debug_info, &yes);
  cuModuleGetFunction(&square, module, "square");
  cuMemAlloc(&out, 32 * sizeof last);
  cuLaunchKernel(square, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr);  // LAUNCH
  cuMemcpyDtoH(&last, out + 31 * sizeof last, sizeof last);
  cuModuleUnload(module);
  printf("last %d\n", last);
}
