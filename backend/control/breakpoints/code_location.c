#include "backend/control/breakpoints/code_location.h"

#include <ctype.h>
#include <fnmatch.h>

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

static bool parse_place(Arena *arena, const char *text, const char *current_file, CodeLocation *location,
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

bool code_location_parse(Arena *arena, const char *text, const char *current_file, CodeLocation *location,
                         Error *error) {
  char *rest = trim(arena_strdup(arena, text));
  const char *flag = *rest == '-' ? next_word(&rest) : NULL;
  if (same_text(flag, "-launch")) {
    const char *pattern = unquote(trim(rest));
    *location = (CodeLocation){.kind = AT_LAUNCH, .name = *pattern ? pattern : NULL};
    return true;
  }
  if (flag && !same_text(flag, "-host"))
    return FAIL(error, "There is no %s; there are -launch and -host.", flag);
  if (!parse_place(arena, rest, current_file, location, error)) return false;
  location->is_on_host = flag;
  return !flag || location->kind == AT_LINE || (location->kind == AT_FUNCTION && !location->has_offset) ||
         FAIL(error, "On the host, a place is a function or FILE:LINE.");
}

bool kernel_name_matches(const char *name, const char *pattern) {
  if (!pattern) return true;
  return strpbrk(pattern, "*?[") ? fnmatch(pattern, name, 0) == 0 : strstr(name, pattern) != NULL;
}

static void find_offset(const CodeLocation *location, Module *module, Codes *found) {
  AUTO_FREE Codes starts = {0};
  find_function(module, location->name, &starts);
  VEC_EACH (start, starts)
    if (start->address == function_body(start->function).address && location->number < start->function->size)
      VEC_PUSH(*found, code_in(module, start->function->start + location->number));
}

uint32_t code_location_find(const CodeLocation *location, Module *module, Codes *found) {
  if (location->is_on_host) return 0;
  switch (location->kind) {
    case AT_LINE: return find_line(module, location->name, (uint32_t)location->number, found);
    case AT_FUNCTION:
      if (location->has_offset)
        find_offset(location, module, found);
      else
        find_function(module, location->name, found);
      break;
    case AT_LAUNCH:
      VEC_EACH (function, module->functions)
        if (function->is_kernel &&
            (!location->name || kernel_name_matches(function_name(function), location->name)))
          VEC_PUSH(*found, function_body(function));
      break;
    case AT_ADDRESS:
      VEC_EACH (section, module->sections) {
        const Code code = section->load && location->number - section->load < section->code.size
                              ? code_in(module, section->link + (location->number - section->load))
                              : (Code){0};
        if (code.function) VEC_PUSH(*found, code);
      }
      break;
    case AT_CHECK: break;
  }
  return 0;
}
