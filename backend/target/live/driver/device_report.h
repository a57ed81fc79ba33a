// Keeps the warps of one device up to date from the driver's packed reports, full or incremental.
#pragma once

#include "backend/base/reader.h"
#include "backend/target/live/driver/driver_abi.h"

typedef struct {
  DriverWarpRecord record;
  Fault fault;
  uint64_t pc[WARP_SIZE];
} ReportedWarp;

typedef struct {
  uint64_t valid, trapped;
  bool faulted;
  ReportedWarp warps[MAX_WARPS_PER_SM];
} ReportedSm;

// Applies one report to `sms`. False if it is malformed; `sms` then needs a full report.
bool device_report_apply(const DriverReportSizes *sizes, Bytes report, ReportedSm *sms, uint32_t sm_count);
// Makes room in the builder for all the device's warps at once.
void device_report_make_room(const ReportedSm *sms, uint32_t sm_count, GpuStateBuilder *builder);
// Adds one warp, which belongs to the builder's grid at that position.
void device_report_add_warp(const ReportedSm *sms, uint32_t sm, uint32_t slot, uint32_t grid,
                            GpuStateBuilder *builder);
