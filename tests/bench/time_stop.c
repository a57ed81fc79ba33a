// Times what gputui does with the driver's report at a stop: decoding it, building the state, and the survey.
// The report is made from a dump with one GPU.
#include <stdio.h>
#include <time.h>

#include "backend/control/debugger.h"
#include "backend/target/live/driver/device_report.h"

enum { ROUNDS = 51 };

static const DriverReportSizes sizes = {.device = {sizeof(DriverDeviceRecord), {0}},
                                        .sm = {sizeof(DriverSmRecord), {0}},
                                        .warp = {sizeof(DriverWarpRecord), {0}},
                                        .lane = {sizeof(uint64_t), {0}}};

static void put(Text *report, const void *bytes, size_t size) { text_append(report, bytes, size); }

static void put_sm(Text *report, const GpuState *gpu, uint32_t sm) {
  const Warp *slots[MAX_WARPS_PER_SM] = {0};
  DriverSmRecord record = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (warp->sm != sm) continue;
    slots[warp->slot] = warp;
    record.valid |= 1ULL << warp->slot;
    record.trapped |= (uint64_t)warp->trapped << warp->slot;
  }
  put(report, &record, sizeof record);
  for (size_t slot = 0; slot < MAX_WARPS_PER_SM; slot++) {
    const Warp *warp = slots[slot];
    if (!warp) continue;
    const Dim3 first = dim3_unflatten(warp->first_thread, gpu->grids->block_dim);
    put(report, &(DriverWarpRecord){gpu->grids->id, warp->block, first, warp->valid, warp->active, 0},
        sizeof(DriverWarpRecord));
    EACH_LANE (lane, warp->valid) put(report, &warp->pc[lane], sizeof *warp->pc);
  }
}

static uint64_t stop(Debugger *debugger, Bytes report, ReportedSm *sms) {
  const GpuState *dump = debugger->inferior->gpu;
  GpuStateBuilder builder = {0};
  if (!device_report_apply(&sizes, report, sms, dump->devices->sm_count)) return 0;
  VEC_PUSH(builder.devices, *dump->devices);
  VEC_PUSH(builder.grids, *dump->grids);
  device_report_make_room(sms, dump->devices->sm_count, &builder);
  for (uint32_t sm = 0; sm < dump->devices->sm_count; sm++)
    for (uint32_t slot = 0; slot < MAX_WARPS_PER_SM; slot++)
      if (sms[sm].valid >> slot & 1) device_report_add_warp(sms, sm, slot, 0, &builder);
  const GpuState *gpu = gpu_state_build(&builder);
  const Inspector inspector = inferior_inspector(debugger->inferior);
  const Survey *survey = survey_create(gpu, &inspector, NULL, NULL);
  const uint64_t threads = survey->thread_count;
  arena_release(survey->arena);
  arena_release(gpu->arena);
  return threads;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare_times(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

int main(int count, char **arguments) {
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  if (count != 2 || !debugger_open_core(&debugger, arguments[1], &error) ||
      !debugger.inferior->gpu->grid_count)
    return 2;
  const uint32_t sm_count = debugger.inferior->gpu->devices->sm_count;
  AUTO_FREE Text report = {0};
  AUTO_FREE ReportedSm *sms = xcalloc(sm_count, sizeof *sms);
  put(&report, &(DriverDeviceRecord){REPORT_FULL, 0}, sizeof(DriverDeviceRecord));
  for (uint32_t sm = 0; sm < sm_count; sm++) put_sm(&report, debugger.inferior->gpu, sm);
  double times[ROUNDS];
  uint64_t threads = 0;
  for (size_t round = 0; round < ROUNDS; round++) {
    const double start = now();
    threads = stop(&debugger, (Bytes){(const uint8_t *)report.data, report.length}, sms);
    times[round] = now() - start;
  }
  sort_items(times, ROUNDS, sizeof *times, compare_times);
  printf("%lu threads in %.6f s\n", threads, times[ROUNDS / 2]);
  debugger_deinit(&debugger);
  return 0;
}
