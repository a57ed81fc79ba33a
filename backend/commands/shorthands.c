#include "backend/commands/shorthands.h"

#include <ctype.h>

#include "backend/base/file.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/host_places.h"
#include "backend/commands/locations.h"

static bool add_integer(const Call *call, Span span, Text *text) {
  AUTO_FOCUSED Focused focused = {0};
  Value value;
  Number number;
  if (!evaluate_span(call, &focused, span, &value)) return false;
  if (!type_is_integral(value.type) || value_number(&focused.context, value, &number) != KNOWN)
    return FAIL(call->error, "%.*s is not a known integer.", (int)span.length, span.start);
  text_add(text, integer_label(number.integer, true).text);
  return true;
}

// In the first `length` characters of the arguments.
static char *with_variables_read(const Call *call, size_t length) {
  AUTO_FREE Text text = {0};
  const char *at = call->arguments;
  for (const char *dollar; (dollar = strchr(at, '$')) && dollar < call->arguments + length;) {
    text_append(&text, at, (size_t)(dollar - at));
    for (at = dollar; expression_is_name_part(*at);) at++;
    if (!add_integer(call, (Span){.start = dollar, .length = (size_t)(at - dollar)}, &text)) return NULL;
  }
  return xformat("%s%s", text_string(&text), at);
}

// A range stands for those of its numbers that are in use. If none is, its first gets the error.
static void add_range(const Debugger *debugger, ArgumentKind takes, uint64_t first, uint64_t last,
                      Text *text) {
  AUTO_FREE Addresses used = {0};
  if (takes == TAKES_DISPLAYS) {
    VEC_EACH (display, debugger->displays) VEC_PUSH(used, display->id);
  } else {
    VEC_EACH (breakpoint, debugger->breakpoints.list) VEC_PUSH(used, breakpoint->id);
  }
  const size_t before = text->length;
  VEC_EACH (id, used)
    if (*id && *id >= first && *id <= last) text_printf(text, " %lu", *id);
  if (text->length == before) text_printf(text, " %lu", first);
}

static char *with_ranges_listed(const Call *call, ArgumentKind takes) {
  AUTO_FREE char *words = with_variables_read(call, strlen(call->arguments));
  if (!words) return NULL;
  AUTO_FREE Text text = {0};
  char *cursor = words;
  for (char *word; (word = next_word(&cursor));) {
    char *dash;
    const uint64_t first = strtoull(word, &dash, 10);
    uint64_t last;
    if (isdigit((unsigned char)*word) && *dash == '-' && parse_number(dash + 1, &last) && first <= last)
      add_range(call->debugger, takes, first, last, &text);
    else if (word != words || !same_text(word, "breakpoints"))
      text_printf(&text, " %s", word);
  }
  return xstrdup(skip_spaces(text_string(&text)));
}

static char *relative_line(const Call *call, const char *place) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open_either(&focused, call->debugger->inferior, call->error)) return NULL;
  const SourceLine here =
      focused.stack.host ? host_line(call->debugger) : place_line(&context_frame(&focused.context)->place);
  if (!here.file) return FAIL_NULL(call->error, "The focused code has no line to count from.");
  const int64_t offset = CLAMP(strtoll(place, NULL, 10), INT32_MIN, INT32_MAX);
  return xformat("\"%s\":%ld", here.file, MAX(1, here.line + offset));
}

static char *computed_address(const Call *call, Span expression) {
  AUTO_FOCUSED Focused focused = {0};
  Address address;
  return evaluate_address(call, &focused, expression, &address, NULL) ? xformat("*0x%lx", address.offset)
                                                                      : NULL;
}

// "-source FILE -line N" or "-function NAME". NULL if it is neither.
static char *from_flags(const char *place) {
  AUTO_FREE char *words = xstrdup(place);
  const char *file = NULL, *line = NULL;
  char *cursor = words;
  for (const char *flag; (flag = next_word(&cursor));) {
    if (strlen(flag) > 1 && starts_with("-function", flag)) return xstrdup(skip_spaces(cursor));
    if (strlen(flag) > 1 && starts_with("-source", flag))
      file = next_word(&cursor);
    else if (same_text(flag, "-line"))
      line = next_word(&cursor);
    else if (!same_text(flag, "-qualified"))
      return NULL;
  }
  if (!line) return NULL;
  return file ? xformat("%s:%s", file, line) : xstrdup(line);
}

// Functions are known by their names alone, so the place is then that of every overload.
static void drop_parameters(char *place) {
  char *at = place + strlen(place);
  if (at == place || at[-1] != ')') return;
  for (int depth = 0; at > place;) {
    at--;
    depth += (*at == ')') - (*at == '(');
    if (!depth) break;
  }
  const size_t length = (size_t)(at - place), word = strlen("operator");
  if (length && !(length >= word && starts_with(at - word, "operator"))) *at = '\0';
}

// FILE:FUNCTION is FUNCTION, if that is in the file. Any other place stays as it is.
static const char *without_file(const Call *call, const char *place) {
  const char *colon = strchr(place, ':'), *dot = strchr(place, '.');
  const bool names_function =
      colon && dot && dot < colon && (isalpha((unsigned char)colon[1]) || colon[1] == '_');
  if (!names_function || strpbrk(colon, "./\"'")) return place;

  AUTO_ARENA Arena *arena = arena_create();
  Error ignored;
  Call search = *call;
  search.error = &ignored;
  Code code;
  SourceLine found;
  if (!find_location(&search, arena, colon + 1, true, &code, &found) || !found.file) return place;
  return path_ends_with(found.file, arena_strndup(arena, place, (size_t)(colon - place))) ? colon + 1 : place;
}

char *spell_out_place(const Call *call, const char *start, size_t length) {
  AUTO_FREE char *copy = xstrndup(start, length);
  const char *place = trim(copy);
  uint64_t offset;
  if (*place && strchr("+-", *place) && parse_number(place + 1, &offset)) return relative_line(call, place);
  if (*place == '*' && strchr(place, '$')) {
    const size_t star = strcspn(start, "*") + 1;
    return computed_address(call, (Span){.start = start + star, .length = length - star});
  }
  AUTO_FREE char *flagged = *place == '-' ? from_flags(place) : NULL;
  if (*place == '-' && !flagged) return xstrdup(place);
  char *plain = xstrdup(flagged ? flagged : place);
  drop_parameters(plain);
  const char *name = without_file(call, plain);
  memmove(plain, name, strlen(name) + 1);
  return plain;
}

// Up to the first of the keywords that may follow a place.
static size_t place_length(const char *text) {
  static const char *const keywords[] = {"if", "warp", "block", "thread"};
  for (const char *word = text; *word; word = skip_spaces(word + span_unquoted(word, " \t"))) {
    const size_t length = strcspn(word, " \t(");
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
      if (length == strlen(keywords[i]) && starts_with(word, keywords[i])) return (size_t)(word - text);
  }
  return strlen(text);
}

static char *with_place_spelled_out(const Call *call) {
  size_t length = place_length(call->arguments);
  while (length && isspace((unsigned char)call->arguments[length - 1])) length--;
  AUTO_FREE char *place = spell_out_place(call, call->arguments, length);
  return place ? xformat("%s%s", place, call->arguments + length) : NULL;
}

// "thread 1" would pass for part of a function's name, and the breakpoint would wait for ever.
static bool check_is_for_all_threads(const Call *call) {
  const char *keyword = call->arguments + place_length(call->arguments),
             *rest = keyword + strcspn(keyword, " (");
  return starts_with(keyword, "if") || !isdigit((unsigned char)rest[strspn(rest, " (")]) ||
         FAIL(call->error,
              "A breakpoint is for all threads; give it a condition, as in \"if threadIdx.x == 1\".");
}

char *spell_out_arguments(const Call *call, const Command *command) {
  if (strstr(command->usage, "[N...]")) return with_ranges_listed(call, command->takes);
  switch (command->takes) {
    case TAKES_WORDS:
    case TAKES_COORDINATES:
    case TAKES_BREAKPOINT: return with_variables_read(call, strlen(call->arguments));
    case TAKES_CONDITION:
    case TAKES_COMMAND_LIST: return with_variables_read(call, *call->arguments == '$');
    case TAKES_PLACE: return with_place_spelled_out(call);
    case TAKES_BREAKPOINT_PLACE: return check_is_for_all_threads(call) ? with_place_spelled_out(call) : NULL;
    default: return xstrdup(call->arguments);
  }
}
