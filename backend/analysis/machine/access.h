// A load, store or atomic, and what can be told about its address in each lane.
#pragma once

#include "backend/analysis/machine/machine.h"

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

typedef enum {
  LANE_IDLE,     // it does not make the access
  LANE_UNKNOWN,  // it may, and its address cannot be told
  LANE_VALID,
  LANE_ABSENT,  // nothing can be read there, which in a dump proves nothing
  LANE_OUT_OF_RANGE,
  LANE_MISALIGNED,
} Verdict;

typedef struct {
  Verdict verdict;
  uint64_t raw;   // as the instruction has it
  Address place;  // SPACE_GENERIC if it is in no memory that is known
  bool is_recomputed, rests_on_memory;
} LaneAccess;

typedef struct {
  Code code;
  AccessKind kind;
  Space space;  // that the instruction names
  uint32_t size;
  LaneAccess lanes[WARP_SIZE];
} Access;

static inline bool lane_has_address(const LaneAccess *lane) { return lane->verdict > LANE_UNKNOWN; }

// The memory operands, last first: an asynchronous copy has two. NULL after the last.
const Operand *access_operand(const Sass *sass, size_t number);
Space access_space(const Sass *sass, const Operand *operand);
// With no lanes filled in.
Access access_of(const Sass *sass, Code code, const Operand *operand);
Address access_place(const Analyst *analyst, Thread thread, Space space, uint64_t raw);
// Works out the lane's guard and address with the machine, which must be at the access.
LaneAccess access_lane(Machine *machine, const Access *access, const Operand *operand);
