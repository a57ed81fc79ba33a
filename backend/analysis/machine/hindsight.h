// Recovers what a lane's registers held at an instruction that it has already run. A register that has been
// written since is worked out again from the one instruction that gave it its value, and so on backwards.
#pragma once

#include "backend/analysis/machine/access.h"

// What a lane has done from some instruction to where it stands.
typedef struct {
  bool exists;       // it can have come from there
  bool is_straight;  // with no decision, and no meeting with other lanes, on the way
  bool has_joined;   // it may have met lanes that went another way
  RegisterSet written;
} Trail;

typedef struct {
  Machine machine;
  RegisterSet lost;  // what has been written since the machine's instruction
  bool has_recomputed;
  int *fuel;
} Hindsight;

Trail trail_from(Analyst *analyst, Code start, Thread thread);
// The one instruction of the function that can have written the register last; no function if there is none.
Code only_writer(Analyst *analyst, Code code, Register where);
// `fuel` bounds the work, and must outlive the result.
Hindsight hindsight_at(Analyst *analyst, Code code, Thread thread, const Trail *trail, int *fuel);
// The access as it was in these lanes, when they last made it. `sure` becomes those that did make it.
Access hindsight_access(Analyst *analyst, Code code, const Operand *operand, Thread any, LaneMask lanes,
                        LaneMask *sure);
enum { HINDSIGHT_FUEL = 20000 };
