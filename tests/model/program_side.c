// The model's libcuda, as a program calls it.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/model/protocol.h"

EXPORT volatile uint32_t cudbgApiClientPid, cudbgApiClientRevision, cudbgSessionId, cudbgDebuggerCapabilities,
    cudbgIpcFlag, cudbgAttachHandlerAvailable, cudbgResumeForAttachDetach, cudbgDebuggerInitialized,
    cudbgReportDriverApiErrorFlags;
EXPORT volatile uint64_t cudbgReportedDriverInternalErrorCode;

typedef struct {
  FoundKernel found;
  char name[256];
} Kernel;

typedef struct {
  uint64_t pc, blocks, threads, shared_size;
  uint32_t size;
  uint8_t parameters[1024];
} Launch;

typedef struct {
  size_t count;
  Launch launches[16];
} Graph;

static Graph *capture;
static uint64_t captured_stream;

static int tell(RequestKind kind, const uint64_t numbers[8]) {
  return model_call(kind, numbers, NULL, 0, NULL, 0);
}

static int await(RequestKind kind, uint64_t number) {
  int result;
  while ((result = tell(kind, NUMBERS(number))) == CUDA_NOT_READY) usleep(300);
  return result;
}

// The debugger hears of it before the program goes on.
static int announced(int result) { return result ? result : await(DO_AWAIT_DEBUGGER, 0); }

static void *idle(void *unused) {
  // gputui looks for the code that prints this.
  if (unused) fprintf(stderr, "model: CUDA_DEVICE_WAITS_ON_EXCEPTION is set (PID %d).\n", getpid());
  while (pause()) continue;
  return unused;
}

EXPORT int cuInit(unsigned flags) {
  if (cudbgAttachHandlerAvailable) return 0;
  if (cudbgIpcFlag) tell(DO_MEET_DEBUGGER, NUMBERS(cudbgApiClientPid));
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  pthread_setname_np(thread, "cuda-EvtHandlr");
  cudbgAttachHandlerAvailable = 1;
  return 0;
}

EXPORT void cudbgApiAttach(void) {
  tell(DO_MEET_DEBUGGER, NUMBERS(cudbgApiClientPid, true));
  cudbgResumeForAttachDetach = 1;
}
EXPORT void cudbgApiDetach(void) { cudbgResumeForAttachDetach = 1; }
EXPORT __attribute__((noinline)) void cudbgReportDriverApiError(void) { __asm__ volatile(""); }

#define GIVES(name, type, value)                                          \
  EXPORT int name(type result) { /* NOLINT(bugprone-macro-parentheses) */ \
    *result = (value);                                                    \
    return 0;                                                             \
  }
GIVES(cuDriverGetVersion, int *, 13000)
GIVES(cuDeviceGetCount, int *, 1)
GIVES(cuDeviceGet, int *, 0)
GIVES(cuDeviceGetAttribute, int *, 0)
GIVES(cuCtxGetCurrent, uint64_t *, MODEL_CONTEXT)
GIVES(cuCtxGetLimit, size_t *, MODEL_STACK_SIZE)

EXPORT int cuGetErrorName(int result, const char **name) { return !(*name = "MODEL_ERROR"); }
EXPORT int cuDeviceGetName(char *name, int size) { return snprintf(name, (size_t)size, "Model") < 0; }
EXPORT int cuCtxGetId(uint64_t context, uint64_t *number) { return !(*number = 1); }
EXPORT int cuCtxSetCurrent(void) { return 0; }
EXPORT int cuDevicePrimaryCtxRelease_v2(void) { return 0; }
EXPORT int cuThreadExchangeStreamCaptureMode(void) { return 0; }
EXPORT int cuKernelGetFunction(void) { return CUDA_INVALID; }
EXPORT int cuFuncLoad(void) { return 0; }

EXPORT int cuDevicePrimaryCtxRetain(uint64_t *context) {
  *context = MODEL_CONTEXT;
  return announced(tell(DO_MAKE_CONTEXT, NUMBERS(0)));
}

static int load(RequestKind kind, uint64_t *module, const char *text) {
  return announced(model_call(kind, NUMBERS(0), text, strlen(text) + 1, module, sizeof *module));
}
EXPORT int cuModuleLoad(uint64_t *module, const char *path) { return load(DO_LOAD_FILE, module, path); }
EXPORT int cuModuleLoadData(uint64_t *module, const char *ptx) { return load(DO_LOAD_PTX, module, ptx); }

EXPORT int cuModuleGetFunction(Kernel **made, uint64_t module, const char *name) {
  Kernel *kernel = *made = calloc(1, sizeof *kernel);
  snprintf(kernel->name, sizeof kernel->name, "%s", name);
  return announced(model_call(DO_FIND_KERNEL, NUMBERS(module), name, strlen(name) + 1, &kernel->found,
                              sizeof kernel->found));
}

EXPORT int cuFuncGetName(const char **name, const Kernel *kernel) { return !(*name = kernel->name); }

EXPORT int cuFuncGetParamInfo(const Kernel *kernel, size_t number, size_t *offset, size_t *size) {
  if (number >= kernel->found.count) return CUDA_INVALID;
  *offset = kernel->found.offsets[number];
  *size = kernel->found.sizes[number];
  return 0;
}

EXPORT int cuMemAlloc_v2(uint64_t *address, size_t size) {
  return model_call(DO_ALLOCATE, NUMBERS(size), NULL, 0, address, sizeof *address);
}
EXPORT int cuMemFree_v2(uint64_t address) { return await(DO_QUERY, EVERY_STREAM); }

// The memory must still be all zeros, since a file that the server maps too takes its place.
EXPORT int cuMemHostRegister_v2(void *start, size_t size) {
  char path[512];
  snprintf(path, sizeof path, "%s/shared.%d", getenv("MODEL_FOLDER"), getpid());
  const int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const bool is_mapped = !ftruncate(file, (off_t)size) &&
                         mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == start;
  close(file);
  return is_mapped ? model_call(DO_SHARE, NUMBERS((uintptr_t)start, size), path, strlen(path) + 1, NULL, 0)
                   : CUDA_INVALID;
}
EXPORT int cuMemHostGetDevicePointer_v2(uint64_t *address, void *start) {
  return !(*address = (uintptr_t)start);
}

static int copy(RequestKind kind, uint64_t stream, uint64_t address, uint8_t *bytes, size_t size) {
  int result = await(DO_QUERY, stream);
  for (size_t done = 0; done < size && !result; done += MOST_PAYLOAD) {
    const size_t part = MIN(size - done, MOST_PAYLOAD);
    result = model_call(kind, NUMBERS(address + done, part), bytes + done, kind == DO_WRITE ? part : 0,
                        bytes + done, kind == DO_READ ? part : 0);
  }
  return result;
}
EXPORT int cuMemcpyHtoD_v2(uint64_t to, void *from, size_t size) { return copy(DO_WRITE, 0, to, from, size); }
EXPORT int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { return copy(DO_READ, 0, from, to, size); }
EXPORT int cuMemcpyHtoDAsync_v2(uint64_t to, void *from, size_t size, uint64_t stream) {
  return copy(DO_WRITE, stream, to, from, size);
}

EXPORT int cuStreamCreate(uint64_t *stream) {
  static _Atomic uint64_t last = 100;
  *stream = ++last;
  return 0;
}
EXPORT int cuStreamQuery(uint64_t stream) { return tell(DO_QUERY, NUMBERS(stream)); }
EXPORT int cuStreamSynchronize(uint64_t stream) { return await(DO_QUERY, stream); }
EXPORT int cuCtxSetLimit(void) { return 0; }
EXPORT int cuEventCreate(void) { return 0; }
EXPORT int cuEventDestroy_v2(void) { return 0; }
EXPORT int cuCtxRecordEvent(void) { return 0; }
EXPORT int cuEventQuery(void) { return tell(DO_QUERY, NUMBERS(EVERY_STREAM)); }
EXPORT int cuCtxSynchronize(void) { return await(DO_QUERY, EVERY_STREAM); }

// With a `number` of 0, it gets a new one.
static int submit(const Launch *launch, uint64_t stream, uint64_t number) {
  return model_call(DO_LAUNCH,
                    NUMBERS(launch->pc, launch->blocks, launch->threads, launch->shared_size, stream, number),
                    launch->parameters, launch->size, NULL, 0);
}

// Grids and blocks have one dimension here.
EXPORT int cuLaunchKernel(const Kernel *kernel, unsigned blocks, unsigned y, unsigned z, unsigned threads,
                          unsigned down, unsigned deep, unsigned shared_size, uint64_t stream,
                          void **parameters, void **options) {
  Launch launch = {.pc = kernel->found.pc, .blocks = blocks, .threads = threads, .shared_size = shared_size};
  for (uint32_t at = 0; at < kernel->found.count; at++) {
    const void *value = parameters ? parameters[at] : (const char *)options[1] + kernel->found.offsets[at];
    memcpy(launch.parameters + kernel->found.offsets[at], value, kernel->found.sizes[at]);
    launch.size = kernel->found.offsets[at] + kernel->found.sizes[at];
  }
  if (!capture || stream != captured_stream) return submit(&launch, stream, 0);
  capture->launches[capture->count++] = launch;
  return 0;
}

EXPORT int cuStreamBeginCapture_v2(uint64_t stream) {
  captured_stream = stream;
  return !(capture = calloc(1, sizeof *capture));
}
EXPORT int cuStreamIsCapturing(uint64_t stream, int *state) {
  *state = capture && stream == captured_stream;
  return 0;
}
EXPORT int cuStreamEndCapture(uint64_t stream, Graph **graph) {
  *graph = capture;
  capture = NULL;
  return 0;
}
EXPORT int cuGraphInstantiateWithFlags(Graph **made, Graph *graph) { return !(*made = graph); }

// As with driver 580, each replay of a node has the same number.
EXPORT int cuGraphLaunch(const Graph *graph, uint64_t stream) {
  enum { FIRST_NODE_NUMBER = 1 << 20 };
  int result = 0;
  for (size_t at = 0; at < graph->count && !result; at++)
    result = submit(&graph->launches[at], stream, FIRST_NODE_NUMBER + at);
  return result;
}
