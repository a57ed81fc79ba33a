// The model's libcuda, as the debugger calls it.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/model/protocol.h"

enum { SLOTS = 148 };

static DriverWake *_Atomic wake;
static atomic_bool is_started;
static pthread_t listener;

#define ASK(name, numbers, answer, room) \
  ((DriverResult)model_call(ASK_##name, numbers, NULL, 0, answer, room))
#define GIVE(name, numbers, given, size) ((DriverResult)model_call(ASK_##name, numbers, given, size, NULL, 0))

static void *listen(void *unused) {
  for (; is_started; usleep(500))
    if (ASK(FOR_NEWS, NUMBERS(0), NULL, 0) == DRIVER_OK && wake) wake(NULL);
  return unused;
}

static DriverResult serve_start(void) {
  is_started = true;
  return pthread_create(&listener, NULL, listen, NULL) ? DRIVER_INTERNAL : DRIVER_OK;
}

static DriverResult serve_finish(void) {
  if (atomic_exchange(&is_started, false)) pthread_join(listener, NULL);
  return ASK(finish, NUMBERS(0), NULL, 0);
}

static DriverResult serve_set_wake(DriverWake *given) {
  wake = given;
  return given ? DRIVER_OK : DRIVER_INTERNAL;
}

static DriverResult read_in_parts(RequestKind kind, const uint64_t where[3], uint64_t address, uint8_t *bytes,
                                  uint64_t size) {
  int result = 0;
  for (uint64_t done = 0; done < size && !result; done += MOST_PAYLOAD) {
    const uint64_t part = MIN(size - done, MOST_PAYLOAD);
    result = model_call(kind, NUMBERS(where[0], where[1], where[2], address + done, part), NULL, 0,
                        bytes + done, part);
  }
  return (DriverResult)result;
}

static DriverResult serve_report(uint32_t device, DriverReportKind kind, uint8_t *bytes, uint32_t size,
                                 uint32_t *used) {
  static struct {
    uint32_t size;
    uint8_t bytes[MOST_PAYLOAD];
  } report;
  const DriverResult result = ASK(report, NUMBERS(0), &report, sizeof report);
  memcpy(bytes, report.bytes, *used = report.size);
  return result;
}

static DriverResult serve_return_addresses(AT_LANE, uint64_t *addresses, uint32_t room, uint32_t *depth,
                                           uint32_t *system_depth) {
  memset(addresses, 0, room * sizeof *addresses);
  const DriverResult result =
      ASK(return_addresses, NUMBERS(sm, warp, lane), addresses, room * sizeof *addresses);
  for (*depth = *system_depth = 0; *depth < room && addresses[*depth];) ++*depth;
  return result;
}

static DriverResult serve_constant_bank(uint32_t device, uint64_t grid, uint32_t bank, uint64_t *address,
                                        uint32_t *size) {
  uint64_t answer[2] = {0};
  const DriverResult result = ASK(constant_bank, NUMBERS(grid, bank), answer, sizeof answer);
  *address = answer[0];
  *size = (uint32_t)answer[1];
  return result;
}

static DriverResult serve_report_sizes(uint32_t device, DriverReportSizes *sizes) {
  *sizes = (DriverReportSizes){MOST_PAYLOAD,
                               {sizeof(DriverDeviceRecord), {0}},
                               {sizeof(DriverSmRecord), {0}},
                               {sizeof(DriverWarpRecord), {0}},
                               {8, {0}}};
  return DRIVER_OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SERVE(name, parameters, ...) \
  static DriverResult serve_##name parameters { return __VA_ARGS__; }
#define SERVE_COUNT(name, value) \
  SERVE(name, (uint32_t device, uint32_t * count), (*count = (value), DRIVER_OK))
#define SERVE_TEXT(name, value) \
  SERVE(name, (uint32_t device, char *text, uint32_t size), (snprintf(text, size, value), DRIVER_OK))
#define SERVE_READ(name, parameters, ...) \
  SERVE(name, parameters, read_in_parts(ASK_##name, NUMBERS(__VA_ARGS__), address, bytes, size))
#define SERVE_BANK(name, parameters, lane, first) \
  SERVE(name, parameters, ASK(name, NUMBERS(sm, warp, lane, first, count), values, count * sizeof *values))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SERVE_COUNT(sm_count, MODEL_SMS)
SERVE_COUNT(warp_count, MODEL_WARPS)
SERVE_COUNT(register_count, MAX_REGISTERS)
SERVE_COUNT(uniform_count, 63)
SERVE_TEXT(sm_name, "sm_90")
SERVE_TEXT(device_name, "Model")
SERVE_READ(read_parameters, (AT_WARP, INTO_BYTES), sm, warp)
SERVE_READ(read_shared, (AT_WARP, INTO_BYTES), sm, warp)
SERVE_READ(read_local, (AT_LANE, INTO_BYTES), sm, warp, lane)
SERVE_READ(read_generic, (AT_LANE, INTO_BYTES), sm, warp, lane)
SERVE_READ(read_global, (INTO_BYTES), 0)
SERVE_BANK(read_registers, (AT_LANE, uint32_t first, uint32_t count, uint32_t *values), lane, first)
SERVE_BANK(read_predicates, (AT_LANE, uint32_t count, uint32_t *values), lane, 0)
SERVE_BANK(read_uniform, (AT_WARP, uint32_t first, uint32_t count, uint32_t *values), 0, first)
SERVE_BANK(read_uniform_predicates, (AT_WARP, uint32_t count, uint32_t *values), 0, 0)
SERVE(read_register, (AT_LANE, uint32_t number, uint32_t *value), serve_read_registers(device, sm, warp, lane, number, 1, value))
SERVE(write_predicates, (AT_LANE, uint32_t count, const uint32_t *values), GIVE(write_predicates, NUMBERS(sm, warp, lane), values, count * sizeof *values))
SERVE(read_image, (uint32_t device, uint64_t handle, uint32_t kind, uint8_t *bytes, uint64_t size), read_in_parts(ASK_read_image, NUMBERS(handle), 0, bytes, size))
SERVE(loaded_functions, (uint32_t device, uint64_t module, DriverFunction *functions, uint32_t first, uint32_t count), ASK(loaded_functions, NUMBERS(module), functions, count * sizeof *functions))
SERVE(next_event, (DriverQueue queue, DriverEvent *event), ASK(next_event, NUMBERS(queue), event, sizeof *event))
SERVE(acknowledge, (void), ASK(acknowledge, NUMBERS(0), NULL, 0))
SERVE(suspend, (uint32_t device), ASK(suspend, NUMBERS(0), NULL, 0))
SERVE(resume, (uint32_t device), ASK(resume, NUMBERS(0), NULL, 0))
SERVE(prepare_detach, (uint32_t must_run), ASK(prepare_detach, NUMBERS(0), NULL, 0))
SERVE(set_breakpoint, (uint32_t device, uint64_t pc), ASK(set_breakpoint, NUMBERS(pc), NULL, 0))
SERVE(clear_breakpoint, (uint32_t device, uint64_t pc), ASK(clear_breakpoint, NUMBERS(pc), NULL, 0))
SERVE(grid_info, (uint32_t device, uint64_t id, DriverGrid *grid), ASK(grid_info, NUMBERS(id), grid, sizeof *grid))
SERVE(warp_resources, (AT_WARP, DriverResources *resources), ASK(warp_resources, NUMBERS(sm, warp), resources, sizeof *resources))
SERVE(step_warp, (AT_WARP, uint32_t lane, uint32_t steps, uint32_t flags, uint64_t *moved), (*moved = 1ULL << warp, ASK(step_warp, NUMBERS(sm, warp), NULL, 0)))
SERVE(run_warps_to, (uint32_t device, uint32_t sm, uint64_t warps, uint64_t pc), ASK(run_warps_to, NUMBERS(sm, warps, pc), NULL, 0))
SERVE(set_launch_events, (uint32_t mode), DRIVER_OK)
SERVE(pci_address, (uint32_t device, uint32_t *bus, uint32_t *slot), (*bus = 0x3c, *slot = 0, DRIVER_OK))
SERVE(sm_fault, (uint32_t device, uint32_t sm, uint32_t *code, uint64_t *pc, bool *has_pc), (*code = 0, DRIVER_OK))
// clang-format on

static DriverResult refuse(void) { return DRIVER_NOT_SUPPORTED; }

EXPORT DriverResult cudbgGetAPIVersion(uint32_t *major, uint32_t *minor, uint32_t *revision) {
  *major = DRIVER_MAJOR;
  *minor = DRIVER_MINOR;
  *revision = DRIVER_REVISION;
  return DRIVER_OK;
}

EXPORT DriverResult cudbgGetAPI(uint32_t major, uint32_t minor, uint32_t wanted, const void **result) {
  static void *table[SLOTS];
#define S(name) .name = serve_##name
  // clang-format off
  const DriverCalls calls = {
      S(start), S(finish), S(set_wake), S(report), S(return_addresses), S(constant_bank), S(report_sizes), S(sm_count),
      S(warp_count), S(register_count), S(uniform_count), S(sm_name), S(device_name), S(read_parameters),
      S(read_shared), S(read_local), S(read_generic), S(read_global), S(read_registers), S(read_predicates),
      S(read_uniform), S(read_uniform_predicates), S(read_register), S(write_predicates), S(read_image),
      S(loaded_functions), S(next_event), S(acknowledge), S(suspend), S(resume), S(prepare_detach), S(set_breakpoint),
      S(clear_breakpoint), S(grid_info), S(warp_resources), S(step_warp), S(run_warps_to), S(set_launch_events),
      S(pci_address), S(sm_fault)};
  // clang-format on
#define FILL(name, slot, first, parameters) table[slot] = calls.name ? (void *)calls.name : (void *)refuse;
  DRIVER_CALLS(FILL)
  *result = table;
  return DRIVER_OK;
}
