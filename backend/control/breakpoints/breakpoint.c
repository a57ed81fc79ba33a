#include "backend/control/breakpoints/breakpoint.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

void breakpoint_bind(Breakpoint *breakpoint, const Program *program, size_t first, size_t end) {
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

static bool asks_about_gpu(const Expression *condition) {
  static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                      "$lane",     "$warp",    "$sm"};
  for (size_t at = 0; condition && at < COUNT_OF(names); at++)
    if (expression_uses_name(condition, names[at])) return true;
  return false;
}

bool breakpoint_asks_about_gpu(const Breakpoint *breakpoint) {
  return !breakpoint->location.is_on_host && asks_about_gpu(breakpoint->condition);
}

bool breakpoint_set_condition(Breakpoint *breakpoint, const char *text, size_t offset, Error *error) {
  text = arena_strdup(breakpoint->arena, text);
  const Expression *condition = text ? expression_parse(breakpoint->arena, text, error) : NULL;
  if (text && !condition) {
    if (error->column) error->column += offset;
    return false;
  }
  if (condition && expression_assigns(condition))
    return FAIL(error, "A condition cannot assign; == compares.");
  breakpoint->condition_text = text;
  breakpoint->condition = condition;
  return true;
}

bool breakpoint_set_printout(Breakpoint *breakpoint, const char *text, Error *error) {
  const Printout *printout = printout_parse(breakpoint->arena, text, error);
  if (!printout) return false;
  for (size_t at = 0; at < printout->count; at++)
    if (expression_assigns(printout->fields[at].expression))
      return FAIL(error, "A value to print cannot assign; == compares.");
  breakpoint->printout_text = arena_strdup(breakpoint->arena, text);
  breakpoint->printout = printout;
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

static bool parse(Breakpoint *breakpoint, const char *text, const char *current_file, Error *error) {
  char *copy = arena_strdup(breakpoint->arena, text);
  const char *condition = take_condition(copy);
  breakpoint->text = trim(copy);
  if (!code_location_parse(breakpoint->arena, breakpoint->text, current_file, &breakpoint->location, error))
    return false;
  return !condition || breakpoint_set_condition(breakpoint, condition, (size_t)(condition - copy), error);
}

bool breakpoint_init(Breakpoint *breakpoint, const char *text, const char *current_file, Error *error) {
  *breakpoint = (Breakpoint){.arena = arena_create(), .enabled = true};
  if (!parse(breakpoint, text, current_file, error)) {
    breakpoint_deinit(breakpoint);
    return false;
  }
  // A bare line would mean another place once the focus is in another file.
  const CodeLocation *location = &breakpoint->location;
  if (location->kind == AT_LINE)
    breakpoint->text = arena_format(breakpoint->arena, "%s%s:%lu", location->is_on_host ? "-host " : "",
                                    path_base(location->name), location->number);
  return true;
}

void breakpoint_deinit(Breakpoint *breakpoint) {
  VEC_FREE(breakpoint->codes);
  VEC_FREE(breakpoint->patched);
  VEC_FREE(breakpoint->launches);
  VEC_FREE(breakpoint->waiting);
  VEC_FREE(breakpoint->host_sites);
  strings_free(&breakpoint->commands);
  arena_release(breakpoint->arena);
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

size_t breakpoint_place_count(const Breakpoint *breakpoint) {
  return breakpoint->codes.count ? breakpoint->codes.count : breakpoint->host_sites.count;
}

const char *breakpoint_first_function(const Breakpoint *breakpoint) {
  if (breakpoint->codes.count) return function_name(breakpoint->codes.items->function);
  return breakpoint->host_sites.count ? breakpoint->host_function : NULL;
}

SourceLine breakpoint_first_place(const Breakpoint *breakpoint) {
  if (breakpoint->codes.count) return breakpoint_place(breakpoint, *breakpoint->codes.items);
  return breakpoint->host_sites.count ? breakpoint->host_place : (SourceLine){0};
}

uint64_t breakpoint_skipped(const Breakpoint *breakpoint) {
  if (!breakpoint->arrivals) return breakpoint->passed;
  const uint64_t hits = breakpoint->hits - breakpoint->hits_at_start;
  return breakpoint->arrivals - MIN(hits, breakpoint->arrivals);
}

static char *why_not_on_host(const CodeLocation *location) {
  if (location->kind != AT_LINE) return xformat("no host function named %s has been loaded", location->name);
  return xformat("no host code from line %lu of %s has been loaded (lines need -g)", location->number,
                 path_base(location->name));
}

// A function or a line could have been on the host too, unless its condition is about the GPU.
static const char *host_hint(const Breakpoint *breakpoint) {
  if (breakpoint_asks_about_gpu(breakpoint)) return "; with this condition, host code does not count";
  if (breakpoint->location.kind == AT_FUNCTION) return " (\"break -host\" searches the host's libraries)";
  return " (host lines need -g)";
}

char *breakpoint_pending_reason(const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  if (breakpoint->codes.count || breakpoint->host_sites.count || breakpoint->check.kind) return NULL;
  if (breakpoint->had_gpu_code || breakpoint->host_function) return xstrdup("its code is no longer loaded");
  if (location->kind == AT_ADDRESS) return xstrdup("no GPU code has been loaded at that address");
  if (location->kind == AT_LAUNCH && location->name)
    return xformat("no kernel that matches %s has been loaded", location->name);
  if (location->kind == AT_LAUNCH) return xstrdup("no kernel has been loaded");
  if (location->is_on_host) return why_not_on_host(location);
  if (location->kind == AT_FUNCTION)
    return xformat("no GPU function named %s has been loaded%s", location->name, host_hint(breakpoint));
  if (breakpoint->file_was_seen)
    return xformat("line %lu of %s has no GPU code%s", location->number, path_base(location->name),
                   host_hint(breakpoint));
  return xformat("no GPU code from %s has been loaded (lines need -lineinfo or -G)",
                 path_base(location->name));
}

static ThreadId *find_launch(const Breakpoint *breakpoint, ThreadId thread) {
  VEC_EACH (launch, breakpoint->launches)
    if (launch->grid == thread.grid && launch->device == thread.device) return launch;
  return NULL;
}

void breakpoint_note_launch(Breakpoint *breakpoint, ThreadId thread) {
  ThreadId *known = find_launch(breakpoint, thread);
  if (known)
    *known = thread;
  else
    VEC_PUSH(breakpoint->launches, thread);
}

// A warp that is at its kernel's start for the second time belongs to another replay.
bool breakpoint_has_stopped_launch(const Breakpoint *breakpoint, Thread thread) {
  const ThreadId *stopped = find_launch(breakpoint, thread_id(thread));
  if (!stopped || breakpoint->check.kind) return stopped;
  const uint64_t warp = dim3_flatten(stopped->thread, thread.grid->block_dim) / WARP_SIZE;
  return !dim3_equal(stopped->block, thread.warp->block) || warp != thread.warp->first_thread / WARP_SIZE;
}

bool breakpoint_forget_ended_launches(Breakpoint *breakpoint, const GpuState *gpu) {
  const size_t before = breakpoint->launches.count;
  for (size_t at = before; at--;)
    if (!gpu_state_grid(gpu, breakpoint->launches.items[at])) VEC_REMOVE(breakpoint->launches, at);
  return breakpoint->launches.count < before;
}
