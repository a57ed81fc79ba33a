#include "backend/control/breakpoints/breakpoints.h"

#include "backend/symbols/code_flow.h"

Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, bool is_hidden, Error *error) {
  Breakpoint breakpoint;
  if (!breakpoint_init(&breakpoint, text, current_file, error)) return NULL;
  Breakpoint *last_hidden = breakpoints_find(set, 0);
  if (is_hidden && last_hidden) breakpoints_remove(set, last_hidden);

  breakpoint.id = is_hidden ? 0 : ++set->last_id;
  breakpoint.temporary = is_hidden;
  breakpoint.serial = ++set->last_serial;
  breakpoint_bind(&breakpoint, program, 0, set->modules_bound);
  VEC_PUSH(set->list, breakpoint);
  if (is_hidden) set->hidden_position = set->list.count;
  return &set->list.items[set->list.count - 1];
}

Breakpoint *breakpoints_add_check(Breakpoints *set, Check check) {
  VEC_PUSH(set->list, (Breakpoint){.arena = arena_create(),
                                   .id = ++set->last_id,
                                   .serial = ++set->last_serial,
                                   .location.kind = AT_CHECK,
                                   .check = check,
                                   .enabled = true});
  return &set->list.items[set->list.count - 1];
}

void breakpoints_add_first_kernel(Breakpoints *set, const Program *program) {
  Error ignored;
  breakpoints_add(set, program, "-launch", NULL, true, &ignored);
}

Breakpoint *breakpoints_find(const Breakpoints *set, uint64_t id) {
  if (!id) return set->hidden_position ? &set->list.items[set->hidden_position - 1] : NULL;
  VEC_EACH (breakpoint, set->list)
    if (breakpoint->id == id) return breakpoint;
  return NULL;
}

void breakpoints_remove(Breakpoints *set, Breakpoint *breakpoint) {
  const size_t at = (size_t)(breakpoint - set->list.items);
  if (!breakpoint->id) set->hidden_position = 0;
  if (set->hidden_position > at) set->hidden_position--;
  breakpoint_deinit(breakpoint);
  VEC_REMOVE(set->list, at);
}

void breakpoints_deinit(Breakpoints *set) {
  while (set->list.count) breakpoints_remove(set, set->list.items);
  VEC_FREE(set->list);
  VEC_FREE(set->planted);
  VEC_FREE(set->launched);
}

bool breakpoint_is_armed(const Breakpoints *set, const Breakpoint *breakpoint) {
  const Breakpoint *hidden = breakpoints_find(set, 0);
  return breakpoint->enabled && (!hidden || !hidden->is_destination || hidden == breakpoint);
}

Addresses breakpoints_pcs(const Breakpoints *set) {
  Addresses pcs = {0};
  VEC_EACH (breakpoint, set->list) {
    if (!breakpoint_is_armed(set, breakpoint)) continue;
    VEC_EACH (code, breakpoint->codes)
      if (code_pc(*code)) VEC_PUSH(pcs, code_pc(*code));
  }
  return pcs;
}

Addresses breakpoints_planted_pcs(const Breakpoints *set) {
  Addresses pcs = {0};
  VEC_EACH (trap, set->planted) VEC_PUSH(pcs, trap->pc);
  return pcs;
}

uint64_t breakpoints_passed(const Breakpoints *set) {
  uint64_t count = 0;
  VEC_EACH (breakpoint, set->list) count += breakpoint->passed;
  return count;
}

// One on launches stops once for each, whichever block comes first.
static bool needs_every_block(const Breakpoints *set, const Breakpoint *breakpoint) {
  const bool any_block_will_do = breakpoint->location.kind == AT_LAUNCH && !breakpoint->condition;
  if (breakpoint->check.has_traps) return true;
  return breakpoint->codes.count > breakpoint->patched.count && !any_block_will_do &&
         breakpoint_is_armed(set, breakpoint);
}

bool breakpoints_need_every_block(const Breakpoints *set) {
  VEC_EACH (breakpoint, set->list)
    if (needs_every_block(set, breakpoint)) return true;
  return false;
}

void breakpoints_note_unseen_blocks(Breakpoints *set, uint64_t count) {
  VEC_EACH (breakpoint, set->list)
    if (needs_every_block(set, breakpoint)) breakpoint->unseen_blocks += count;
}

bool breakpoints_have_checks(const Breakpoints *set) {
  VEC_EACH (breakpoint, set->list)
    if (is_enabled_check(breakpoint)) return true;
  return false;
}

// "break main" is a habit from other debuggers, and is not worth fetching every module for.
bool breakpoints_need_gpu(const Breakpoints *set) {
  VEC_EACH (breakpoint, set->list)
    if (breakpoint_is_armed(set, breakpoint) && !breakpoint->location.is_on_host && !breakpoint->check.kind &&
        !same_text(breakpoint->text, "main"))
      return true;
  return false;
}

void breakpoints_bind(Breakpoints *set, const Program *program) {
  VEC_EACH (breakpoint, set->list) {
    // An address means something only once its function is loaded, which can be long after its module.
    const bool retry = breakpoint->location.kind == AT_ADDRESS && !breakpoint->codes.count;
    breakpoint_bind(breakpoint, program, retry ? 0 : set->modules_bound, program->modules.count);
  }
  set->modules_bound = program->modules.count;
}

static bool is_in_unloaded_module(const Program *program, uint64_t pc) {
  const Code code = program_locate(program, pc);
  return code.function && code_module(code)->image->is_unloaded;
}

// The program closes the gaps in its list of modules, so the count of those that are bound shrinks with it.
// Otherwise a module that is loaded later would pass for bound, and its breakpoints would never stop.
void breakpoints_unbind_unloaded(Breakpoints *set, const Program *program) {
  size_t gone = 0;
  for (size_t at = 0; at < set->modules_bound; at++) gone += program->modules.items[at]->image->is_unloaded;
  if (!gone) return;
  set->unloads++;
  set->modules_bound -= gone;
  set->launched.count = 0;
  VEC_EACH (breakpoint, set->list)
    for (size_t at = breakpoint->codes.count; at--;)
      if (code_module(breakpoint->codes.items[at])->image->is_unloaded) VEC_REMOVE(breakpoint->codes, at);
  VEC_EACH (trap, set->planted) trap->is_unloaded |= is_in_unloaded_module(program, trap->pc);
}

static uint64_t start_of(Code code) { return code_pc((Code){code.function, code.function->start}); }

static bool awaits_launch(const Breakpoints *set, Code code) {
  return code_pc(code) && instruction_flow(code).kind == FLOW_EXIT &&
         !addresses_contain(&set->launched, start_of(code));
}

static bool is_running(const Function *function, const Program *program, const GpuState *gpu) {
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (program_locate(program, warp->pc[warp_leader(warp)]).function == function) return true;
  return false;
}

void breakpoints_follow_launches(Breakpoints *set, const Program *program, const GpuState *gpu) {
  VEC_EACH (breakpoint, set->list)
    VEC_EACH (code, breakpoint->codes)
      if (awaits_launch(set, *code) && is_running(code->function, program, gpu))
        VEC_PUSH(set->launched, start_of(*code));
}

void breakpoints_unbind(Breakpoints *set) {
  VEC_EACH (breakpoint, set->list) {
    breakpoint->codes.count = 0;
    breakpoint->host_sites.count = 0;
    breakpoint->patched.count = 0;
    breakpoint->launches.count = 0;
    breakpoint->waiting.count = 0;
  }
  set->planted.count = 0;
  set->launched.count = 0;
  set->modules_bound = 0;
  set->host_wishes = 0;
}

void breakpoints_reset(Breakpoints *set) {
  VEC_EACH (breakpoint, set->list) {
    breakpoint->had_gpu_code = breakpoint->file_was_seen = false;
    breakpoint->host_function = NULL;
    breakpoint->arrivals = breakpoint->passed = breakpoint->unseen_blocks = breakpoint->dropped = 0;
    breakpoint->hits_at_start = breakpoint->hits;
    const Check *check = &breakpoint->check;
    breakpoint->check = (Check){.kind = check->kind, .gate = check->gate, .watched = check->watched};
  }
}

bool breakpoints_plant(Breakpoints *set, Target *target, const Traps *extra, Error *error) {
  AUTO_FREE Traps wanted = {0};
  VEC_EACH (breakpoint, set->list) {
    if (!breakpoint_is_armed(set, breakpoint)) continue;
    VEC_EACH (code, breakpoint->codes) {
      const uint64_t pc = awaits_launch(set, *code) ? start_of(*code) : code_pc(*code);
      if (pc && !addresses_contain(&breakpoint->patched, pc))
        VEC_PUSH(wanted, (Trap){.device = code_module(*code)->image->device, .pc = pc});
    }
  }
  VEC_EACH (trap, *extra) VEC_PUSH(wanted, *trap);
  return traps_plant_exactly(&set->planted, target, &wanted, error);
}

bool breakpoints_lift(Breakpoints *set, Target *target, Error *error) {
  return traps_plant_exactly(&set->planted, target, &(Traps){0}, error);
}
