// The smallest CUDA program: the one that the doctor debugs. The driver compiles it, so it needs no toolkit.
#include "backend/doctor/cuda_calls.h"
#include "backend/doctor/probes.h"

enum { THREADS = 32 };

// results[thread] = thread * thread + 1
static const char kernel_ptx[] =
    ".version 6.3\n"
    ".target sm_75\n"
    ".address_size 64\n"
    ".visible .entry gputui_doctor(.param .u64 results) {\n"
    "  .reg .u32 %thread, %value;\n"
    "  .reg .u64 %base, %slot;\n"
    "  ld.param.u64 %base, [results];\n"
    "  cvta.to.global.u64 %base, %base;\n"
    "  mov.u32 %thread, %tid.x;\n"
    "  mad.lo.u32 %value, %thread, %thread, 1;\n"
    "  mad.wide.u32 %slot, %thread, 4, %base;\n"
    "  st.global.u32 [%slot], %value;\n"
    "  ret;\n"
    "}\n";

static bool succeeds(const Cuda *cuda, int result, const char *action, Error *error) {
  return !result ||
         FAIL(error, "CUDA could not %s: error %d %s.", action, result, cuda_error_name(cuda, result));
}

static bool compute(const Cuda *cuda, void *context, uint32_t results[THREADS], Error *error) {
  const size_t size = THREADS * sizeof *results;
  void *module = NULL, *kernel = NULL;
  uint64_t address = 0;
  void *parameters[] = {&address};
  return succeeds(cuda, cuda->use_context(context), "use its context", error) &&
         succeeds(cuda, cuda->load_module(&module, kernel_ptx),
                  "compile PTX, which needs libnvidia-ptxjitcompiler.so.1 and no CUDA_DISABLE_PTX_JIT",
                  error) &&
         succeeds(cuda, cuda->find_kernel(&kernel, module, "gputui_doctor"), "find the kernel", error) &&
         succeeds(cuda, cuda->allocate(&address, size), "allocate memory", error) &&
         succeeds(cuda, cuda->launch(kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, parameters, NULL),
                  "launch the kernel", error) &&
         succeeds(cuda, cuda->wait(), "run the kernel", error) &&
         succeeds(cuda, cuda->copy_out(results, address, size), "fetch the results", error);
}

bool probe_kernel(Error *error) {
  Cuda cuda;
  Error cause;
  if (!cuda_load(&cuda, &cause)) return FAIL(error, "libcuda.so.1 does not load: %s.", cause.message);
  int gpu = 0;
  void *context = NULL;
  if (!succeeds(&cuda, cuda.init(0), "start", error) ||
      !succeeds(&cuda, cuda.gpu_at(&gpu, 0), "find a GPU", error) ||
      !succeeds(&cuda, cuda.open_context(&context, gpu), "make a context", error))
    return false;
  uint32_t results[THREADS] = {0};
  const bool has_run = compute(&cuda, context, results, error);
  cuda.close_context(gpu);
  for (uint32_t thread = 0; has_run && thread < THREADS; thread++)
    if (results[thread] != thread * thread + 1)
      return FAIL(error, "Thread %u of the kernel computed %u, not %u.", thread, results[thread],
                  thread * thread + 1);
  return has_run;
}
