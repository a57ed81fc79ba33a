// The host's side of a launch, as nvcc builds it. It runs on the stand-in driver, whose dump has a kernel of
// the same name, and its arguments are that library and an address in the dump.
#include <dlfcn.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

__global__ void bump(int *values, int count) { values[threadIdx.x % count]++; }

static void *driver;
static bool fails;

static int call(const char *name) { return reinterpret_cast<int (*)(unsigned)>(dlsym(driver, name))(0); }

int main(int count, char **words) {
  driver = dlopen(words[1], RTLD_NOW);
  int *on_device = reinterpret_cast<int *>(strtoul(words[2], nullptr, 0));
  fails = count > 3;
  // The real driver keeps the GPU's addresses from the host in this way.
  mmap(reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(on_device) & ~uintptr_t{4095}), 4096, PROT_NONE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  dim3 block(40);
  float2 pair = {1.5f, 2};
  call("cuInit");
  bump<<<1, block>>>(on_device, count);  // LAUNCH
  return pair.x > pair.y;                // AFTER
}

// The stand-in is too little for CUDA's runtime, so these take the place of the calls that a launch makes.
// Like those, they are library code.
#line 1 "/usr/include/runtime.h"
extern "C" {
unsigned __wrap___cudaPushCallConfiguration() { return 0; }
int __wrap___cudaPopCallConfiguration() { return 0; }
int __wrap___cudaGetKernel() { return 0; }
int __wrap___cudaLaunchKernel() { return call(fails ? "cuFailToLaunch" : "cuCtxSynchronize"); }
int __wrap_cudaLaunchKernel() { return __wrap___cudaLaunchKernel(); }
}
