#include "backend/analysis/catches/stored_checks.h"

#include <jansson.h>

// Each thing is a list of numbers.

static void add_row(json_t *list, const uint64_t *numbers, size_t count) {
  json_t *row = json_array();
  for (size_t at = 0; at < count; at++) json_array_append_new(row, json_integer((json_int_t)numbers[at]));
  json_array_append_new(list, row);
}
#define ADD_ROW(list, ...) \
  add_row(list, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static uint64_t number_at(const json_t *row, size_t at) {
  return (uint64_t)json_integer_value(json_array_get(row, at));
}
static uint32_t word_at(const json_t *row, size_t at) { return (uint32_t)number_at(row, at); }

// A lane on its way back from a stub is shown at the instruction after the site.
static Index sites_with_lanes(const GpuState *gpu) {
  Index sites = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    EACH_LANE (lane, warp->valid) {
      index_put(&sites, warp->pc[lane], 0);
      index_put(&sites, warp->pc[lane] - INSTRUCTION_SIZE, 0);
    }
    if (warp->fault.has_pc) index_put(&sites, warp->fault.pc, 0);
  }
  for (size_t at = 0; at < gpu->orphan_count; at++) index_put(&sites, gpu->orphans[at].fault.pc, 0);
  return sites;
}

static void add_spoilage(json_t *list, const Spoilage *spoilage) {
  const RegisterSet *set = &spoilage->registers;
  const uint64_t *general = set->bits[BANK_GENERAL];
  ADD_ROW(list, spoilage->site, set->bits[BANK_PREDICATE][0], general[0], general[1], general[2], general[3]);
}

static void add_catch(json_t *list, const Catch *caught) {
  const ThreadId id = caught->thread;
  const StoredFloat nan = caught->nan;
  const Bounds bounds = caught->bounds;
  json_t *fields = json_array();
  ADD_ROW(fields, id.device, id.grid, id.block.x, id.block.y, id.block.z, id.thread.x, id.thread.y,
          id.thread.z, caught->lanes);
  ADD_ROW(fields, nan.number, nan.shift, nan.byte, nan.is_in_doubt);
  ADD_ROW(fields, bounds.pointer, bounds.start, bounds.size, bounds.is_freed);
  json_array_append_new(fields,
                        json_string(caught->kind == CHECK_NAN ? data_types[nan.type].name : "overrun"));
  json_array_append_new(list, fields);
}

json_t *checks_pack(const Detours *detours, const GpuState *gpu, const Catches *catches) {
  if (!detours->list.count && !catches->count) return NULL;
  json_t *stretches = json_array(), *spoilt = json_array(), *caught = json_array();
  AUTO_FREE Index sites = sites_with_lanes(gpu);
  size_t unused;
  VEC_EACH (detour, detours->list)
    if (index_find(&sites, detour->site, &unused))
      ADD_ROW(stretches, detour->start, detour->end, detour->site, detour->phase, detour->predicate);
  VEC_EACH (spoilage, detours->spoilage) add_spoilage(spoilt, spoilage);
  VEC_EACH (each, *catches) add_catch(caught, each);
  return json_pack("{sososo}", "detours", stretches, "spoilt", spoilt, "catches", caught);
}

static void load_spoilage(const json_t *row, Detours *detours) {
  Spoilage spoilage = {.site = number_at(row, 0)};
  spoilage.registers.bits[BANK_PREDICATE][0] = number_at(row, 1);
  for (size_t at = 0; at < COUNT_OF(spoilage.registers.bits[BANK_GENERAL]); at++)
    spoilage.registers.bits[BANK_GENERAL][at] = number_at(row, 2 + at);
  detours_add_spoilage(detours, &spoilage);
}

static void load_catch(const json_t *fields, Catches *catches) {
  enum { HALF_BITS = 16 };
  const json_t *id = json_array_get(fields, 0), *nan = json_array_get(fields, 1),
               *bounds = json_array_get(fields, 2);
  const char *kind = json_string_value(json_array_get(fields, 3));
  const DataType type = kind ? data_type_named(kind) : DATA_NONE;
  const bool is_nan = type == DATA_F16 || type == DATA_BF16 || type == DATA_F32 || type == DATA_F64;
  if (!word_at(id, 8) || (!is_nan && !same_text(kind, "overrun"))) return;
  VEC_PUSH(*catches, (Catch){.kind = is_nan ? CHECK_NAN : CHECK_OVERRUN,
                             .thread = {.device = word_at(id, 0),
                                        .grid = number_at(id, 1),
                                        .block = {word_at(id, 2), word_at(id, 3), word_at(id, 4)},
                                        .thread = {word_at(id, 5), word_at(id, 6), word_at(id, 7)}},
                             .lanes = word_at(id, 8),
                             .nan = {.number = (uint8_t)number_at(nan, 0),
                                     .shift = number_at(nan, 1) ? HALF_BITS : 0,
                                     .byte = (uint8_t)number_at(nan, 2),
                                     .is_in_doubt = number_at(nan, 3),
                                     .type = type},
                             .bounds = {.pointer = number_at(bounds, 0),
                                        .start = number_at(bounds, 1),
                                        .size = number_at(bounds, 2),
                                        .is_freed = number_at(bounds, 3)}});
}

void checks_unpack(const json_t *packed, Detours *detours, Catches *catches) {
  AUTO_FREE DetourList stretches = {0};
  size_t at;
  const json_t *row;
  json_array_foreach (json_object_get(packed, "detours"), at, row) {
    if (number_at(row, 3) < DETOUR_PHASE_COUNT)
      VEC_PUSH(stretches, (Detour){.start = number_at(row, 0),
                                   .end = number_at(row, 1),
                                   .site = number_at(row, 2),
                                   .phase = (DetourPhase)number_at(row, 3),
                                   .predicate = word_at(row, 4)});
  }
  detours_add(detours, &stretches);
  json_array_foreach (json_object_get(packed, "spoilt"), at, row) load_spoilage(row, detours);
  json_array_foreach (json_object_get(packed, "catches"), at, row) load_catch(row, catches);
}
