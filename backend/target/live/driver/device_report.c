#include "backend/target/live/driver/device_report.h"

typedef struct {
  Bytes of[ATTRIBUTE_COUNT];
} Attributes;

// Records may have grown since these structures were written, so the driver's size moves the reader.
static void read_record(Reader *reader, const DriverLevelSizes *sizes, void *record, size_t size) {
  const Bytes bytes = read_bytes(reader, sizes->fixed);
  memset(record, 0, size);
  if (bytes.size < size)
    reader->failed = true;
  else
    memcpy(record, bytes.data, size);
}

static void read_attributes(Reader *reader, const DriverLevelSizes *sizes, uint32_t flags,
                            Attributes *attributes) {
  *attributes = (Attributes){0};
  for (; flags; flags &= flags - 1) {
    const int bit = __builtin_ctz(flags);
    if (bit < ATTRIBUTE_COUNT) attributes->of[bit] = read_bytes(reader, sizes->attributes[bit]);
  }
}

static uint64_t number_or(Bytes attribute, uint64_t absent) {
  Reader reader = reader_of(attribute);
  return attribute.size ? read_unsigned(&reader, attribute.size) : absent;
}

static bool bit_or(Bytes mask, uint32_t bit, bool absent) {
  return mask.size ? bit / 8 < mask.size && mask.data[bit / 8] >> bit % 8 & 1 : absent;
}

static void read_warp(Reader *reader, const DriverReportSizes *sizes, ReportedWarp *warp) {
  Attributes attributes, ignored;
  read_record(reader, &sizes->warp, &warp->record, sizeof warp->record);
  read_attributes(reader, &sizes->warp, warp->record.flags, &attributes);
  warp->fault = (Fault){(FaultCode)number_or(attributes.of[WARP_FAULT], FAULT_NONE),
                        attributes.of[WARP_FAULT_PC].size > 0, number_or(attributes.of[WARP_FAULT_PC], 0)};
  const LaneMask listed =
      warp->record.valid & (LaneMask)number_or(attributes.of[WARP_UPDATED_LANES], UINT32_MAX);
  const bool lanes_have_flags = warp->record.flags >> WARP_LANES_HAVE_FLAGS & 1;
  // Nearly every warp of a full GPU is a plain array of pcs.
  if (listed == UINT32_MAX && !lanes_have_flags && sizes->lane.fixed == sizeof *warp->pc) {
    bytes_copy(read_bytes(reader, sizeof warp->pc), 0, warp->pc, sizeof warp->pc);
    return;
  }
  EACH_LANE (lane, listed) {
    read_record(reader, &sizes->lane, &warp->pc[lane], sizeof *warp->pc);
    if (lanes_have_flags) read_attributes(reader, &sizes->lane, read_u32(reader), &ignored);
  }
}

static void read_sm(Reader *reader, const DriverReportSizes *sizes, ReportedSm *sm) {
  DriverSmRecord record;
  Attributes attributes;
  read_record(reader, &sizes->sm, &record, sizeof record);
  read_attributes(reader, &sizes->sm, record.flags, &attributes);
  sm->valid = record.valid;
  sm->trapped = record.trapped;
  const uint64_t listed = record.valid & number_or(attributes.of[SM_UPDATED_WARPS], UINT64_MAX);
  for (uint32_t slot = 0; slot < MAX_WARPS_PER_SM; slot++)
    if (listed >> slot & 1) read_warp(reader, sizes, &sm->warps[slot]);
}

bool device_report_apply(const DriverReportSizes *sizes, Bytes report, ReportedSm *sms, uint32_t sm_count) {
  Reader reader = reader_of(report);
  DriverDeviceRecord record;
  Attributes attributes;
  read_record(&reader, &sizes->device, &record, sizeof record);
  read_attributes(&reader, &sizes->device, record.flags, &attributes);
  for (uint32_t sm = 0; sm < sm_count && !reader.failed; sm++) {
    // An update calls an SM that has not changed inactive, whatever it holds.
    if (!bit_or(attributes.of[DEVICE_UPDATED_SMS], sm, true)) continue;
    sms[sm].faulted = bit_or(attributes.of[DEVICE_FAULTED_SMS], sm, false);
    if (bit_or(attributes.of[DEVICE_ACTIVE_SMS], sm, true))
      read_sm(&reader, sizes, &sms[sm]);
    else
      sms[sm].valid = sms[sm].trapped = 0;
  }
  return !reader.failed && reader.at == report.size;
}

void device_report_make_room(const ReportedSm *sms, uint32_t sm_count, GpuStateBuilder *builder) {
  size_t count = builder->warps.count;
  for (uint32_t sm = 0; sm < sm_count; sm++) count += (size_t)__builtin_popcountl(sms[sm].valid);
  VEC_RESERVE(builder->warps, count);
}

void device_report_add_warp(const ReportedSm *sms, uint32_t sm, uint32_t slot, uint32_t grid,
                            GpuStateBuilder *builder) {
  const ReportedWarp *reported = &sms[sm].warps[slot];
  const DriverWarpRecord record = reported->record;
  const Dim3 block_dim = builder->grids.items[grid].block_dim;
  VEC_PUSH(builder->warps, (Warp){.sm = sm,
                                  .slot = slot,
                                  .grid = grid,
                                  .block = record.block,
                                  .first_thread = (uint32_t)dim3_flatten(record.first_thread, block_dim),
                                  .valid = record.valid,
                                  .active = record.active,
                                  .trapped = sms[sm].trapped >> slot & 1,
                                  .fault = reported->fault});
  memcpy(builder->warps.items[builder->warps.count - 1].pc, reported->pc, sizeof reported->pc);
}
