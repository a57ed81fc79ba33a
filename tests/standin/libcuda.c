// A stand-in for libcuda.so.1, so that the live path runs with no GPU. A real program loads it under real
// ptrace, and gputui loads it too; in gputui it serves the state of a real dump. It executes nothing: a warp
// that is stepped only has its pc moved.
// This is the debugger's side; board.h says how it is set up.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/core/core.h"
#include "backend/target/live/driver/driver_abi.h"
#include "tests/standin/board.h"
#include "tests/standin/waves.h"

enum {
  SLOTS = 148,
  SMS = 132,
  CONTEXT = STANDIN_CONTEXT,
  REPORT_SIZE = 1 << 22,
  EXTRA_MODULES = 3000,
  BAD_ADDRESS = 8,
  NO_SUCH_WARP = 0x0d
};

static struct {
  Target *dump;
  const GpuState *state;
  Warp *warps;
  DriverWake *wake;
  VEC(DriverEvent) queues[2];
  bool has_launched, was_attached, is_detaching;
} gpu;

// Every call starts with ENTER, and gives its answer through ANSWER.
#define ENTER() \
  if (misbehave(__func__ + strlen("serve_"))) return DRIVER_INTERNAL
#define ANSWER(bytes, size) answer(__func__ + strlen("serve_"), bytes, size)

static DriverResult answer(const char *call, void *bytes, size_t size) {
  if (is_told_to("garble", call)) memset(bytes, 0xee, size);
  return DRIVER_OK;
}

static void announce(DriverQueue queue, DriverEvent event) {
  for (int copies = has_quirk("doubled") ? 2 : 1; copies; copies--) VEC_PUSH(gpu.queues[queue], event);
  if (gpu.wake) gpu.wake(NULL);
}

static _Atomic uint64_t *find_breakpoint(uint64_t pc) {
  for (size_t at = 0; at < MOST_BREAKPOINTS; at++)
    if (board()->breakpoints[at] == pc) return &board()->breakpoints[at];
  return NULL;
}

static bool has_breakpoint_in_waves(void) { return find_breakpoint(gpu.state->warps->pc[0]); }

// The warps come to where the dump has them once, or if it "loops" again and again. Returns whether they
// stop. One that is "entering" comes to the first breakpoint instead, wherever that is.
static bool run_warps(void) {
  const bool arrives = !gpu.has_launched || has_quirk("loops");
  bool stops = false;
  for (Warp *warp = gpu.warps; warp < gpu.warps + gpu.state->warp_count; warp++) {
    const bool has_own_trap = has_quirk("traps") && gpu.state->warps[warp - gpu.warps].trapped;
    for (uint32_t lane = 0; arrives && has_quirk("entering") && board()->breakpoints[0] && lane < WARP_SIZE;
         lane++)
      warp->pc[lane] = board()->breakpoints[0];
    warp->trapped = arrives && (has_own_trap || find_breakpoint(warp->pc[warp_leader(warp)]));
    stops |= warp->trapped || (arrives && warp->fault.code && !has_quirk("lost"));
  }
  return stops;
}

static void run_kernel(void) {
  const bool stops = has_quirk("waves") ? waves_resume(has_breakpoint_in_waves()) : run_warps();
  gpu.has_launched = true;
  board()->is_suspended = stops;
  if (stops && !has_quirk("mute")) announce(QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_SUSPENDED});
  if (!stops && !has_quirk("spin")) board()->has_finished = true;
}

static Thread thread_at(uint32_t sm, uint32_t slot, uint32_t lane) {
  // Reads come warp after warp, so the search starts where the last one ended.
  static size_t at;
  for (size_t tried = 0; board()->is_suspended && tried < gpu.state->warp_count; tried++, at++) {
    const Warp *warp = &gpu.warps[at % gpu.state->warp_count];
    if (warp->sm == sm && warp->slot == slot && warp->valid)
      return gpu_state_thread(gpu.state, warp, lane < WARP_SIZE ? lane : warp_leader(warp));
  }
  return (Thread){0};
}

#define FIND(lane)                                 \
  const Thread thread = thread_at(sm, warp, lane); \
  if (!thread.warp) return (DriverResult)NO_SUCH_WARP

// An attach tells the last launch of each function. If the program has "several", one has no name.
static void announce_past_launches(void) {
  const Grid *grid = gpu.state->grids;
  DriverEvent event = {.kind = EVENT_LAUNCHED,
                       .launch = {.grid = 9, .module = gpu.dump->images.count, .entry = grid->entry}};
  if (has_quirk("several"))
    announce(QUEUE_SYNCHRONOUS,
             (DriverEvent){.kind = EVENT_LAUNCHED, .launch = {.grid = 3, .module = event.launch.module}});
  announce(QUEUE_SYNCHRONOUS, event);
  // The driver's own.
  announce(QUEUE_SYNCHRONOUS, (DriverEvent){.kind = EVENT_LAUNCHED, .launch = {.grid = 10, .module = 1}});
}

static DriverResult serve_set_launch_events(uint32_t mode) {
  for (size_t at = gpu.queues[QUEUE_SYNCHRONOUS].count; at--;)
    if (gpu.queues[QUEUE_SYNCHRONOUS].items[at].kind == EVENT_LAUNCHED)
      VEC_REMOVE(gpu.queues[QUEUE_SYNCHRONOUS], at);
  return DRIVER_OK;
}

static DriverResult serve_pci_address(uint32_t device, uint32_t *bus, uint32_t *slot) {
  ENTER();
  *bus = STANDIN_BUS + device;
  *slot = 0;
  return DRIVER_OK;
}

static DriverResult serve_start(void) {
  ENTER();
  Error error;
  gpu.dump = core_open(getenv("STANDIN_CORE"), &(Progress){.activity = NULL}, &error);
  gpu.state = gpu.dump->reads->state(gpu.dump, &error);
  gpu.warps = arena_copy(gpu.state->arena, gpu.state->warps, gpu.state->warp_count, sizeof *gpu.warps);
  for (size_t at = 0; at < gpu.state->warp_count; at++) gpu.warps[at].trapped = false;
  if (has_quirk("waves")) waves_start(gpu.state, gpu.warps);
  // The real one talks on the debugger's standard output too.
  write_all(STDOUT_FILENO, "stand-in started\n", strlen("stand-in started\n"));
  const DriverEvent context = {.kind = EVENT_CONTEXT_CREATED, .context = {0, 0, CONTEXT}};
  if (!has_quirk("no-context") && !has_quirk("reversed")) announce(QUEUE_SYNCHRONOUS, context);
  if (has_quirk("two-devices"))
    announce(QUEUE_SYNCHRONOUS, (DriverEvent){.kind = EVENT_CONTEXT_CREATED, .context = {1, 0, CONTEXT + 1}});
  if (has_quirk("reversed"))
    announce(QUEUE_SYNCHRONOUS,
             (DriverEvent){.kind = EVENT_FUNCTIONS_LOADED, .functions = {0, 1, CONTEXT, 1}});
  // Modules count from 1, and the last is the program's.
  for (size_t at = 0; at < gpu.dump->images.count; at++)
    announce(QUEUE_SYNCHRONOUS,
             (DriverEvent){.kind = EVENT_IMAGE_LOADED,
                           .image = {0, CONTEXT, at + 1, gpu.dump->images.items[at]->bytes.size, at,
                                     at + 1 < gpu.dump->images.count}});
  // Copies of one of the driver's own, as the modules of some large library.
  for (size_t at = 0; has_quirk("thousands") && at < EXTRA_MODULES; at++)
    announce(QUEUE_SYNCHRONOUS,
             (DriverEvent){.kind = EVENT_IMAGE_LOADED, .image = {0, CONTEXT, SLOTS + at, 64, 0, 0}});
  if (has_quirk("reversed")) announce(QUEUE_SYNCHRONOUS, context);
  gpu.was_attached = atomic_exchange(&board()->is_attaching, false);
  board()->attaches += gpu.was_attached;
  board()->has_finished |= gpu.was_attached && (has_quirk("lost") || board()->context_error);
  if (gpu.was_attached) announce_past_launches();
  // The events stand for what the program does after its cuInit.
  for (int waited = 0; !gpu.was_attached && !atomic_exchange(&board()->is_starting, false) && waited < 2000;
       waited++)
    usleep(1000);
  if (gpu.was_attached) announce(QUEUE_SYNCHRONOUS, (DriverEvent){.kind = EVENT_ATTACH_COMPLETE});
  return DRIVER_OK;
}

static DriverResult serve_finish(void) {
  arena_release(gpu.state->arena);
  target_destroy(gpu.dump);
  VEC_FREE(gpu.queues[0]);
  VEC_FREE(gpu.queues[1]);
  memset(&gpu, 0, sizeof gpu);
  ENTER();
  return DRIVER_OK;
}

static DriverResult serve_set_wake(DriverWake *wake) {
  ENTER();
  (gpu.wake = wake)(NULL);
  return DRIVER_OK;
}

static DriverResult serve_next_event(DriverQueue queue, DriverEvent *event) {
  ENTER();
  if (!gpu.queues[queue].count) return DRIVER_NO_EVENT;
  // Nothing happens before the program has launched its kernel; gputui is woken to ask again.
  if (!gpu.was_attached && !board()->launch_depth) {
    usleep(200);
    if (gpu.wake) gpu.wake(NULL);
    return DRIVER_NO_EVENT;
  }
  *event = gpu.queues[queue].items[0];
  VEC_REMOVE(gpu.queues[queue], 0);
  return ANSWER(event->room, sizeof event->room);
}

static DriverResult serve_acknowledge(void) {
  ENTER();
  if (!gpu.was_attached) run_kernel();
  return DRIVER_OK;
}

static DriverResult serve_suspend(uint32_t device) {
  ENTER();
  if (has_quirk("unstoppable") && board()->is_waiting) usleep(5500000);
  board()->stale_suspends += board()->context_error != 0;
  return atomic_exchange(&board()->is_suspended, true) ? DRIVER_ALREADY_SUSPENDED : DRIVER_OK;
}

// Once, it takes nearly as long as a real driver that has lost a warp.
static void be_sluggish(void) {
  static bool has_been;
  if (has_quirk("sluggish") && !has_been) usleep(4600000);
  has_been = true;
}

static DriverResult serve_resume(uint32_t device) {
  ENTER();
  if (gpu.is_detaching) {
    board()->is_suspended = false;
    announce(QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_DETACH_COMPLETE});
  } else if (!gpu.has_launched && !gpu.was_attached) {
    board()->is_suspended = false;
  } else if (device == 0) {
    if (gpu.warps->trapped) be_sluggish();
    if (has_quirk("late-stop") && gpu.warps->trapped)
      announce(QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_SUSPENDED});
    run_kernel();
  }
  return DRIVER_OK;
}

static DriverResult serve_sm_fault(uint32_t device, uint32_t sm, uint32_t *code, uint64_t *pc, bool *has_pc) {
  ENTER();
  *code = 0;
  for (const Warp *warp = gpu.warps; warp < gpu.warps + gpu.state->warp_count; warp++) {
    if (warp->sm != sm || !warp->fault.code || board()->context_error) continue;
    *code = warp->fault.code;
    *pc = warp->fault.pc;
    *has_pc = warp->fault.has_pc;
  }
  return DRIVER_OK;
}

static DriverResult serve_prepare_detach(uint32_t must_run) {
  ENTER();
  gpu.is_detaching = true;
  if (!board()->is_suspended) announce(QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_DETACH_COMPLETE});
  return DRIVER_OK;
}

static DriverResult serve_launch_stack(uint32_t device, uint64_t grid, uint64_t *addresses, uint32_t room,
                                       uint32_t *count) {
  ENTER();
  for (*count = 0; *count < (uint32_t)board()->launch_depth; ++*count)
    addresses[*count] = (uintptr_t)board()->launch_stack[*count];
  return ANSWER(addresses, *count * sizeof *addresses);
}

// The dump that it serves, as it is; or, if "endless", again and again until a write fails.
static DriverResult serve_write_dump(const char *path, uint32_t flags) {
  ENTER();
  const char *core = getenv("STANDIN_CORE");
  if (!core || has_quirk("dumpless")) return DRIVER_INTERNAL;
  AUTO_CLOSE const int from = open(core, O_RDONLY | O_CLOEXEC), to = open(path, O_WRONLY | O_CLOEXEC);
  char chunk[16384];
  for (int turn = 0; turn < PATIENCE_MS; turn++) {
    const ssize_t size = read(from, chunk, sizeof chunk);
    if (size <= 0 && !has_quirk("endless")) return DRIVER_OK;
    if (!write_all(to, chunk, size > 0 ? (size_t)size : sizeof chunk)) break;
    usleep(size > 0 ? 0 : 1000);
  }
  return DRIVER_INTERNAL;
}

static DriverResult serve_read_image(uint32_t device, uint64_t handle, uint32_t kind, uint8_t *bytes,
                                     uint64_t size) {
  ENTER();
  board()->image_reads++;
  memcpy(bytes, gpu.dump->images.items[handle]->bytes.data, size);
  return ANSWER(bytes + size / 2, size / 4);
}

static DriverResult serve_set_breakpoint(uint32_t device, uint64_t pc) {
  ENTER();
  if (!find_breakpoint(pc) && find_breakpoint(0)) *find_breakpoint(0) = pc;
  return DRIVER_OK;
}

static DriverResult serve_clear_breakpoint(uint32_t device, uint64_t pc) {
  ENTER();
  if (find_breakpoint(pc)) *find_breakpoint(pc) = 0;
  return DRIVER_OK;
}

#define SERVE_COUNT(name, value)                                       \
  static DriverResult serve_##name(uint32_t device, uint32_t *count) { \
    ENTER();                                                           \
    *count = (value);                                                  \
    return ANSWER(count, sizeof *count);                               \
  }
#define SERVE_TEXT(name, value)                                                  \
  static DriverResult serve_##name(uint32_t device, char *text, uint32_t size) { \
    ENTER();                                                                     \
    snprintf(text, size, value);                                                 \
    return ANSWER(text, size);                                                   \
  }
#define SERVE_MEMORY(name, space, lane, ...)                                              \
  static DriverResult serve_##name(__VA_ARGS__, INTO_BYTES) {                             \
    ENTER();                                                                              \
    FIND(lane);                                                                           \
    return target_read(gpu.dump, thread, (Address){space, address}, bytes, size) == KNOWN \
               ? ANSWER(bytes, size)                                                      \
               : (DriverResult)BAD_ADDRESS;                                               \
  }
#define SERVE_REGISTERS(name, bank, lane, ...)                                      \
  static DriverResult serve_##name(__VA_ARGS__, uint32_t count, uint32_t *values) { \
    ENTER();                                                                        \
    FIND(lane);                                                                     \
    RegisterValues all = {0};                                                       \
    gpu.dump->reads->registers(gpu.dump, thread, bank, &all);                       \
    memcpy(values, all.values, count * sizeof *values);                             \
    return ANSWER(values, count * sizeof *values);                                  \
  }

// clang-format off
SERVE_COUNT(sm_count, SMS)
SERVE_COUNT(warp_count, MAX_WARPS_PER_SM)
SERVE_COUNT(register_count, MAX_REGISTERS)
SERVE_COUNT(uniform_count, 63)
SERVE_TEXT(sm_name, "sm_90")
SERVE_TEXT(device_name, "Stand-in")
SERVE_MEMORY(read_parameters, SPACE_PARAMETER, WARP_SIZE, AT_WARP)
SERVE_MEMORY(read_shared, SPACE_SHARED, WARP_SIZE, AT_WARP)
SERVE_MEMORY(read_local, SPACE_LOCAL, lane, AT_LANE)
SERVE_MEMORY(read_generic, SPACE_GENERIC, lane, AT_LANE)
SERVE_REGISTERS(read_registers, BANK_GENERAL, lane, AT_LANE, uint32_t first)
SERVE_REGISTERS(read_predicates, BANK_PREDICATE, lane, AT_LANE)
SERVE_REGISTERS(read_uniform, BANK_UNIFORM, WARP_SIZE, AT_WARP, uint32_t first)
SERVE_REGISTERS(read_uniform_predicates, BANK_UNIFORM_PREDICATE, WARP_SIZE, AT_WARP)

// It misbehaves with read_registers too.
static DriverResult serve_read_register(AT_LANE, uint32_t number, uint32_t *value) {
  // clang-format on
  ENTER();
  uint32_t all[MAX_REGISTERS] = {0};
  const DriverResult result = serve_read_registers(device, sm, warp, lane, 0, number + 1, all);
  *value = all[number];
  return result ? result : ANSWER(value, sizeof *value);
}

static DriverResult serve_read_global(INTO_BYTES) {
  ENTER();
  return target_read(gpu.dump, gpu_state_thread(gpu.state, gpu.warps, 0), (Address){SPACE_GLOBAL, address},
                     bytes, size) == KNOWN
             ? ANSWER(bytes, size)
             : (DriverResult)BAD_ADDRESS;
}

static DriverResult serve_warp_resources(AT_WARP, DriverResources *resources) {
  ENTER();
  FIND(WARP_SIZE);
  RegisterValues all = {0};
  uint32_t shared_size = 0;
  gpu.dump->reads->registers(gpu.dump, thread, BANK_GENERAL, &all);
  gpu.dump->reads->shared_size(gpu.dump, thread, &shared_size);
  *resources = (DriverResources){shared_size, all.count};
  return ANSWER(resources, sizeof *resources);
}

static DriverResult serve_return_addresses(AT_LANE, uint64_t *addresses, uint32_t room, uint32_t *depth,
                                           uint32_t *system_depth) {
  ENTER();
  FIND(lane);
  AUTO_FREE Addresses found = {0};
  gpu.dump->reads->return_addresses(gpu.dump, thread, &found);
  memset(addresses, 0, room * sizeof *addresses);
  *depth = *system_depth = 0;
  VEC_EACH (address, found) addresses[(*depth)++] = *address;
  return ANSWER(depth, sizeof *depth);
}

static DriverResult serve_constant_bank(uint32_t device, uint64_t grid, uint32_t bank, uint64_t *address,
                                        uint32_t *size) {
  ENTER();
  gpu.dump->reads->constant_bank(gpu.dump, gpu_state_thread(gpu.state, gpu.warps, 0), bank, address, size);
  return ANSWER(address, sizeof *address);
}

static DriverResult serve_grid_info(uint32_t device, uint64_t id, DriverGrid *grid) {
  ENTER();
  *grid = (DriverGrid){.module = gpu.dump->images.count,
                       .entry = gpu.state->grids->entry,
                       .grid_dim = gpu.state->grids->grid_dim,
                       .block_dim = gpu.state->grids->block_dim,
                       .cluster_dim = gpu.state->grids->cluster_dim};
  if (has_quirk("waves")) grid->grid_dim = waves_grid();
  if (has_quirk("cooperative")) grid->grid_dim = (Dim3){1, 1, 1};
  return ANSWER(grid, sizeof *grid);
}

static DriverResult serve_report_sizes(uint32_t device, DriverReportSizes *sizes) {
  ENTER();
  *sizes = (DriverReportSizes){REPORT_SIZE,
                               {sizeof(DriverDeviceRecord), {0}},
                               {sizeof(DriverSmRecord), {0}},
                               {sizeof(DriverWarpRecord), {[WARP_FAULT] = 4, [WARP_FAULT_PC] = 8}},
                               {8, {0}}};
  return ANSWER(&sizes->sm, sizeof sizes->sm);
}

static void put(uint8_t **at, const void *bytes, size_t size) { *at = mempcpy(*at, bytes, size); }

static void put_warp(uint8_t **at, const Warp *warp) {
  const uint32_t flags =
      (warp->fault.code ? 1U << WARP_FAULT : 0) | (warp->fault.has_pc ? 1U << WARP_FAULT_PC : 0);
  put(at,
      &(DriverWarpRecord){gpu.state->grids->id, warp->block,
                          dim3_unflatten(warp->first_thread, gpu.state->grids->block_dim), warp->valid,
                          warp->active, flags},
      sizeof(DriverWarpRecord));
  put(at, &warp->fault.code, warp->fault.code ? 4 : 0);
  put(at, &warp->fault.pc, warp->fault.has_pc ? 8 : 0);
  EACH_LANE (lane, warp->valid) put(at, &warp->pc[lane], 8);
}

// A second device has the same warps as the first.
static DriverResult serve_report(uint32_t device, DriverReportKind kind, uint8_t *bytes, uint32_t size,
                                 uint32_t *used) {
  ENTER();
  uint8_t *at = bytes;
  put(&at, &(DriverDeviceRecord){REPORT_FULL, 0}, sizeof(DriverDeviceRecord));
  for (uint32_t sm = 0; sm < SMS; sm++) {
    DriverSmRecord record = {0};
    for (const Warp *warp = gpu.warps; !board()->has_finished && warp < gpu.warps + gpu.state->warp_count;
         warp++) {
      record.valid |= (uint64_t)(warp->sm == sm && warp->valid) << warp->slot;
      record.trapped |= (uint64_t)(warp->sm == sm && warp->trapped) << warp->slot;
    }
    put(&at, &record, sizeof record);
    for (uint32_t slot = 0; slot < MAX_WARPS_PER_SM; slot++) {
      const Warp *warp = record.valid >> slot & 1 ? thread_at(sm, slot, 0).warp : NULL;
      if (warp) put_warp(&at, warp);
    }
  }
  *used = (uint32_t)(at - bytes);
  return ANSWER(bytes + *used / 2, *used / 2);
}

static DriverResult move_to(Thread thread, uint64_t pc) {
  Warp *warp = &gpu.warps[thread.warp - gpu.warps];
  if (has_quirk("waves")) waves_step(warp, has_breakpoint_in_waves());
  EACH_LANE (lane, warp->active) warp->pc[lane] = pc;
  return DRIVER_OK;
}

static DriverResult serve_run_warps_to(uint32_t device, uint32_t sm, uint64_t warps, uint64_t pc) {
  ENTER();
  // Only a hang waits at a barrier here.
  if (has_quirk("spin")) return DRIVER_CANNOT_RESUME_WARP;
  for (; warps; warps &= warps - 1) {
    const uint32_t warp = (uint32_t)__builtin_ctzl(warps);
    FIND(WARP_SIZE);
    move_to(thread, pc);
  }
  return DRIVER_OK;
}

static DriverResult serve_step_warp(AT_WARP, uint32_t lane_hint, uint32_t steps, uint32_t flags,
                                    uint64_t *moved) {
  ENTER();
  FIND(lane_hint);
  be_sluggish();
  *moved = 1ULL << warp;
  return move_to(thread, thread.warp->pc[thread.lane] + INSTRUCTION_SIZE);
}

static DriverResult refuse(void) { return DRIVER_NOT_SUPPORTED; }

static uint32_t revision(void) {
  const char *claimed = getenv("STANDIN_REVISION");
  return claimed ? (uint32_t)strtoul(claimed, NULL, 10) : DRIVER_REVISION;
}

EXPORT DriverResult cudbgGetAPIVersion(uint32_t *major, uint32_t *minor, uint32_t *own_revision) {
  *major = revision() < DRIVER_REVISION ? 12 : 13;
  *minor = 0;
  *own_revision = revision();
  return DRIVER_OK;
}

EXPORT DriverResult cudbgGetAPI(uint32_t major, uint32_t minor, uint32_t wanted, const void **result) {
  static void *table[SLOTS];
  const DriverCalls calls = {
#define S(name) .name = serve_##name
      S(start),
      S(set_launch_events),
      S(pci_address),
      S(finish),
      S(suspend),
      S(resume),
      S(read_parameters),
      S(read_shared),
      S(read_local),
      S(sm_name),
      S(sm_count),
      S(warp_count),
      S(register_count),
      S(set_breakpoint),
      S(clear_breakpoint),
      S(set_wake),
      S(acknowledge),
      S(next_event),
      S(read_image),
      S(run_warps_to),
      S(read_register),
      S(read_registers),
      S(read_generic),
      S(read_global),
      S(read_predicates),
      S(device_name),
      S(uniform_count),
      S(read_uniform),
      S(read_uniform_predicates),
      S(grid_info),
      S(report_sizes),
      S(report),
      S(constant_bank),
      S(step_warp),
      S(return_addresses),
      S(warp_resources),
      S(prepare_detach),
      S(sm_fault),
      S(launch_stack),
      S(write_dump)};
  // Past the end of an older table is whatever comes next in memory.
#define FILL(name, slot, first, parameters) \
  table[slot] = (int)revision() < (first) ? (void *)abort : calls.name ? (void *)calls.name : (void *)refuse;
  DRIVER_CALLS(FILL)
  *result = table;
  return wanted <= revision() ? DRIVER_OK : DRIVER_NOT_SUPPORTED;
}
