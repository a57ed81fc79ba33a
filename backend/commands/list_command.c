// The `list` command.
#include "backend/base/file.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/locations.h"
#include "backend/commands/output.h"
#include "backend/commands/shorthands.h"

// The lines may reach past either end of the file.
typedef struct {
  const char *file;
  int64_t first, last;
  uint32_t marked;  // the line that was asked for, or 0
} Stretch;

static bool find_source_line(const Call *call, Arena *arena, Span span, const char *file, SourceLine *place) {
  AUTO_FREE char *text = spell_out_place(call, span.start, span.length);
  uint64_t number;
  if (text && file && parse_number(text, &number) && number <= UINT32_MAX) {
    *place = (SourceLine){.file = file, .line = (uint32_t)number};
    return true;
  }
  Code code;
  if (!text || !find_location(call, arena, text, true, &code, place)) return false;
  return place->file ||
         FAIL(call->error, "This code has no line information; build it with -lineinfo or -G.");
}

static bool find_around(const Call *call, Arena *arena, Span span, Stretch *stretch) {
  const int64_t size = (int64_t)call->debugger->preferences.list_size;
  SourceLine place;
  if (!span.length && call->debugger->inferior->state == RUN_NOT_STARTED) span = span_of("main");
  if (!find_source_line(call, arena, span, NULL, &place)) return false;
  const int64_t first = place.line - size / 2;
  *stretch = (Stretch){.file = place.file, .first = first, .last = first + size - 1, .marked = place.line};
  return true;
}

static bool is_blank(Span span) { return skip_spaces(span.start) >= span.start + span.length; }

static bool find_between(const Call *call, Arena *arena, Span from, Span to, Stretch *stretch) {
  const int64_t size = (int64_t)call->debugger->preferences.list_size;
  SourceLine first = {0}, last = {0};
  if (is_blank(from) && is_blank(to))
    return FAIL(call->error, "Give a line before the comma, after it, or both.");
  if (!is_blank(from) && !find_source_line(call, arena, from, NULL, &first)) return false;
  uint64_t count;
  const char *end = skip_spaces(to.start);
  if (first.file && *end == '+' && parse_number(end + 1, &count))
    last = (SourceLine){.file = first.file,
                        .line = (uint32_t)MIN(first.line + MIN(count, UINT32_MAX), UINT32_MAX)};
  else if (!is_blank(to) && !find_source_line(call, arena, to, first.file, &last))
    return false;

  if (first.file && last.file && (!same_text(first.file, last.file) || last.line < first.line))
    return FAIL(call->error, "The second line must come after the first, in the same file.");
  *stretch = (Stretch){.file = first.file ? first.file : last.file,
                       .first = first.file ? first.line : last.line - size + 1,
                       .last = last.file ? last.line : first.line + size - 1};
  return true;
}

// A template's arguments have commas too.
static const char *dividing_comma(const char *text) {
  int depth = 0;
  for (const char *at = text; *(at += span_unquoted(at, ",<>()")); at++) {
    if (*at == ',' && depth <= 0) return at;
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
  }
  return NULL;
}

static bool find_stretch(const Call *call, Arena *arena, Stretch *stretch) {
  const Debugger *debugger = call->debugger;
  const ListedLines *before = &debugger->listed;
  const char *text = call->arguments, *comma = dividing_comma(text);
  if (comma)
    return find_between(call, arena, (Span){.start = text, .length = (size_t)(comma - text)},
                        span_of(comma + 1), stretch);

  const bool goes_back = same_text(text, "-");
  // On the screen, a `list` that comes later is the way back to the focus.
  const bool follows_list =
      !debugger->presentation.has_screen || before->command_serial + 1 == debugger->command_serial;
  const bool goes_on = same_text(text, "+") || (!*text && follows_list);
  const bool holds = before->file && before->focus_serial == debugger->presentation.focus_serial;
  const bool names_place = !goes_back && !goes_on && !same_text(text, ".");
  if (holds && (goes_back || goes_on))
    *stretch =
        (Stretch){.file = arena_strdup(arena, before->file), .first = before->first, .last = before->last};
  else if (!find_around(call, arena, (Span){.start = text, .length = names_place ? strlen(text) : 0},
                        stretch))
    return false;

  const int64_t size = (int64_t)debugger->preferences.list_size;
  if (goes_back && stretch->first <= 1)
    return FAIL(call->error, "That was the start of %s.", path_base(stretch->file));
  if (goes_back)
    *stretch = (Stretch){.file = stretch->file, .first = stretch->first - size, .last = stretch->first - 1};
  if (goes_on && holds)
    *stretch = (Stretch){.file = stretch->file, .first = stretch->last + 1, .last = stretch->last + size};
  return true;
}

bool handle_list(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_ARENA Arena *arena = arena_create();
  Stretch stretch;
  if (!find_stretch(call, arena, &stretch)) return false;
  const SourceText *source = sources_load(&debugger->sources, stretch.file);
  if (source->problem) return FAIL(call->error, "%s", source->problem);
  const uint32_t first = (uint32_t)MAX(stretch.first, 1),
                 last = (uint32_t)MIN(stretch.last, (int64_t)source->count);
  const uint32_t shown = stretch.marked ? stretch.marked : first;
  if (shown > source->count)
    return FAIL(call->error, "%s has only %zu lines.", path_base(stretch.file), source->count);

  json_put(call->fields, "file", json_of_text(stretch.file));
  json_put(call->fields, "line", json_of_line(shown));
  json_put(call->fields, "note", json_of_text(source->note));
  json_t *list = json_put_list(call->fields, "lines");
  for (uint32_t line = first; line <= last; line++) {
    json_array_append_new(
        list, json_pack("{soso}", "line", json_of_line(line), "text", json_of_text(source->lines[line - 1])));
    text_add_source_line(call->text, line == stretch.marked ? "=>" : "", line, source->lines[line - 1]);
  }

  const bool is_at_focus = stretch.marked && (!*call->arguments || same_text(call->arguments, "."));
  presentation_list(&debugger->presentation, is_at_focus ? NULL : source->path, shown);
  free(debugger->listed.file);
  debugger->listed = (ListedLines){.file = xstrdup(source->path),
                                   .first = first,
                                   .last = last,
                                   .focus_serial = debugger->presentation.focus_serial,
                                   .command_serial = debugger->command_serial};
  return true;
}
