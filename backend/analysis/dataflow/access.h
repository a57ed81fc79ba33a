// A load, store or atomic, and what can be told about its address in each lane.
#pragma once

#include "backend/analysis/dataflow/warp_view.h"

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
  const Operand *operand;
  AccessKind kind;
  Space space;  // that the instruction names
  uint32_t size;
  LaneAccess lanes[WARP_SIZE];
} Access;

static inline bool lane_has_address(const LaneAccess *lane) { return lane->verdict > LANE_UNKNOWN; }

// With no lanes filled in. `operand` is one that instruction_access gives.
Access access_of(const Instruction *instruction, Code code, const Operand *operand);
// Works out the lane's guard and address in the view, which must be at the access.
LaneAccess access_lane(WarpView *view, uint32_t lane, const Operand *operand);
// For the same access worked out with another error in its approximations: the lanes that differ become
// unknown.
void access_keep_agreed(Access *access, const Access *other);
