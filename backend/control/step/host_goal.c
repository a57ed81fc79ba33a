#include "backend/control/step/host_goal.h"

#include "backend/symbols/owner.h"

static bool entry_of(const HostActivation *call, Dwarf_Die *unit, Dwarf_Die *function) {
  return call->file && host_entry_at(call->file, call->code - call->bias, unit, function);
}

// It has no levels without debug information.
static HostPosition position_in(const HostActivation *call, Dwarf_Die *unit) {
  Dwarf_Die function;
  if (!entry_of(call, unit, &function)) return (HostPosition){0};
  return host_position_at(unit, &function, call->code - call->bias);
}

void host_goal_aim(HostGoal *goal, const HostActivation *call, size_t inner_levels) {
  goal->call = *call;
  goal->inlined.count = 0;
  goal->has_lines = entry_of(call, &goal->unit, &goal->function);
  if (!goal->has_lines) return;
  AUTO_FREE const HostPosition position =
      host_position_at(&goal->unit, &goal->function, call->code - call->bias);
  const size_t level = position.levels.count - 1 - MIN(inner_levels, position.levels.count - 1);
  for (size_t at = 1; at <= level; at++)
    VEC_PUSH(goal->inlined, (uintptr_t)position.levels.items[at].scope.addr);
  goal->source = position.levels.items[level].source;
  goal->line = position.levels.items[level].line;
}

void host_goal_deinit(HostGoal *goal) { VEC_FREE(goal->inlined); }

bool host_goal_holds(HostGoal *goal, uint64_t pc) {
  return goal->has_lines && dwarf_haspc(&goal->function, pc - goal->call.bias) > 0;
}

static bool admits_level(const HostGoal *goal, Dwarf_Die *unit, const HostLevel *level) {
  if (!level->source || !level->line) return false;
  AUTO_FREE char *path = host_source_path(unit, level->source);
  return !goal->sources || source_is_own(goal->sources, path);
}

// How many of the inlined calls that lead to the goal's frame the position is still in.
static size_t shared_levels(const HostGoal *goal, const HostPosition *position) {
  size_t shared = 0;
  while (shared < goal->inlined.count && shared + 1 < position->levels.count &&
         goal->inlined.items[shared] == (uintptr_t)position->levels.items[shared + 1].scope.addr)
    shared++;
  return shared;
}

bool host_goal_is_reached(HostGoal *goal, uint64_t pc, size_t *inner_levels) {
  AUTO_FREE const HostPosition position =
      host_position_at(&goal->unit, &goal->function, pc - goal->call.bias);
  if (!position.begins_statement) return false;
  size_t level = shared_levels(goal, &position);
  const bool has_left_frame = level < goal->inlined.count;
  while (has_left_frame && level && !admits_level(goal, &goal->unit, &position.levels.items[level])) level--;
  *inner_levels = position.levels.count - 1 - level;
  if (has_left_frame) return true;
  if (goal->kind == STEP_OUT || goal->kind == STEP_TO) return false;

  const HostLevel *here = &position.levels.items[level];
  if (here->line && (here->line != goal->line || !same_text(here->source, goal->source)))
    return goal->kind != STEP_ONWARD || pc > goal->call.code;
  if (goal->kind != STEP_LINE || !*inner_levels || !admits_level(goal, &goal->unit, here + 1)) return false;
  // An inlined stub has the lines of its kernel.
  Dwarf_Die callee = here[1].scope;
  if (host_symbol_is_stub(goal->call.file, host_entry_symbol(&callee))) return false;
  --*inner_levels;
  return true;
}

static void add_statements(Dwarf_Die *unit, Dwarf_Die *function, uint64_t bias, Addresses *pcs) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t range = 0; (range = dwarf_ranges(function, range, &base, &start, &end)) > 0;) {
    HostRow row;
    for (size_t at = host_first_row(unit, start); host_next_statement(unit, &at, &row) && row.address < end;)
      if (row.line && (!pcs->count || pcs->items[pcs->count - 1] != row.address + bias))
        VEC_PUSH(*pcs, row.address + bias);
  }
}

void host_goal_add_traps(HostGoal *goal, Addresses *traps) {
  const bool leaves_call = (goal->kind == STEP_OUT || goal->kind == STEP_TO) && !goal->inlined.count;
  if (!goal->has_lines || leaves_call) return;
  AUTO_FREE Addresses statements = {0};
  add_statements(&goal->unit, &goal->function, goal->call.bias, &statements);
  size_t unused;
  VEC_EACH (pc, statements)
    if (host_goal_is_reached(goal, *pc, &unused)) VEC_PUSH(*traps, *pc);
}

bool host_goal_admits(const HostGoal *goal, const HostActivation *call, size_t *inner_levels) {
  Dwarf_Die unit;
  AUTO_FREE const HostPosition position = position_in(call, &unit);
  for (*inner_levels = 0; *inner_levels < position.levels.count; ++*inner_levels)
    if (admits_level(goal, &unit, &position.levels.items[position.levels.count - 1 - *inner_levels]))
      return true;
  *inner_levels = 0;
  return false;
}

bool host_goal_admits_inner(const HostGoal *goal, const HostActivation *call, size_t inner_levels) {
  Dwarf_Die unit;
  AUTO_FREE const HostPosition position = position_in(call, &unit);
  return inner_levels && inner_levels < position.levels.count &&
         admits_level(goal, &unit, &position.levels.items[position.levels.count - inner_levels]);
}

size_t host_call_inlined_count(const HostActivation *call) {
  Dwarf_Die unit;
  AUTO_FREE const HostPosition position = position_in(call, &unit);
  return MAX(position.levels.count, 1) - 1;
}

bool host_call_begins_statement(const HostActivation *call) {
  Dwarf_Die unit;
  AUTO_FREE const HostPosition position = position_in(call, &unit);
  return position.begins_statement;
}

void host_call_add_statements(const HostActivation *call, Addresses *traps) {
  Dwarf_Die unit, function;
  if (entry_of(call, &unit, &function)) add_statements(&unit, &function, call->bias, traps);
}
