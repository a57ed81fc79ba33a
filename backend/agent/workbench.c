#include "backend/agent/workbench.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#define PTX_HEAD ".version 6.3\n.target sm_75\n.address_size 64\n"
#define CODE_WRITER OWN_KERNEL_PREFIX "writes_code"
#define BOUNDS_WRITER OWN_KERNEL_PREFIX "writes_bounds"
#define IDLER OWN_KERNEL_PREFIX "does_nothing"

_Static_assert(sizeof(Poke) == 48 && offsetof(Poke, expected) == 16, "the code writer reads another layout");
_Static_assert(sizeof(BoundsRow[MOST_BOUNDS]) == 768, "the bounds writer takes another size");

// One thread makes the pokes in their order, since several can be for one word.
static const char tools_ptx[] =
    PTX_HEAD ".visible .entry " CODE_WRITER
             "(.param .u64 list, .param .u32 count) {\n"
             ".reg .pred p, q; .reg .b32 left; .reg .b64 at, to, e0, e1, w0, w1, f0, f1, failed;\n"
             "ld.param.u64 at, [list]; ld.param.u32 left, [count];\n"
             "next: ld.volatile.global.u64 to, [at];\n"
             "ld.volatile.global.v2.u64 {e0, e1}, [at+16]; ld.volatile.global.v2.u64 {w0, w1}, [at+32];\n"
             "ld.volatile.global.v2.u64 {f0, f1}, [to];\n"
             "setp.eq.u64 p, f0, e0; setp.eq.and.u64 p, f1, e1, p;\n"
             "@p st.volatile.global.v2.u64 [to], {w0, w1};\n"
             "setp.eq.u64 q, f0, w0; setp.eq.and.u64 q, f1, w1, q; or.pred p, p, q;\n"
             "selp.u64 failed, 0, 1, p; st.volatile.global.u64 [at+8], failed;\n"
             "add.u64 at, at, 48; sub.u32 left, left, 1; setp.ne.u32 p, left, 0; @p bra next;\n"
             "membar.sys; ret; }\n"
             ".visible .entry " BOUNDS_WRITER
             "(.param .u64 table, .param .align 8 .b8 rows[768]) {\n"
             ".reg .b32 thread; .reg .b64 from, to, word;\n"
             "mov.u32 thread, %tid.x; mov.u64 from, rows; ld.param.u64 to, [table];\n"
             "mad.wide.u32 from, thread, 8, from; mad.wide.u32 to, thread, 8, to;\n"
             "ld.param.u64 word, [from]; st.global.u64 [to], word; ret; }\n";
static const char idler_ptx[] = PTX_HEAD ".visible .entry " IDLER "() { ret; }\n";

// X(name, symbol, parameters)
#define TOOL_CALLS(X)                                                                                  \
  X(current_context, cuCtxGetCurrent, (DriverHandle *))                                                \
  X(context_number, cuCtxGetId, (DriverHandle, uint64_t *))                                            \
  X(limit, cuCtxGetLimit, (size_t *, int))                                                             \
  X(set_limit, cuCtxSetLimit, (int, size_t))                                                           \
  X(await_context, cuCtxSynchronize, (void))                                                           \
  X(create_event, cuEventCreate, (DriverHandle *, unsigned))                                           \
  X(query_event, cuEventQuery, (DriverHandle))                                                         \
  X(destroy_event, cuEventDestroy_v2, (DriverHandle))                                                  \
  X(swap_capture_mode, cuThreadExchangeStreamCaptureMode, (int *))                                     \
  X(register_memory, cuMemHostRegister_v2, (void *, size_t, unsigned))                                 \
  X(address_for_gpu, cuMemHostGetDevicePointer_v2, (uint64_t *, void *, unsigned))                     \
  X(allocate, cuMemAlloc_v2, (uint64_t *, size_t))                                                     \
  X(copy, cuMemcpyHtoDAsync_v2, (uint64_t, const void *, size_t, DriverHandle))                        \
  X(create_stream, cuStreamCreate, (DriverHandle *, unsigned))                                         \
  X(await_stream, cuStreamSynchronize, (DriverHandle))                                                 \
  X(load_module, cuModuleLoadData, (DriverHandle *, const void *))                                     \
  X(find_function, cuModuleGetFunction, (DriverHandle *, DriverHandle, const char *))                  \
  X(function_of_kernel, cuKernelGetFunction, (DriverHandle *, DriverHandle))                           \
  X(load_function, cuFuncLoad, (DriverHandle))                                                         \
  X(launch, cuLaunchKernel,                                                                            \
    (DriverHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, DriverHandle, \
     const void *const *, void *const *))

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE_TOOL(name, symbol, parameters) DriverStatus(*name) parameters;
static struct { TOOL_CALLS(DECLARE_TOOL) } driver;

bool workbench_find_calls(void) {
  static atomic_bool has_all;
  if (has_all) return true;
#define FIND_TOOL(name, symbol, parameters) \
  if (!(driver.name = find_symbol(DRIVER, #symbol))) return false;
  TOOL_CALLS(FIND_TOOL)
  has_all = true;
  return true;
}

// While any thread captures a graph, the driver forbids most calls in the others, unless they are relaxed.
static int relax(void) {
  enum { RELAXED = 2 };
  int mode = RELAXED;
  driver.swap_capture_mode(&mode);
  return mode;
}

static void restore_mode(int *mode) { driver.swap_capture_mode(mode); }
#define AUTO_MODE __attribute__((cleanup(restore_mode)))

static DriverStatus set_up(Workbench *bench) {
  enum { MAPPED_FOR_GPU = 2, NOT_BLOCKING = 1, OUT_OF_MEMORY = 2 };
  CheckBoard *board =
      mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (board == MAP_FAILED) return (DriverStatus)OUT_OF_MEMORY;
  // A fork would otherwise give the program a copy of pages that the GPU goes on using.
  madvise(board, sizeof *board, MADV_DONTFORK);
  bench->board = board;

  AUTO_MODE int mode = relax();
  DriverHandle module = 0;
  DriverStatus status = driver.register_memory(board, offsetof(CheckBoard, question), MAPPED_FOR_GPU);
  if (!status) status = driver.address_for_gpu(&bench->shared, board, 0);
  if (!status) status = driver.allocate(&bench->room, CHECK_ROOM_SIZE);
  if (!status) status = driver.create_stream(&bench->stream, NOT_BLOCKING);
  if (!status) status = driver.load_module(&module, tools_ptx);
  if (!status) status = driver.find_function(&bench->code_writer, module, CODE_WRITER);
  if (!status) status = driver.find_function(&bench->bounds_writer, module, BOUNDS_WRITER);
  return status;
}

// A context that is reset keeps its handle and gets a new number. All that was in it has gone then.
bool workbench_enter(Workbench *bench) {
  DriverHandle context = 0;
  uint64_t number = 0;
  if (driver.current_context(&context) || !context || driver.context_number(context, &number)) return false;
  if (bench->context && bench->context != context) return false;
  if (bench->context && bench->context_number == number) return true;
  *bench = (Workbench){.context = context, .context_number = number};
  bench->failure = set_up(bench);
  return true;
}

void workbench_load(DriverHandle handle, HandleKind kind) {
  AUTO_MODE int mode = relax();
  if (kind == HANDLE_OF_KERNEL && driver.function_of_kernel(&handle, handle)) return;
  driver.load_function(handle);
}

enum { STACK_SIZE = 0 };

DriverStatus workbench_set_stack_limit(uint64_t limit) { return driver.set_limit(STACK_SIZE, limit); }

uint64_t workbench_stack_limit(void) {
  size_t limit = 0;
  driver.limit(&limit, STACK_SIZE);
  return limit;
}

bool workbench_drain(void) { return !driver.await_context(); }

// A driver older than 12.5 cannot tell.
bool workbench_await_idle(uint32_t patience_ms) {
  enum { UNTIMED = 2, MILLISECOND = 1000000 };
  DriverStatus (*const record)(DriverHandle context, DriverHandle event) =
      find_symbol(DRIVER, "cuCtxRecordEvent");
  DriverHandle context = 0, event = 0;
  if (!record || driver.current_context(&context) || !context || driver.create_event(&event, UNTIMED))
    return false;
  bool is_idle = false;
  if (!record(context, event))
    while (!(is_idle = !driver.query_event(event)) && patience_ms--)
      nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
  driver.destroy_event(event);
  return is_idle;
}

DriverStatus workbench_copy_code(const Workbench *bench, uint64_t offset, uint64_t size) {
  AUTO_MODE int mode = relax();
  const DriverStatus status =
      driver.copy(bench->room + offset, bench->board->code + offset, size, bench->stream);
  return status ? status : driver.await_stream(bench->stream);
}

static DriverStatus run_alone(const Workbench *bench, DriverHandle kernel, const void *const *parameters) {
  const DriverStatus status = driver.launch(kernel, 1, 1, 1, 1, 1, 1, 0, bench->stream, parameters, NULL);
  return status ? status : driver.await_stream(bench->stream);
}

// The instruction caches would go on running the old code, with no error. The driver empties them for the
// first launch from a new module. That is never unloaded, since gputui would stop the GPU for a look.
static DriverStatus empty_caches(const Workbench *bench) {
  DriverHandle module = 0, idler = 0;
  DriverStatus status = driver.load_module(&module, idler_ptx);
  if (!status) status = driver.find_function(&idler, module, IDLER);
  return status ? status : run_alone(bench, idler, NULL);
}

DriverStatus workbench_poke(const Workbench *bench, uint32_t count) {
  AUTO_MODE int mode = relax();
  const uint64_t list = bench->shared + offsetof(CheckBoard, pokes);
  const DriverStatus status = run_alone(bench, bench->code_writer, (const void *const[]){&list, &count});
  return status ? status : empty_caches(bench);
}

DriverStatus workbench_write_bounds(const Workbench *bench, DriverHandle stream, uint64_t table,
                                    const BoundsRow rows[MOST_BOUNDS], uint32_t count) {
  if (!count) return DRIVER_FINE;
  const unsigned threads = count * (unsigned)(sizeof *rows / sizeof(uint64_t));
  return driver.launch(bench->bounds_writer, 1, 1, 1, threads, 1, 1, 0, stream,
                       (const void *const[]){&table, rows}, NULL);
}
