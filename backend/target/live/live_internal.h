// What the files of the live target share.
#pragma once

#include "backend/base/index.h"
#include "backend/target/live/device_report.h"
#include "backend/target/live/driver.h"
#include "backend/target/live/live.h"
#include "backend/target/live/tracer.h"

typedef struct {
  uint32_t id;
  Addresses contexts;
  // The rest is filled at the first stop.
  char name[128];
  uint32_t sm_version, sm_count, warps_per_sm, register_count, uniform_count;
  DriverReportSizes sizes;
  uint8_t *report;
  ReportedSm *sms;
  bool sms_are_current;  // whether the driver's next report may be an update
} LiveDevice;

// What has been read of one thread since the GPU last moved.
typedef struct {
  bool has_bank[BANK_COUNT], has_resources;
  RegisterValues banks[BANK_COUNT];
  DriverResources resources;
} CachedThread;

typedef struct {
  Target target;
  Tracer *tracer;
  Driver driver;
  int wake;           // an epoll set of the tracer's and the driver's descriptors
  pid_t gpu_process;  // the process whose GPU is being debugged, or 0
  bool stopped;
  VEC(LiveDevice) devices;
  // Seen among the driver's events, and not yet reported by poll.
  bool code_changed, gpu_stopped, owes_acknowledgement;
  Strings notices;
  VEC(CachedThread) cache;
  Index cache_index;
} Live;

// The first three arguments of a driver call about this thread's warp, and the first four for its lane.
#define WARP_OF(thread) (thread).grid->device, (thread).warp->sm, (thread).warp->slot
#define LANE_OF(thread) WARP_OF(thread), (thread).lane

// live_events.c
void live_add_notice(Live *live, const Error *error);
void live_start_cuda(Live *live, pid_t process);
void live_end_cuda(Live *live);
void live_drain_events(Live *live);
LiveDevice *live_device(Live *live, uint32_t id);

// live_state.c
const GpuState *live_state(Target *target, Error *error);

// live_access.c
void live_forget_reads(Live *live);
Availability live_registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values);
Availability live_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size);
Address live_resolve(Target *target, Thread thread, Address address);
Availability live_shared_size(Target *target, Thread thread, uint32_t *size);
Availability live_constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                uint32_t *size);
Availability live_return_addresses(Target *target, Thread thread, Addresses *addresses);
bool live_write_register(Target *target, Thread thread, Register where, uint32_t value, Error *error);
bool live_write_memory(Target *target, Thread thread, Address address, Bytes bytes, Error *error);
