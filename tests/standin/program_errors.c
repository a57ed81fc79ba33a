// The stand-in's contexts inside the program: how one fails, and the calls with which gputui asks it or makes
// it.
//
//   immortal  nothing makes it fail
//   no-jit    it cannot load PTX
//   locked    the thread that waits for the kernel holds a lock that the other calls need
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/target/live/driver/cuda_api.h"
#include "tests/standin/board.h"

enum { NO_CONTEXT = 201, NO_JIT = 221, ILLEGAL_ADDRESS = 700, ASSERT = 710, LAUNCH_FAILED = 719 };

static __thread uint64_t current;
static int queued_error;
static bool is_queued_by_kernel;

static int enter(void) {
  for (int waited = 0; has_quirk("locked") && board()->is_waiting && waited < PATIENCE_MS; waited++)
    usleep(1000);
  return current == STANDIN_CONTEXT ? board()->context_error : NO_CONTEXT;
}

static int make(uint64_t *made, uint64_t value) {
  *made = value;
  return enter();
}

EXPORT int cuThreadExchangeStreamCaptureMode(const uint32_t *mode) { return *mode != CUDA_RELAXED_CAPTURE; }
EXPORT int cuCtxSetCurrent(uint64_t context) { return !(current = context); }
EXPORT int cuStreamIsCapturing(uint64_t stream, uint32_t *status) {
  *status = stream == STANDIN_CAPTURED_STREAM;
  return 0;
}
EXPORT int cuStreamQuery(uint64_t stream) { return board()->context_error; }
EXPORT int cuStreamCreate(uint64_t *stream, uint32_t flags) { return make(stream, 1); }
EXPORT int cuCtxGetDevice(uint32_t *device) { return (int)(*device = 0); }
EXPORT int cuMemAddressReserve(uint64_t *address) { return make(address, 1); }
EXPORT int cuMemCreate(uint64_t *memory) { return make(memory, 1); }
EXPORT int cuMemMap(void) { return enter(); }
EXPORT int cuMemSetAccess(void) { return enter(); }
EXPORT int cuModuleGetFunction(uint64_t *kernel, uint64_t module) { return make(kernel, module); }

// A module's handle is the error that its kernel raises.
EXPORT int cuModuleLoadData(uint64_t *module, const char *ptx) {
  if (has_quirk("no-jit")) return NO_JIT;
  if (strstr(ptx, "call __assertfail")) return make(module, ASSERT);
  return make(module, strstr(ptx, "[zero+8]") ? ILLEGAL_ADDRESS : LAUNCH_FAILED);
}

EXPORT int cuLaunchKernelEx(const CudaLaunch *launch, uint64_t kernel) {
  queued_error = (int)kernel;
  is_queued_by_kernel = true;
  return enter();
}

EXPORT int cuStreamWriteValue32_v2(void) {
  queued_error = LAUNCH_FAILED;
  is_queued_by_kernel = false;
  return enter();
}

EXPORT int cuStreamSynchronize(uint64_t stream) {
  const bool waits_for_debugger = is_queued_by_kernel && getenv("CUDA_DEVICE_WAITS_ON_EXCEPTION");
  for (int waited = 0; (waits_for_debugger || board()->is_suspended) && waited < PATIENCE_MS; waited++)
    usleep(1000);
  if (!has_quirk("immortal") && !board()->context_error) board()->context_error = queued_error;
  return enter();
}
