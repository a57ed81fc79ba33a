#include "backend/control/breakpoints.h"

#include <ctype.h>

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

static bool parse_line(Arena *arena, const char *file, const char *line, CodeLocation *location,
                       Error *error) {
  *location = (CodeLocation){.kind = AT_LINE};
  if (!parse_number(line, &location->number) || !location->number || location->number > UINT32_MAX)
    return FAIL(error, "\"%s\" is not a line number.", line);
  if (!file || !*file) return FAIL(error, "Say which file line %s is in, as FILE:%s.", line, line);
  AUTO_FREE char *path = path_join("", file);
  const char *tail = path;
  while (starts_with(tail, "../")) tail += strlen("../");
  location->name = arena_strdup(arena, tail);
  return true;
}

static char *unquote(char *text) {
  const size_t length = strlen(text);
  if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text) return text;
  text[length - 1] = '\0';
  return text + 1;
}

bool code_location_parse(Arena *arena, const char *text, const char *current_file, CodeLocation *location,
                         Error *error) {
  char *whole = unquote(trim(arena_strdup(arena, text)));
  char *colon = strrchr(whole, ':'), *plus = strrchr(whole, '+');
  if (colon && (colon == whole || colon[-1] != ':')) {
    *colon = '\0';
    return parse_line(arena, unquote(trim(whole)), trim(colon + 1), location, error);
  }
  if (isdigit((unsigned char)*whole) && !starts_with(whole, "0x"))
    return parse_line(arena, current_file, whole, location, error);
  *location = (CodeLocation){.kind = AT_ADDRESS};
  const char *name = skip_spaces(whole + (*whole == '*'));
  if (!isdigit((unsigned char)*name)) {
    location->has_offset = plus && parse_number(skip_spaces(plus + 1), &location->number);
    if (location->has_offset) *plus = '\0';
    location->kind = AT_FUNCTION;
    location->name = trim(whole + (name - whole));
    if (!*location->name) return FAIL(error, "Give a place: a function, FILE:LINE or *ADDRESS.");
    if (strchr(name, '.') && !strchr(name, '<'))
      return FAIL(error, "A file needs a line, as in %s:12.", name);
  } else if (!parse_number(name, &location->number)) {
    return FAIL(error, "\"%s\" is not an address.", name);
  }
  return location->number % INSTRUCTION_SIZE == 0 ||
         FAIL(error, "No instruction starts there: they are %d bytes each.", INSTRUCTION_SIZE);
}

static void find_offset(const CodeLocation *location, Module *module, Codes *found) {
  AUTO_FREE Codes starts = {0};
  find_function(module, location->name, &starts);
  VEC_EACH (start, starts)
    if (start->address == function_body(start->function).address && location->number < start->function->size)
      VEC_PUSH(*found, code_in(module, start->function->start + location->number));
}

uint32_t code_location_find(const CodeLocation *location, Module *module, Codes *found) {
  switch (location->kind) {
    case AT_LINE: return find_line(module, location->name, (uint32_t)location->number, found);
    case AT_FUNCTION:
      if (location->has_offset)
        find_offset(location, module, found);
      else
        find_function(module, location->name, found);
      break;
    case AT_ANY_KERNEL:
      VEC_EACH (function, module->functions)
        if (function->is_kernel) VEC_PUSH(*found, function_body(function));
      break;
    case AT_ADDRESS:
      VEC_EACH (section, module->sections) {
        const Code code = section->load && location->number - section->load < section->code.size
                              ? code_in(module, section->link + (location->number - section->load))
                              : (Code){0};
        if (code.function) VEC_PUSH(*found, code);
      }
      break;
  }
  return 0;
}

static void bind(Breakpoint *breakpoint, const Program *program, size_t first, size_t end) {
  const CodeLocation *location = &breakpoint->location;
  for (size_t at = first; at < end; at++) {
    Module *module = program->modules.items[at];
    if (module->image->is_system) continue;
    const uint32_t line = code_location_find(location, module, &breakpoint->codes);
    if (line) breakpoint->bound_line = line;
    breakpoint->file_was_seen |= location->kind == AT_LINE && find_file(module, location->name);
  }
  breakpoint->was_bound |= breakpoint->codes.count > 0;
}

static bool parse_condition(Breakpoint *breakpoint, const char *whole, const char *condition, Error *error) {
  breakpoint->condition_text = condition;
  breakpoint->condition = expression_parse(breakpoint->arena, condition, error);
  if (!breakpoint->condition && error->column) error->column += (size_t)(condition - whole);
  return breakpoint->condition && (!expression_assigns(breakpoint->condition) ||
                                   FAIL(error, "A condition cannot assign; == compares."));
}

// Cuts " if CONDITION" off the text.
static const char *take_condition(char *text) {
  for (char *at = text; (at = strstr(at, "if")); at++) {
    if ((at > text && at[-1] != ' ') || (at[2] && at[2] != ' ' && at[2] != '(')) continue;
    *at = '\0';
    return skip_spaces(at + 2);
  }
  return NULL;
}

Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, Error *error) {
  Breakpoint breakpoint = {.arena = arena_create(), .enabled = true};
  char *copy = arena_strdup(breakpoint.arena, text);
  const char *condition = take_condition(copy);
  breakpoint.text = trim(copy);
  if (!code_location_parse(breakpoint.arena, breakpoint.text, current_file, &breakpoint.location, error) ||
      (condition && !parse_condition(&breakpoint, copy, condition, error))) {
    arena_release(breakpoint.arena);
    return NULL;
  }
  if (breakpoint.location.kind == AT_LINE)
    breakpoint.text = arena_format(breakpoint.arena, "%s:%lu", path_base(breakpoint.location.name),
                                   breakpoint.location.number);
  breakpoint.id = ++set->last_id;
  bind(&breakpoint, program, 0, set->modules_bound);
  VEC_PUSH(set->list, breakpoint);
  return &set->list.items[set->list.count - 1];
}

void breakpoints_add_first_kernel(Breakpoints *set) {
  if (!breakpoints_find(set, 0))
    VEC_PUSH(
        set->list,
        (Breakpoint){
            .text = "the first kernel", .location.kind = AT_ANY_KERNEL, .enabled = true, .temporary = true});
}

Breakpoint *breakpoints_find(const Breakpoints *set, uint64_t id) {
  VEC_EACH (breakpoint, set->list)
    if (breakpoint->id == id) return breakpoint;
  return NULL;
}

void breakpoints_remove(Breakpoints *set, Breakpoint *breakpoint) {
  VEC_FREE(breakpoint->codes);
  arena_release(breakpoint->arena);
  VEC_REMOVE(set->list, (size_t)(breakpoint - set->list.items));
}

void breakpoints_deinit(Breakpoints *set) {
  while (set->list.count) breakpoints_remove(set, set->list.items);
  VEC_FREE(set->list);
  VEC_FREE(set->planted);
}

bool breakpoint_is_at(const Breakpoint *breakpoint, uint64_t pc) {
  VEC_EACH (code, breakpoint->codes)
    if (code_pc(*code) == pc) return true;
  return false;
}

size_t breakpoint_level(const Breakpoint *breakpoint, const Places *places) {
  const CodeLocation *location = &breakpoint->location;
  for (size_t at = 0; at < places->count; at++) {
    const Place *place = &places->items[at];
    if (location->kind == AT_LINE && place->line == breakpoint->bound_line && place->file &&
        path_ends_with(place->file->path, location->name))
      return at;
    if (location->kind == AT_FUNCTION && name_matches(place->function, location->name)) return at;
    if (location->kind == AT_ANY_KERNEL && !place->inlined) return at;
  }
  return 0;
}

SourceLine breakpoint_place(const Breakpoint *breakpoint, Code code) {
  AUTO_FREE Places places = {0};
  places_at(code, &places);
  return places.count ? place_line(&places.items[breakpoint_level(breakpoint, &places)]) : (SourceLine){0};
}

Addresses breakpoints_pcs(const Breakpoints *set) {
  Addresses pcs = {0};
  VEC_EACH (breakpoint, set->list)
    VEC_EACH (code, breakpoint->codes)
      if (breakpoint->enabled && code_pc(*code)) VEC_PUSH(pcs, code_pc(*code));
  return pcs;
}

char *breakpoint_pending_reason(const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  if (location->kind == AT_ADDRESS) return xstrdup("no GPU code has been loaded at that address");
  if (location->kind != AT_LINE) return xformat("no GPU function named %s has been loaded", location->name);
  if (breakpoint->file_was_seen)
    return xformat("line %lu of %s has no GPU code", location->number, path_base(location->name));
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

void breakpoints_unbind(Breakpoints *set, Target *target) {
  Error ignored;
  VEC_EACH (breakpoint, set->list) breakpoint->codes.count = 0;
  VEC_EACH (trap, set->planted)
    if (target) target->control->set_breakpoint(target, trap->device, trap->pc, false, &ignored);
  set->planted.count = set->modules_bound = 0;
}

bool breakpoints_plant(Breakpoints *set, Target *target, const Traps *extra, Error *error) {
  AUTO_FREE Traps wanted = {0};
  AUTO_FREE Index is_wanted = {0}, is_planted = {0};
  VEC_EACH (breakpoint, set->list)
    VEC_EACH (code, breakpoint->codes)
      if (breakpoint->enabled && code_pc(*code))
        VEC_PUSH(wanted, (Trap){code_module(*code)->image->device, code_pc(*code)});
  VEC_EACH (trap, *extra) VEC_PUSH(wanted, *trap);
  VEC_EACH (trap, wanted) index_put(&is_wanted, trap->pc, 0);

  bool ok = true;
  size_t unused, kept = 0;
  VEC_EACH (trap, set->planted) {
    const bool stays = index_find(&is_wanted, trap->pc, &unused);
    if (!stays && target->control->set_breakpoint(target, trap->device, trap->pc, false, error)) continue;
    ok &= stays;
    index_put(&is_planted, trap->pc, 0);
    set->planted.items[kept++] = *trap;
  }
  set->planted.count = kept;
  VEC_EACH (trap, wanted) {
    if (index_find(&is_planted, trap->pc, &unused)) continue;
    index_put(&is_planted, trap->pc, 0);
    if (target->control->set_breakpoint(target, trap->device, trap->pc, true, error))
      VEC_PUSH(set->planted, *trap);
    else
      ok = false;
  }
  return ok;
}
