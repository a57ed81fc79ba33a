// Finds where a host function or line begins.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/host_file_internal.h"

typedef struct {
  uint64_t address;
  uint32_t line;
  const char *source;
} Row;

// Gives the rows that begin a statement, and skips the rest.
static bool next_row(Dwarf_Die *unit, size_t *at, Row *row) {
  Dwarf_Lines *lines;
  size_t count = 0;
  dwarf_getsrclines(unit, &lines, &count);
  while (*at < count) {
    Dwarf_Line *entry = dwarf_onesrcline(lines, (*at)++);
    bool is_statement = false, is_end = true;
    int line = 0;
    dwarf_linebeginstatement(entry, &is_statement);
    dwarf_lineendsequence(entry, &is_end);
    dwarf_lineno(entry, &line);
    *row = (Row){.line = (uint32_t)line, .source = dwarf_linesrc(entry, NULL, NULL)};
    if (is_statement && !is_end && row->source && dwarf_lineaddr(entry, &row->address) == 0) return true;
  }
  return false;
}

// The first statement after the function's own heading, as long as no branch can have come before it.
static uint64_t body_of(const HostFile *file, HostSymbol function) {
  enum { LONGEST_PROLOGUE = 96 };
  Dwarf_Die unit;
  if (!host_unit_at(file, function.start, &unit)) return function.start;
  uint32_t heading = 0;
  Row row;
  for (size_t at = 0; next_row(&unit, &at, &row);) {
    if (row.address - function.start >= MIN(function.size, LONGEST_PROLOGUE)) continue;
    if (heading && row.line != heading) return row.address;
    heading = row.line;
  }
  return function.start;
}

static const Addresses *recall(const HostFile *file, const char *question) {
  size_t at;
  if (!index_find(&file->answer_index, bytes_hash(bytes_of_text(question)), &at)) return NULL;
  return strcmp(file->answers.items[at].question, question) == 0 ? &file->answers.items[at].found : NULL;
}

static Addresses *new_answer(HostFile *file, const char *question) {
  index_put(&file->answer_index, bytes_hash(bytes_of_text(question)), file->answers.count);
  VEC_PUSH(file->answers, (HostAnswer){.question = xstrdup(question)});
  return &file->answers.items[file->answers.count - 1].found;
}

static void search_functions(const HostFile *file, const char *wanted, bool anywhere, Addresses *found) {
  AUTO_FREE char *bare = xstrndup(wanted, strcspn(wanted, "<( "));
  AUTO_FREE char *last = name_last_identifier(wanted);
  HostSymbol symbol;
  for (int at = 0; host_next_function(file, &at, &symbol);) {
    // The parts that the optimiser splits off, such as "main.cold", are not the function's start.
    if (!strstr(symbol.name, last) || strstr(symbol.name, ".cold")) continue;
    AUTO_FREE char *name = demangle_name(symbol.name);
    Dwarf_Die unit;
    const bool matches = strcmp(symbol.name, wanted) == 0 ||
                         (name_matches(name, wanted) &&
                          (anywhere || starts_with(name, bare) || host_unit_at(file, symbol.start, &unit)));
    if (matches && !host_symbol_is_stub(file, symbol.name)) addresses_add(found, body_of(file, symbol));
  }
}

void host_file_find_function(HostFile *file, const char *name, bool anywhere, Addresses *found) {
  if (!anywhere && !file->is_program && !file->has_gpu_code && !file->dwarf) return;
  AUTO_FREE char *question = xformat("%s %s", anywhere ? "anywhere" : "function", name);
  if (!recall(file, question)) search_functions(file, name, anywhere, new_answer(file, question));
  VEC_EACH (address, *recall(file, question)) VEC_PUSH(*found, *address);
}

static bool is_source(Dwarf_Die *unit, const char *name, const char *wanted) {
  if (!name || strcmp(path_base(name), path_base(wanted)) != 0) return false;
  AUTO_FREE char *path = host_source_path(unit, name);
  return path_ends_with(path, wanted);
}

static bool unit_has_source(Dwarf_Die *unit, const char *wanted) {
  Dwarf_Files *sources;
  size_t count = 0;
  dwarf_getsrcfiles(unit, &sources, &count);
  for (size_t at = 0; at < count; at++)
    if (is_source(unit, dwarf_filesrc(sources, at, NULL, NULL), wanted)) return true;
  return false;
}

// Tells the copies of a line apart by the calls that they are inlined at. 0 for one in a kernel's stub.
static uint64_t copy_at(HostFile *file, uint64_t address) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(file, address, arena, &frames);
  uint64_t key = host_function_at(file, address).start;
  if (frames.items->is_cuda) return 0;
  for (size_t at = 1; key && at < frames.count; at++) key = key * 31 + frames.items[at].place.line;
  return key;
}

static void search_lines(HostFile *file, const char *source, uint32_t line, Addresses *found) {
  AUTO_FREE Addresses copies = {0};
  Dwarf_Die unit;
  for (Dwarf_CU *each = NULL; dwarf_get_units(file->dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;) {
    if (!unit_has_source(&unit, source)) continue;
    Row row;
    for (size_t at = 0; next_row(&unit, &at, &row);) {
      const uint64_t copy =
          row.line == line && is_source(&unit, row.source, source) ? copy_at(file, row.address) : 0;
      if (!copy || addresses_contain(&copies, copy)) continue;
      VEC_PUSH(copies, copy);
      VEC_PUSH(*found, row.address);
    }
  }
}

void host_file_find_line(HostFile *file, const char *source, uint32_t line, Addresses *found) {
  if (!file->dwarf) return;
  AUTO_FREE char *question = xformat("line %u %s", line, source);
  if (!recall(file, question)) search_lines(file, source, line, new_answer(file, question));
  VEC_EACH (address, *recall(file, question)) VEC_PUSH(*found, *address);
}
