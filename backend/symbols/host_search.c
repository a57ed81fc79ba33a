// Finds where a host function or line begins.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/host_file_internal.h"

// It may be on the function's heading. The next line would do no better, since a branch can come before it.
uint64_t host_function_body(const HostFile *file, HostSymbol function) {
  Dwarf_Die unit;
  if (!host_unit_at(file, function.start, &unit)) return function.start;
  return host_prologue_end(&unit, function.start, function.start + function.size);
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
    if (matches && !host_symbol_is_stub(file, symbol.name))
      addresses_add(found, host_function_body(file, symbol));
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
    HostRow row;
    for (size_t at = 0; host_next_statement(&unit, &at, &row);) {
      const uint64_t copy =
          row.line == line && is_source(&unit, row.source, source) ? copy_at(file, row.address) : 0;
      if (!copy || addresses_contain(&copies, copy)) continue;
      VEC_PUSH(copies, copy);
      // On a function's heading, its arguments have yet to be stored.
      const HostSymbol function = host_function_at(file, row.address);
      const uint64_t end = function.start + function.size;
      VEC_PUSH(*found,
               row.address == function.start ? host_prologue_end(&unit, row.address, end) : row.address);
    }
  }
}

// The first line after this one that has code, in a function that begins before it; or 0.
static uint32_t next_line_with_code(HostFile *file, const char *source, uint32_t line) {
  uint32_t nearest = 0;
  bool is_inside = false;
  Dwarf_Die unit;
  for (Dwarf_CU *each = NULL; dwarf_get_units(file->dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;) {
    if (!unit_has_source(&unit, source)) continue;
    HostRow row;
    for (size_t at = 0; host_next_statement(&unit, &at, &row);) {
      if (row.line <= line || (nearest && row.line > nearest) || !is_source(&unit, row.source, source))
        continue;
      if (row.line != nearest) is_inside = true;
      nearest = row.line;
      is_inside &= host_function_at(file, row.address).start != row.address;
    }
  }
  return is_inside ? nearest : 0;
}

void host_file_find_line(HostFile *file, const char *source, uint32_t line, bool is_for_host,
                         Addresses *found) {
  if (!file->dwarf) return;
  const bool may_move = is_for_host || !file->has_gpu_code;
  AUTO_FREE char *question = xformat("%s %u %s", may_move ? "from" : "line", line, source);
  if (!recall(file, question)) {
    Addresses *answer = new_answer(file, question);
    search_lines(file, source, line, answer);
    const uint32_t next = may_move && !answer->count ? next_line_with_code(file, source, line) : 0;
    if (next) search_lines(file, source, next, answer);
  }
  VEC_EACH (address, *recall(file, question)) VEC_PUSH(*found, *address);
}
