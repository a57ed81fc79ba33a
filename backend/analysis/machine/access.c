#include "backend/analysis/machine/access.h"

// In a shared address, the byte above the window names a block of the cluster.
enum { LARGEST_CLUSTER = 16, LOWEST_MAPPING = 1 << 16, ADDRESS_BITS = 57 };

const Operand *access_operand(const Sass *sass, size_t number) {
  if (!sass ||
      !sass_is(sass, "LD ST ATOM RED LDG STG ATOMG REDG LDGSTS LDS STS ATOMS LDSM STSM LDL STL SYNCS"))
    return NULL;
  for (size_t at = sass->count; at--;)
    if (sass->operands[at].kind == OPERAND_MEMORY && !number--) return &sass->operands[at];
  return NULL;
}

Space access_space(const Sass *sass, const Operand *operand) {
  if (sass_is(sass, "LDGSTS")) return operand == sass->operands ? SPACE_SHARED : SPACE_GLOBAL;
  return sass_is(sass, "LDG STG ATOMG REDG RED") ? SPACE_GLOBAL
         : sass_is(sass, "LDL STL")              ? SPACE_LOCAL
         : sass_is(sass, "LD ST ATOM")           ? SPACE_GENERIC
                                                 : SPACE_SHARED;
}

Access access_of(const Sass *sass, Code code, const Operand *operand) {
  const bool stores =
      starts_with(sass->name.text, "ST") || (sass_is(sass, "LDGSTS") && operand == sass->operands);
  return (Access){.code = code,
                  .kind = stores                               ? ACCESS_STORE
                          : starts_with(sass->name.text, "LD") ? ACCESS_LOAD
                                                               : ACCESS_ATOMIC,
                  .space = access_space(sass, operand),
                  .size = sass_is(sass, "SYNCS") ? sizeof(uint64_t) : sass_access_size(sass)};
}

static Address resolve(const Analyst *analyst, Thread thread, uint64_t raw) {
  Target *target = analyst->inspector.target;
  return target->reads->resolve(target, thread, (Address){SPACE_GENERIC, raw});
}

Address access_place(const Analyst *analyst, Thread thread, Space space, uint64_t raw) {
  if (space == SPACE_SHARED)
    return (Address){space, raw / WINDOW_SIZE < LARGEST_CLUSTER ? raw % WINDOW_SIZE : raw};
  if (space == SPACE_LOCAL) return (Address){space, raw};
  const Address place = resolve(analyst, thread, raw);
  if (place.space != SPACE_GENERIC) return place;
  // A live target knows a window only by the part of it that can be read: its start, or the stack.
  const uint64_t offset = raw % WINDOW_SIZE, window = raw - offset;
  uint32_t stack_pointer;
  if (resolve(analyst, thread, window).space == SPACE_SHARED) return (Address){SPACE_SHARED, offset};
  if (target_read_register(analyst->inspector.target, thread, (Register){BANK_GENERAL, STACK_POINTER},
                           &stack_pointer) == KNOWN &&
      resolve(analyst, thread, window + MIN(stack_pointer, WINDOW_SIZE - 1)).space == SPACE_LOCAL)
    return (Address){SPACE_LOCAL, offset};
  return place;
}

static Verdict judge(const Analyst *analyst, Thread thread, const Access *access, const LaneAccess *lane) {
  Target *target = analyst->inspector.target;
  const Address place = lane->place;
  uint32_t limit;
  uint8_t byte;
  if (lane->raw % access->size) return LANE_MISALIGNED;
  if (access->space == SPACE_GLOBAL && (place.space == SPACE_SHARED || place.space == SPACE_LOCAL))
    return LANE_OUT_OF_RANGE;
  if (place.space == SPACE_SHARED && target->reads->shared_size(target, thread, &limit) == KNOWN)
    return place.offset + access->size > limit ? LANE_OUT_OF_RANGE : LANE_VALID;
  const bool is_in_window = place.space == SPACE_SHARED || place.space == SPACE_LOCAL;
  if (is_in_window ? place.offset >= WINDOW_SIZE : lane->raw < LOWEST_MAPPING || lane->raw >> ADDRESS_BITS)
    return LANE_OUT_OF_RANGE;
  return target_read(target, thread, place, &byte, 1) == KNOWN ? LANE_VALID : LANE_ABSENT;
}

LaneAccess access_lane(Machine *machine, const Access *access, const Operand *operand) {
  LaneAccess lane = {.verdict = LANE_UNKNOWN};
  bool runs;
  if (!machine_guard(machine, &runs)) return lane;
  if (!runs) return (LaneAccess){.verdict = LANE_IDLE};
  if (!machine_address(machine, operand, &lane.raw)) return lane;
  lane.rests_on_memory = machine->has_read_memory;
  lane.place = access_place(machine->analyst, machine->thread, access->space, lane.raw);
  lane.verdict = judge(machine->analyst, machine->thread, access, &lane);
  return lane;
}
