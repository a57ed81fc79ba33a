#include "backend/control/breakpoints/traps.h"

#include "backend/base/index.h"

static uint64_t trap_key(const Trap *trap) { return trap->pc ^ (uint64_t)trap->device << 56; }

static Index index_of(const Traps *traps) {
  Index index = {0};
  VEC_EACH (trap, *traps) index_put(&index, trap_key(trap), 0);
  return index;
}

static bool is_among(const Index *index, const Trap *trap) {
  size_t unused;
  return index_find(index, trap_key(trap), &unused);
}

// A trap whose module has gone is removed even if its address is wanted: a new module may lie there, whose
// breakpoint would otherwise count as planted and never stop. The driver may refuse, having dropped the trap
// itself, and that is no failure.
static bool remove_unwanted(Traps *planted, Target *target, const Traps *wanted, Error *error) {
  AUTO_FREE Index wanted_index = index_of(wanted);
  bool ok = true;
  size_t kept = 0;
  VEC_EACH (trap, *planted) {
    if (trap->is_unloaded) {
      Error ignored;
      target->control->set_breakpoint(target, trap->device, trap->pc, false, &ignored);
      continue;
    }
    if (!is_among(&wanted_index, trap)) {
      if (target->control->set_breakpoint(target, trap->device, trap->pc, false, error)) continue;
      ok = false;
    }
    planted->items[kept++] = *trap;
  }
  planted->count = kept;
  return ok;
}

static bool plant_missing(Traps *planted, Target *target, const Traps *wanted, Error *error) {
  AUTO_FREE Index tried = index_of(planted);
  bool ok = true;
  VEC_EACH (trap, *wanted) {
    if (is_among(&tried, trap)) continue;
    index_put(&tried, trap_key(trap), 0);
    if (target->control->set_breakpoint(target, trap->device, trap->pc, true, error))
      VEC_PUSH(*planted, *trap);
    else
      ok = false;
  }
  return ok;
}

bool traps_plant_exactly(Traps *planted, Target *target, const Traps *wanted, Error *error) {
  const bool has_removed = remove_unwanted(planted, target, wanted, error);
  const bool has_planted = plant_missing(planted, target, wanted, error);
  return has_removed && has_planted;
}
