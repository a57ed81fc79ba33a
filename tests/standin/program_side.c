// What the stand-in driver does inside the program.
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "backend/target/core/core_index.h"
#include "tests/standin/board.h"

enum { LAUNCH_FAILED = 719, INVALID_VALUE = 1, CANNOT_ATTACH = 0x28, NOT_SUPPORTED = 0x2e };

EXPORT volatile uint32_t cudbgApiClientPid, cudbgApiClientRevision, cudbgSessionId, cudbgDebuggerCapabilities,
    cudbgIpcFlag, cudbgAttachHandlerAvailable, cudbgResumeForAttachDetach, cudbgDebuggerInitialized,
    cudbgReportDriverApiErrorFlags;
EXPORT volatile uint64_t cudbgReportedDriverInternalErrorCode, cudbgReportedDriverApiErrorCode,
    cudbgReportedDriverApiErrorFuncNameAddr, cudbgReportedDriverApiErrorFuncNameSize,
    cudbgReportedDriverApiErrorNameAddr, cudbgReportedDriverApiErrorNameSize;

static void *idle(void *unused) {
  while (pause()) continue;
  return unused;
}

static void take_apart(void) {
  if (has_quirk("shuts-down")) cudbgAttachHandlerAvailable = 0;
  board()->is_exiting = true;
  for (int waited = 0; !test_has_made("gone") && waited < PATIENCE_MS; waited++) usleep(1000);
}

static Board *ticking_board;

static void tick(int signal) { ticking_board->ticks++; }

static void start_ticking(void) {
  ticking_board = board();
  signal(SIGALRM, tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
}

// As the real one does, it keeps the addresses of the GPU's memory from the host.
static void reserve_global_memory(void) {
  CoreFile file;
  CoreTable table;
  CoreIndex index;
  Progress progress = {.activity = NULL};
  Error error;
  if (!core_file_open(&file, getenv("STANDIN_CORE"), &progress, &error) ||
      !core_table_init(&table, &file, &progress, &error) || !core_index_init(&index, &file, &table, &error))
    abort();
  VEC_EACH (region, index.regions)
    syscall(SYS_mmap, region->address, region->bytes.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

EXPORT int cuInit(unsigned flags) {
  pthread_t thread;
  if (cudbgAttachHandlerAvailable) return 0;
  board()->program = getpid();
  board()->is_suspended = board()->has_finished = false;
  for (size_t at = 0; at < MOST_BREAKPOINTS; at++) board()->breakpoints[at] = 0;
  board()->launch_depth = board()->context_error = 0;
  if (has_quirk("reserves")) reserve_global_memory();
  if (has_quirk("ticking")) start_ticking();
  board()->is_starting = cudbgIpcFlag != 0;
  misbehave("cuInit");
  if (has_quirk("lingers") || has_quirk("hangs-at-exit")) atexit(take_apart);
  pthread_create(&thread, NULL, idle, NULL);
  pthread_setname_np(thread, "cuda-EvtHandlr");
  cudbgAttachHandlerAvailable = 1;
  return (int)flags;
}

// As the real one may, it uses the vector registers, which the thread that was interrupted must get back.
static void clobber_registers(void) {
  if (__builtin_cpu_supports("avx")) __asm__ volatile("vzeroall" ::: "memory");
}

// Like the real driver, it cannot be called once its exit handler has begun.
static void crash_if_taken_apart(void) {
  if (board()->is_exiting && !has_quirk("hangs-at-exit")) raise(SIGSEGV);
}

EXPORT void cudbgApiAttach(void) {
  static int calls;
  clobber_registers();
  if (misbehave("attach")) cudbgReportedDriverInternalErrorCode = NOT_SUPPORTED;
  crash_if_taken_apart();
  if (has_quirk("busy") && calls++ % 4 != 3) cudbgReportedDriverInternalErrorCode = CANNOT_ATTACH;
  cudbgResumeForAttachDetach = !cudbgReportedDriverInternalErrorCode;
  board()->is_attaching = cudbgResumeForAttachDetach != 0;
}

EXPORT void cudbgApiDetach(void) {
  clobber_registers();
  misbehave("detach");
  board()->detaches++;
  crash_if_taken_apart();
  cudbgResumeForAttachDetach = 1;
}

EXPORT __attribute__((noinline)) void cudbgReportDriverApiError(void) { __asm__ volatile(""); }

int standin_report_error(const char *function, const char *name, int code) {
  cudbgReportedDriverApiErrorCode = (uint64_t)code;
  cudbgReportedDriverApiErrorFuncNameAddr = (uintptr_t)function;
  cudbgReportedDriverApiErrorFuncNameSize = strlen(function) + 1;
  cudbgReportedDriverApiErrorNameAddr = (uintptr_t)name;
  cudbgReportedDriverApiErrorNameSize = strlen(name) + 1;
  if (cudbgIpcFlag) cudbgReportDriverApiError();
  return code;
}

EXPORT int cuFailToLaunch(void) {
  return standin_report_error("cuLaunchKernel", "CUDA_ERROR_INVALID_VALUE", INVALID_VALUE);
}

EXPORT int cuFailToFree(void) {
  return standin_report_error("cuMemFree", "CUDA_ERROR_INVALID_VALUE", INVALID_VALUE);
}

EXPORT __attribute__((noinline)) int cuModuleUnload(void) { return !board()->program; }

EXPORT int cuDevicePrimaryCtxReset(void) { return puts("reset") < 0 || fflush(stdout); }

// Unloads a module while the kernel stands at a breakpoint.
static void *unload(void *unused) {
  for (int waited = 0; !board()->is_suspended && waited < PATIENCE_MS; waited++) usleep(1000);
  cuModuleUnload();
  return unused;
}

// Returns whether four sums, all kept in one wide register, came out right.
__attribute__((target("avx"))) static bool compute(void) {
  enum { ROUNDS = 1 << 20 };
  typedef double Four __attribute__((vector_size(32)));
  Four sums = {0};
  for (int round = 0; round < ROUNDS; round++) {
    sums += (Four){1, 2, 3, 4};
    __asm__ volatile("" : "+x"(sums));
  }
  return sums[0] == ROUNDS && sums[3] == 4.0 * ROUNDS;
}

// Under a debugger the kernel lasts until that side lets it finish. Without one it lasts, if it is "gated",
// until the test makes the file "go"; and it fails if it has been left with a breakpoint.
static int await_kernel(void) {
  const int detaches = board()->detaches;
  pthread_t thread;
  if (has_quirk("unloads")) pthread_create(&thread, NULL, unload, NULL);
  const bool waits_at_fault = has_quirk("faults") && getenv("CUDA_DEVICE_WAITS_ON_EXCEPTION");
  if (waits_at_fault && !has_quirk("mute"))
    fprintf(stderr, "stand-in: CUDA_DEVICE_WAITS_ON_EXCEPTION is set (PID %d).\n", getpid());
  for (int waited = 0; waited < PATIENCE_MS; waited++) {
    const bool is_debugged = cudbgIpcFlag || cudbgDebuggerCapabilities;
    if (board()->context_error) return board()->context_error;
    // A detach makes it forget the fault.
    if (!board()->is_suspended && (!waits_at_fault || board()->detaches > detaches)) {
      if (is_debugged && board()->has_finished) return 0;
      if (!is_debugged && (!has_quirk("gated") || test_has_made("go")))
        return board_has_breakpoints() ? LAUNCH_FAILED : 0;
    }
    if (!has_quirk("computes") || !__builtin_cpu_supports("avx"))
      usleep(1000);
    else if (!compute())
      return LAUNCH_FAILED;
  }
  return LAUNCH_FAILED;
}

// A kernel that "dies" takes its context with it, and raises no stop. The program may be "heedless" and not
// wait.
static int lose_context(void) {
  board()->context_error = LAUNCH_FAILED;
  for (int waited = 0; has_quirk("gated") && !test_has_made("go") && waited < PATIENCE_MS; waited++)
    usleep(1000);
  return has_quirk("heedless")
             ? 0
             : standin_report_error("cuCtxSynchronize", "CUDA_ERROR_LAUNCH_FAILED", LAUNCH_FAILED);
}

EXPORT int cuCtxSynchronize(void) {
  board()->launch_depth = backtrace(board()->launch_stack, MOST_FRAMES);
  board()->is_waiting = true;
  const int result = has_quirk("dies") && !cudbgIpcFlag ? 0 : await_kernel();
  board()->is_waiting = false;
  return has_quirk("dies") ? lose_context() : result;
}
