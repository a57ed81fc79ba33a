// The two small CUDA programs that the doctor debugs. The driver compiles them, so they need no toolkit.
#include <math.h>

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

// x = at == nan_at ? infinity : at + offset; if (at < limit) results[at] = x - x / 2
static const char trial_ptx[] =
    ".version 6.3\n"
    ".target sm_75\n"
    ".address_size 64\n"
    ".visible .entry " TRIAL_KERNEL
    "(.param .u64 results, .param .u32 limit, .param .u32 nan_at, .param .f32 offset) {\n"
    "  .reg .pred %is_outside, %is_chosen;\n"
    "  .reg .u32 %at, %block, %limit, %chosen;\n"
    "  .reg .f32 %x, %offset;\n"
    "  .reg .u64 %slot;\n"
    "  mov.u32 %at, %tid.x;\n"
    "  mov.u32 %block, %ctaid.x;\n"
    "  mad.lo.u32 %at, %block, 32, %at;\n"
    "  ld.param.u32 %limit, [limit];\n"
    "  ld.param.u32 %chosen, [nan_at];\n"
    "  ld.param.f32 %offset, [offset];\n"
    "  ld.param.u64 %slot, [results];\n"
    "  cvta.to.global.u64 %slot, %slot;\n"
    "  mad.wide.u32 %slot, %at, 4, %slot;\n"
    "  cvt.rn.f32.u32 %x, %at;\n"
    "  add.f32 %x, %x, %offset;\n"
    "  setp.eq.u32 %is_chosen, %at, %chosen;\n"
    "  selp.f32 %x, 0f7F800000, %x, %is_chosen;\n"
    "  fma.rn.f32 %x, %x, 0fBF000000, %x;\n"
    "  setp.ge.u32 %is_outside, %at, %limit;\n"
    "  @!%is_outside st.global.f32 [%slot], %x;\n"
    "  ret;\n"
    "}\n";

static bool succeeds(const Cuda *cuda, int result, const char *action, Error *error) {
  return !result ||
         FAIL(error, "CUDA could not %s: error %d %s.", action, result, cuda_error_name(cuda, result));
}

// One kernel, and a buffer for it.
typedef struct {
  Cuda cuda;
  int gpu;
  void *context, *kernel;
  uint64_t buffer;
} Job;

static bool open_job(Job *job, Error *error) {
  const Cuda *cuda = &job->cuda;
  Error cause;
  if (!cuda_load(&job->cuda, &cause)) return FAIL(error, "libcuda.so.1 does not load: %s.", cause.message);
  return succeeds(cuda, cuda->init(0), "start", error) &&
         succeeds(cuda, cuda->gpu_at(&job->gpu, 0), "find a GPU", error) &&
         succeeds(cuda, cuda->open_context(&job->context, job->gpu), "make a context", error);
}

static bool load_kernel(Job *job, const char *ptx, const char *name, size_t buffer_size, Error *error) {
  const Cuda *cuda = &job->cuda;
  void *module = NULL;
  return succeeds(cuda, cuda->use_context(job->context), "use its context", error) &&
         succeeds(cuda, cuda->load_module(&module, ptx),
                  "compile PTX, which needs libnvidia-ptxjitcompiler.so.1 and no CUDA_DISABLE_PTX_JIT",
                  error) &&
         succeeds(cuda, cuda->find_kernel(&job->kernel, module, name), "find the kernel", error) &&
         succeeds(cuda, cuda->allocate(&job->buffer, buffer_size), "allocate memory", error);
}

static bool run_kernel(const Job *job, unsigned blocks, void **parameters, void *results, size_t size,
                       Error *error) {
  const Cuda *cuda = &job->cuda;
  return succeeds(cuda, cuda->launch(job->kernel, blocks, 1, 1, THREADS, 1, 1, 0, NULL, parameters, NULL),
                  "launch the kernel", error) &&
         succeeds(cuda, cuda->wait(), "run the kernel", error) &&
         succeeds(cuda, cuda->copy_out(results, job->buffer, size), "fetch the results", error);
}

bool probe_kernel(Error *error) {
  Job job = {.gpu = 0};
  if (!open_job(&job, error)) return false;
  uint32_t results[THREADS] = {0};
  const bool has_run = load_kernel(&job, kernel_ptx, "gputui_doctor", sizeof results, error) &&
                       run_kernel(&job, 1, (void *[]){&job.buffer}, results, sizeof results, error);
  job.cuda.close_context(job.gpu);
  for (uint32_t thread = 0; has_run && thread < THREADS; thread++)
    if (results[thread] != thread * thread + 1)
      return FAIL(error, "Thread %u of the kernel computed %u, not %u.", thread, results[thread],
                  thread * thread + 1);
  return has_run;
}

// The buffer ends one element short of the grid, so an overrun by one stays in the driver's padding.
enum { TRIAL_CELLS = TRIAL_BLOCKS * THREADS - 1, NO_CELL = TRIAL_CELLS + 1 };

static bool run_trial(Job *job, uint32_t limit, uint32_t nan_at, float offset, Error *error) {
  float results[TRIAL_CELLS];
  if (!run_kernel(job, TRIAL_BLOCKS, (void *[]){&job->buffer, &limit, &nan_at, &offset}, results,
                  sizeof results, error))
    return false;
  for (uint32_t at = 0; at < TRIAL_CELLS; at++)
    if (at == nan_at ? !isnan(results[at]) : results[at] != ((float)at + offset) / 2)
      return FAIL(error, "Thread %u of the kernel computed %g.", at, (double)results[at]);
  return true;
}

// It makes the call that TRIAL_PAUSE names.
static bool pause_trial(const Job *job, Error *error) {
  char name[NAME_SIZE];
  return succeeds(&job->cuda, job->cuda.gpu_name(name, sizeof name, job->gpu), "name the GPU", error);
}

bool probe_trial_kernel(Error *error) {
  Job job = {.gpu = 0};
  if (!open_job(&job, error)) return false;
  const bool ok = load_kernel(&job, trial_ptx, TRIAL_KERNEL, sizeof(float[TRIAL_CELLS]), error) &&
                  run_trial(&job, TRIAL_CELLS, NO_CELL, 0, error) && pause_trial(&job, error) &&
                  run_trial(&job, TRIAL_CELLS, (TRIAL_BLOCKS - 1) * THREADS + TRIAL_NAN_THREAD, 1, error) &&
                  run_trial(&job, TRIAL_CELLS + 1, NO_CELL, 2, error) && pause_trial(&job, error) &&
                  run_trial(&job, TRIAL_CELLS, NO_CELL, 3, error);
  job.cuda.close_context(job.gpu);
  return ok;
}
