// Asks the driver where every warp stands.
#include "backend/target/live/live_internal.h"

enum { MOST_REPORT_MB = 256 };

typedef enum { DETOURS_HIDDEN, DETOURS_SHOWN } DetourView;

static bool describe_device(const Driver *driver, LiveDevice *device, Error *error) {
  const char *action = "describe the GPU";
  if (!driver_check(driver, DRIVER_CALL(driver, sm_count, device->id, &device->sm_count), action, error) ||
      !driver_check(driver, DRIVER_CALL(driver, warp_count, device->id, &device->warps_per_sm), action,
                    error) ||
      !driver_check(driver, DRIVER_CALL(driver, report_sizes, device->id, &device->sizes), action, error))
    return false;
  if (device->sm_count > MAX_SMS || device->sizes.buffer >> 20 >= MOST_REPORT_MB)
    return FAIL(error, "The driver's description of the GPU makes no sense.");
  driver_trace_bytes(driver, "sizes", (Bytes){(const uint8_t *)&device->sizes, sizeof device->sizes});
  // Each of these costs only its own value if it fails.
  char architecture[32] = "";
  if (DRIVER_CALL(driver, device_name, device->id, device->name, sizeof device->name - 1) != DRIVER_OK)
    *device->name = '\0';
  if (DRIVER_CALL(driver, sm_name, device->id, architecture, sizeof architecture - 1) == DRIVER_OK &&
      starts_with(architecture, "sm_"))
    device->sm_version = (uint32_t)strtoul(architecture + 3, NULL, 10);
  DRIVER_CALL(driver, register_count, device->id, &device->register_count);
  DRIVER_CALL(driver, uniform_count, device->id, &device->uniform_count);
  device->report = xcalloc(device->sizes.buffer, 1);
  device->sms = xcalloc(device->sm_count, sizeof *device->sms);
  return true;
}

static bool read_report(const Driver *driver, LiveDevice *device, DriverReportKind kind, Error *error) {
  uint32_t used = 0;
  device->sms_are_current = false;
  if (!driver_check(
          driver, DRIVER_CALL(driver, report, device->id, kind, device->report, device->sizes.buffer, &used),
          "list the warps", error))
    return false;
  const Bytes report = {device->report, MIN(used, device->sizes.buffer)};
  driver_trace_bytes(driver, "report", report);
  device->sms_are_current = device_report_apply(&device->sizes, report, device->sms, device->sm_count);
  return device->sms_are_current || FAIL(error, "The driver's list of warps is malformed.");
}

static void read_true_size(const Driver *driver, const LiveDevice *device, Grid *grid) {
  uint64_t bank = 0;
  uint32_t bank_size = 0;
  Dim3 size = {0};
  if (DRIVER_CALL(driver, constant_bank, device->id, grid->id, 0, &bank, &bank_size) != DRIVER_OK) return;
  const uint64_t address = bank + grid_size_offset(device->sm_version);
  if (DRIVER_CALL(driver, read_global, address, (uint8_t *)&size, sizeof size) == DRIVER_OK)
    grid_correct_size(grid, size);
}

// The grid's position in the builder. One that the driver cannot describe gets none, and costs its warps.
static bool find_grid(Live *live, GpuStateBuilder *builder, uint32_t device, uint64_t id,
                      uint32_t *position) {
  for (*position = 0; *position < builder->grids.count; ++*position)
    if (builder->grids.items[*position].device == device && builder->grids.items[*position].id == id)
      return true;
  DriverGrid info = {0};
  Error error;
  const bool is_described =
      driver_check(&live->driver, DRIVER_CALL(&live->driver, grid_info, device, id, &info),
                   "describe a kernel launch", &error);
  Grid grid = {.device = device,
               .id = id,
               .entry = info.entry,
               .grid_dim = info.grid_dim,
               .block_dim = info.block_dim,
               .cluster_dim = info.cluster_dim,
               .is_launched_by_gpu = info.origin == DRIVER_LAUNCHED_BY_GPU};
  if (!is_described || !grid_is_sane(&grid)) {
    if (is_described) error_set(&error, "The driver's description of a kernel launch makes no sense.");
    error_set(&error, "%s Its warps are not shown.", error.message);
    live_add_notice(live, &error);
    return false;
  }
  if (grid_size_is_suspect(&grid)) read_true_size(&live->driver, live_device(live, device), &grid);
  live_fetch_module(live, info.module);
  VEC_PUSH(builder->grids, grid);
  return true;
}

static void add_sm(Live *live, const LiveDevice *device, uint32_t number, DetourView view,
                   GpuStateBuilder *builder) {
  const ReportedSm *sm = &device->sms[number];
  for (uint32_t slot = 0; slot < MAX_WARPS_PER_SM; slot++) {
    const ReportedWarp *reported = &sm->warps[slot];
    uint32_t grid;
    if (!(sm->valid >> slot & 1) || !find_grid(live, builder, device->id, reported->record.grid, &grid))
      continue;
    device_report_add_warp(device->sms, number, slot, grid, builder);
    if (view == DETOURS_HIDDEN)
      live_hide_detours(live, device->id, &builder->warps.items[builder->warps.count - 1]);
    if (reported->fault.code != FAULT_NONE) live_note_fault(live);
  }
  uint32_t code = 0;
  Fault fault = {0};
  if ((sm->faulted || live->faults.state == FOUND_LOST_FAULT) &&
      DRIVER_CALL(&live->driver, sm_fault, device->id, number, &code, &fault.pc, &fault.has_pc) ==
          DRIVER_OK &&
      code) {
    fault.code = code;
    if (view == DETOURS_HIDDEN) detours_hide_fault(&live->target.detours, &fault);
    live_note_fault(live);
    gpu_state_add_sm_fault(builder, (OrphanFault){device->id, number, fault});
  }
}

static bool refresh_device(const Driver *driver, LiveDevice *device, Error *error) {
  if (!device->sms && !describe_device(driver, device, error)) return false;
  const bool updated = device->sms_are_current && read_report(driver, device, REPORT_UPDATE, error);
  return updated || read_report(driver, device, REPORT_FULL, error);
}

bool live_read_pc(Live *live, Thread thread, uint64_t *pc) {
  LiveDevice *device = live_device(live, thread.grid->device);
  Error ignored;
  if (!refresh_device(&live->driver, device, &ignored)) return false;
  const ReportedSm *sm = &device->sms[thread.warp->sm];
  const ReportedWarp *warp = &sm->warps[thread.warp->slot];
  *pc = warp->pc[thread.lane];
  return sm->valid >> thread.warp->slot & 1 && has_lane(warp->record.valid, thread.lane);
}

static bool add_device(Live *live, LiveDevice *device, DetourView view, GpuStateBuilder *builder,
                       Error *error) {
  if (!refresh_device(&live->driver, device, error)) return false;
  VEC_PUSH(builder->devices, (Device){device->id, *device->name ? device->name : "unnamed GPU",
                                      device->sm_version, device->sm_count, device->warps_per_sm});
  device_report_make_room(device->sms, device->sm_count, builder);
  for (uint32_t sm = 0; sm < device->sm_count; sm++) add_sm(live, device, sm, view, builder);
  return true;
}

static const GpuState *read_state(Live *live, DetourView view, Error *error) {
  GpuStateBuilder builder = {0};
  bool ok = true;
  VEC_EACH (device, live->engine.devices)
    if (device->contexts.count) ok &= add_device(live, device, view, &builder, error);
  // Kernels call into the driver's own modules, for printf and assert.
  VEC_EACH (module, live->code.modules)
    if (module->is_system && builder.grids.count) live_fetch_module(live, module->id);
  const GpuState *state = gpu_state_build(&builder);
  if (!ok && state->device_count) live_add_notice(live, error);
  if (ok || state->device_count) return state;
  arena_release(state->arena);
  return NULL;
}

const GpuState *live_state(Target *target, Error *error) {
  Live *live = live_of(target);
  live->checks.held.count = 0;
  live_read_counts(live);
  return read_state(live, DETOURS_HIDDEN, error);
}

const GpuState *live_reported_state(Live *live, Error *error) {
  return read_state(live, DETOURS_SHOWN, error);
}
