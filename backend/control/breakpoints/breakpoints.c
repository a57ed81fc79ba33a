#include "backend/control/breakpoints/breakpoints.h"

#include "backend/base/file.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/demangle.h"

static void bind(Breakpoint *breakpoint, const Program *program, size_t first, size_t end) {
  const CodeLocation *location = &breakpoint->location;
  for (size_t at = first; at < end; at++) {
    Module *module = program->modules.items[at];
    if (module->image->is_system) continue;
    const uint32_t line = code_location_find(location, module, &breakpoint->codes);
    if (line) breakpoint->bound_line = line;
    breakpoint->file_was_seen |= location->kind == AT_LINE && find_file(module, location->name);
  }
  breakpoint->had_gpu_code |= breakpoint->codes.count > 0;
}

bool breakpoint_set_condition(Breakpoint *breakpoint, const char *text, size_t offset, Error *error) {
  if (text && breakpoint->location.is_on_host)
    return FAIL(error, "A host breakpoint takes no condition: host variables are out of scope.");
  text = arena_strdup(breakpoint->arena, text);
  const Expression *condition = text ? expression_parse(breakpoint->arena, text, error) : NULL;
  if (text && !condition && error->column) error->column += offset;
  if (text && !condition) return false;
  if (condition && expression_assigns(condition))
    return FAIL(error, "A condition cannot assign; == compares.");
  breakpoint->condition_text = text;
  breakpoint->condition = condition;
  return true;
}

const char *condition_after_if(const char *text) {
  if (!starts_with(text, "if")) return NULL;
  text += strlen("if");
  return !*text || *text == ' ' || *text == '(' ? skip_spaces(text) : NULL;
}

// Cuts " if CONDITION" off the text.
static const char *take_condition(char *text) {
  for (char *at = text; *at; at++) {
    // A path in quotes may have the word in it.
    char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    if (closing) at = closing;
    const char *condition = at == text || at[-1] == ' ' ? condition_after_if(at) : NULL;
    if (!condition) continue;
    *at = '\0';
    return condition;
  }
  return NULL;
}

Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, bool is_hidden, Error *error) {
  Breakpoint breakpoint = {.arena = arena_create(), .enabled = true};
  char *copy = arena_strdup(breakpoint.arena, text);
  const char *condition = take_condition(copy);
  breakpoint.text = trim(copy);
  if (!code_location_parse(breakpoint.arena, breakpoint.text, current_file, &breakpoint.location, error) ||
      (condition && !breakpoint_set_condition(&breakpoint, condition, (size_t)(condition - copy), error))) {
    arena_release(breakpoint.arena);
    return NULL;
  }
  if (breakpoint.location.kind == AT_LINE)
    breakpoint.text =
        arena_format(breakpoint.arena, "%s%s:%lu", breakpoint.location.is_on_host ? "-host " : "",
                     path_base(breakpoint.location.name), breakpoint.location.number);
  if (is_hidden && breakpoints_find(set, 0)) breakpoints_remove(set, breakpoints_find(set, 0));
  breakpoint.id = is_hidden ? 0 : ++set->last_id;
  breakpoint.temporary = is_hidden;
  breakpoint.serial = ++set->last_serial;
  bind(&breakpoint, program, 0, set->modules_bound);
  VEC_PUSH(set->list, breakpoint);
  if (is_hidden) set->hidden_position = set->list.count;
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
  VEC_FREE(breakpoint->codes);
  VEC_FREE(breakpoint->launches);
  VEC_FREE(breakpoint->waiting);
  VEC_FREE(breakpoint->host_sites);
  strings_free(&breakpoint->commands);
  arena_release(breakpoint->arena);
  const size_t at = (size_t)(breakpoint - set->list.items);
  if (!breakpoint->id) set->hidden_position = 0;
  if (set->hidden_position > at) set->hidden_position--;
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

bool breakpoint_ignores_hit(Breakpoint *breakpoint) {
  if (!breakpoint->ignore_count) return false;
  breakpoint->ignore_count--;
  breakpoint->hits++;
  breakpoint->passed++;
  return true;
}

bool breakpoint_is_at(const Breakpoint *breakpoint, uint64_t pc) {
  VEC_EACH (code, breakpoint->codes)
    if (code_pc(*code) == pc) return true;
  return false;
}

size_t breakpoint_level(const Breakpoint *breakpoint, const SourcePositions *places) {
  const CodeLocation *location = &breakpoint->location;
  for (size_t at = 0; at < places->count; at++) {
    const SourcePosition *place = &places->items[at];
    if (location->kind == AT_LINE && place->line == breakpoint->bound_line && place->file &&
        path_ends_with(place->file->path, location->name))
      return at;
    if (location->kind == AT_FUNCTION && name_matches(place->function, location->name)) return at;
    if (location->kind == AT_LAUNCH && !place->inlined) return at;
  }
  return 0;
}

SourceLine breakpoint_place(const Breakpoint *breakpoint, Code code) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  return places.count ? place_line(&places.items[breakpoint_level(breakpoint, &places)]) : (SourceLine){0};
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

uint64_t breakpoint_skipped(const Breakpoint *breakpoint) {
  if (!breakpoint->arrivals) return breakpoint->passed;
  const uint64_t hits = breakpoint->hits - breakpoint->hits_at_start;
  return breakpoint->arrivals - MIN(hits, breakpoint->arrivals);
}

uint64_t breakpoints_passed(const Breakpoints *set) {
  uint64_t count = 0;
  VEC_EACH (breakpoint, set->list) count += breakpoint->passed;
  return count;
}

// One on launches stops once for each, whichever block comes first.
static bool needs_every_block(const Breakpoints *set, const Breakpoint *breakpoint) {
  const bool any_block_will_do = breakpoint->location.kind == AT_LAUNCH && !breakpoint->condition;
  return breakpoint->codes.count && !any_block_will_do && breakpoint_is_armed(set, breakpoint);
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

bool breakpoints_need_gpu(const Breakpoints *set) {
  VEC_EACH (breakpoint, set->list)
    if (breakpoint_is_armed(set, breakpoint) && !breakpoint->location.is_on_host &&
        !same_text(breakpoint->text, "main"))
      return true;
  return false;
}

char *breakpoint_pending_reason(const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  if (breakpoint->codes.count || breakpoint->host_sites.count) return NULL;
  if (breakpoint->had_gpu_code) return xstrdup("its code is no longer loaded");
  if (location->kind == AT_ADDRESS) return xstrdup("no GPU code has been loaded at that address");
  if (location->kind == AT_LAUNCH)
    return xformat("no kernel%s%s has been loaded", location->name ? " that matches " : "",
                   location->name ? location->name : "");
  if (location->is_on_host)
    return location->kind == AT_LINE
               ? xformat("no host code from line %lu of %s has been loaded (lines need -g)", location->number,
                         path_base(location->name))
               : xformat("no host function named %s has been loaded", location->name);
  const char *on_host = breakpoint->condition ? "; with a condition, host code does not count" : "";
  if (location->kind == AT_FUNCTION)
    return xformat("no GPU function named %s has been loaded%s", location->name,
                   *on_host ? on_host : " (\"break -host\" searches the host's libraries)");
  if (breakpoint->file_was_seen)
    return xformat("line %lu of %s has no GPU code%s", location->number, path_base(location->name),
                   *on_host ? on_host : " (host lines need -g)");
  return xformat("no GPU code from %s has been loaded (lines need -lineinfo or -G)",
                 path_base(location->name));
}

void breakpoints_bind(Breakpoints *set, const Program *program) {
  VEC_EACH (breakpoint, set->list) {
    // An address means something only once its function is loaded, which can be long after its module.
    const bool retry = breakpoint->location.kind == AT_ADDRESS && !breakpoint->codes.count;
    bind(breakpoint, program, retry ? 0 : set->modules_bound, program->modules.count);
  }
  set->modules_bound = program->modules.count;
}

static bool is_in_unloaded_module(const Program *program, uint64_t pc) {
  const Code code = program_locate(program, pc);
  return code.function && code_module(code)->image->is_unloaded;
}

void breakpoints_unbind_unloaded(Breakpoints *set, const Program *program) {
  size_t gone = 0;
  for (size_t at = 0; at < set->modules_bound; at++) gone += program->modules.items[at]->image->is_unloaded;
  if (!gone) return;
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
  VEC_EACH (breakpoint, set->list)
    breakpoint->codes.count = breakpoint->host_sites.count = breakpoint->launches.count =
        breakpoint->waiting.count = 0;
  set->planted.count = set->launched.count = set->modules_bound = set->host_wishes = 0;
}

void breakpoints_reset(Breakpoints *set) {
  VEC_EACH (breakpoint, set->list) {
    breakpoint->had_gpu_code = breakpoint->file_was_seen = false;
    breakpoint->host_function = NULL;
    breakpoint->arrivals = breakpoint->passed = breakpoint->unseen_blocks = 0;
    breakpoint->hits_at_start = breakpoint->hits;
  }
}

static uint64_t trap_key(const Trap *trap) { return trap->pc ^ (uint64_t)trap->device << 56; }

static bool plant_exactly(Breakpoints *set, Target *target, const Traps *wanted, Error *error) {
  AUTO_FREE Index is_wanted = {0}, is_planted = {0};
  VEC_EACH (trap, *wanted) index_put(&is_wanted, trap_key(trap), 0);
  bool ok = true;
  size_t unused, kept = 0;
  VEC_EACH (trap, set->planted) {
    const bool stays = !trap->is_unloaded && index_find(&is_wanted, trap_key(trap), &unused);
    Error ignored;
    if (!stays && (target->control->set_breakpoint(target, trap->device, trap->pc, false,
                                                   trap->is_unloaded ? &ignored : error) ||
                   trap->is_unloaded))
      continue;
    ok &= stays;
    index_put(&is_planted, trap_key(trap), 0);
    set->planted.items[kept++] = *trap;
  }
  set->planted.count = kept;
  VEC_EACH (trap, *wanted) {
    if (index_find(&is_planted, trap_key(trap), &unused)) continue;
    index_put(&is_planted, trap_key(trap), 0);
    if (target->control->set_breakpoint(target, trap->device, trap->pc, true, error))
      VEC_PUSH(set->planted, *trap);
    else
      ok = false;
  }
  return ok;
}

bool breakpoints_plant(Breakpoints *set, Target *target, const Traps *extra, Error *error) {
  AUTO_FREE Traps wanted = {0};
  VEC_EACH (breakpoint, set->list) {
    if (!breakpoint_is_armed(set, breakpoint)) continue;
    VEC_EACH (code, breakpoint->codes) {
      const uint64_t pc = awaits_launch(set, *code) ? start_of(*code) : code_pc(*code);
      if (pc) VEC_PUSH(wanted, (Trap){.device = code_module(*code)->image->device, .pc = pc});
    }
  }
  VEC_EACH (trap, *extra) VEC_PUSH(wanted, *trap);
  return plant_exactly(set, target, &wanted, error);
}

bool breakpoints_lift(Breakpoints *set, Target *target, Error *error) {
  return plant_exactly(set, target, &(Traps){0}, error);
}
