#include "backend/symbols/places.h"

#include "backend/base/file.h"
#include "backend/base/index.h"
#include "backend/isa/divergent_path.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/demangle.h"

static void chain_from_scopes(const Scope *scope, SourcePosition place, SourcePositions *places) {
  for (place.scope = scope; scope->parent; scope = scope->parent) {
    if (scope->kind != SCOPE_INLINED) continue;
    VEC_PUSH(*places, (SourcePosition){scope->name, place.file, place.line, true, scope->entry, place.scope});
    place.file = scope->call_file;
    place.line = scope->call_line;
    place.scope = scope->parent;
  }
  VEC_PUSH(*places, place);
}

static void chain_from_rows(const LineRow *row, SourcePosition place, SourcePositions *places) {
  for (; row && row->call; row = row->call) {
    VEC_PUSH(*places, (SourcePosition){row->inlined_name, row->file, row->line, true, 0, NULL});
    place.file = row->call->file;
    place.line = row->call->line;
  }
  VEC_PUSH(*places, place);
  // One call has several rows when its code is scattered, so a copy is known by its name and call lines.
  for (size_t at = places->count - 1; at--;) {
    const SourcePosition *caller = &places->items[at + 1];
    const char *name = places->items[at].function;
    places->items[at].instance =
        (caller->instance * 31 + caller->line) * 31 + bytes_hash(bytes_of_text(name));
  }
}

// The compiler moves some waits to the end of the function, and gives them no row: the loop in which a thread
// waits for an mbarrier, and the way of a diverged warp through a shuffle or a barrier. They would seem to be
// part of whatever lies before them, so that a warp that waits for data is shown in the code of the one that
// should send it. The right row is at the branch that enters them. This gives that address, or 0 if the row
// is the instruction's own.
static uint64_t origin_of_moved_code(Code code, const LineRow *row) {
  if (!row || row->address == code.address) return 0;
  RetryLoop loop;
  if (idiom_retry_loop(code_graph(code), code.address, &loop) && row->address < loop.start)
    return loop.branch;
  return divergent_path_origin(code_graph(code), code.address, row->address);
}

static const LineRow *row_that_owns(Code *code) {
  const LineTable *table = line_table_of(code_module(*code));
  const LineRow *row = line_row_at(table, code->address);
  const uint64_t origin = origin_of_moved_code(*code, row);
  if (!origin) return row;
  code->address = origin;
  return line_row_at(table, origin);
}

void places_at(Code code, SourcePositions *places) {
  places->count = 0;
  if (!code.function) return;
  Module *module = code_module(code);
  const LineRow *row = row_that_owns(&code);
  const SourcePosition outermost = {function_name(code.function), row ? row->file : NULL,
                                    row ? row->line : 0,          false,
                                    code.function->start,         NULL};
  const Scope *scope = debug_info_scope(module, code.address);
  if (scope && !(row && row->call))
    chain_from_scopes(scope, outermost, places);
  else
    chain_from_rows(row, outermost, places);
  VEC_EACH (place, *places) {
    if (!place->line) place->file = NULL;
    if (!place->file) place->line = 0;
  }
}

SourcePosition innermost_place(Code code) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  return places.count ? places.items[0] : (SourcePosition){0};
}

bool place_same_line(const SourcePosition *a, const SourcePosition *b) {
  return a->line == b->line &&
         (a->file == b->file || (a->file && b->file && strcmp(a->file->path, b->file->path) == 0));
}

Code function_body(Function *function) {
  Module *module = function->section->module;
  const LineSequence *sequence = debug_info_scope(module, function->start)
                                     ? line_sequence_at(line_table_of(module), function->start)
                                     : NULL;
  for (size_t at = 0; sequence && at < sequence->count; at++) {
    const uint64_t address = sequence->rows[at].address;
    if (address > function->start && address - function->start < function->size)
      return (Code){function, address};
  }
  return (Code){function, function->start};
}

// A pass over each stretch of a module's code that has one line.
typedef struct {
  Module *module;
  size_t sequence, row;
  Code code;
  uint64_t end;
  SourcePositions places;
} Stretch;

static bool next_stretch(Stretch *stretch) {
  const LineTable *table = line_table_of(stretch->module);
  for (; stretch->sequence < table->sequence_count; stretch->sequence++, stretch->row = 0) {
    const LineSequence *sequence = &table->sequences[stretch->sequence];
    while (stretch->row < sequence->count) {
      stretch->code = code_in(stretch->module, sequence->rows[stretch->row++].address);
      stretch->end = stretch->row < sequence->count ? sequence->rows[stretch->row].address : sequence->end;
      if (stretch->end <= stretch->code.address || !stretch->code.function) continue;
      places_at(stretch->code, &stretch->places);
      return true;
    }
  }
  VEC_FREE(stretch->places);
  return false;
}

static bool is_first_sight(Index *seen, const Stretch *stretch, const SourcePosition *place) {
  const uint64_t key = place->instance * 31 + (uintptr_t)stretch->code.function;
  size_t unused;
  if (index_find(seen, key, &unused)) return false;
  index_put(seen, key, 0);
  return true;
}

void find_function(Module *module, const char *name, Codes *found) {
  AUTO_FREE char *identifier = name_last_identifier(name);
  VEC_EACH (function, module->functions)
    if (strstr(function->symbol, identifier) &&
        (strcmp(function->symbol, name) == 0 || name_matches(function_name(function), name)))
      VEC_PUSH(*found, function_body(function));
  if (!module_mentions(module, ".debug_str", identifier) &&
      !module_mentions(module, ".debug_info", identifier))
    return;
  AUTO_FREE Index seen = {0};
  for (Stretch stretch = {.module = module}; next_stretch(&stretch);)
    VEC_EACH (place, stretch.places)
      if (place->inlined && is_first_sight(&seen, &stretch, place) && name_matches(place->function, name))
        VEC_PUSH(*found, stretch.code);
}

const SourceRef *find_file(Module *module, const char *file) {
  if (!module->lines && !module_mentions(module, ".debug_line", path_base(file))) return NULL;
  const LineTable *table = line_table_of(module);
  for (size_t unit = 0; unit < table->unit_count; unit++)
    for (size_t at = 0; at < table->units[unit].file_count; at++)
      if (path_ends_with(table->units[unit].files[at].path, file)) return &table->units[unit].files[at];
  return NULL;
}

static bool is_in_file(const SourcePosition *place, const char *file) {
  return place->file && path_ends_with(place->file->path, file);
}

// The line itself if it has code; else the next line of a function that also has code before it.
static uint32_t line_with_code(Module *module, const char *file, uint32_t line) {
  AUTO_FREE Index begun_before = {0};
  size_t unused;
  for (Stretch stretch = {.module = module}; next_stretch(&stretch);)
    VEC_EACH (place, stretch.places)
      if (place->line < line && is_in_file(place, file)) index_put(&begun_before, place->instance, 0);
  uint32_t best = 0;
  for (Stretch stretch = {.module = module}; next_stretch(&stretch);)
    VEC_EACH (place, stretch.places)
      if (place->line >= line && (!best || place->line < best) && is_in_file(place, file) &&
          (place->line == line || index_find(&begun_before, place->instance, &unused)))
        best = place->line;
  return best;
}

// The head of the first loop that the stretch closes, or 0.
static uint64_t loop_closed_by(const Stretch *stretch) {
  for (Code at = stretch->code; at.address < stretch->end && instruction_flow(at).kind != FLOW_UNKNOWN;
       at = code_step(at, 1)) {
    const Flow flow = instruction_flow(at);
    if (flow.kind == FLOW_BRANCH && flow.target < at.address) return flow.target;
  }
  return 0;
}

// The search for a line's entries in one optimised function.
typedef struct {
  Function *function;
  size_t first;  // of its entries
  uint64_t last_end, last_instance;
  uint64_t loop_head;  // of its first loop that comes before the line in the source
} EntrySearch;

// The optimiser scatters and copies lines, so each straight run of code that has some of the line is an
// entry. But what has been hoisted above an earlier loop is not: nobody means to stop there.
static void add_optimised_entry(EntrySearch *search, const Stretch *stretch, const SourcePosition *place,
                                Codes *found) {
  const Code entry = stretch->code;
  const bool goes_on =
      search->last_end && search->last_instance == place->instance &&
      idiom_runs_straight(code_graph(entry), search->last_end - INSTRUCTION_SIZE, entry.address);
  search->last_end = stretch->end;
  search->last_instance = place->instance;
  if (goes_on) return;
  while (found->count > search->first && found->items[search->first].address < search->loop_head)
    VEC_REMOVE(*found, search->first);
  VEC_PUSH(*found, entry);
}

// Whether the instruction belongs to a line before `wanted`, in the same copy of the function.
static bool is_on_earlier_line(Code code, const SourcePosition *wanted) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  VEC_EACH (place, places)
    if (place->instance == wanted->instance && place->file == wanted->file) return place->line < wanted->line;
  return false;
}

static bool is_jumped_to(Code code) {
  AUTO_FREE Addresses before = {0};
  flow_graph_add_predecessors(code_graph(code), code.address, &before);
  return before.count != 1 || code_graph(code)->has_blind_jump;
}

// NULL if the instruction is no part of that line.
static const SourcePosition *place_on_line(const SourcePositions *places, const char *file, uint32_t line) {
  VEC_EACH (place, *places)
    if (place->line == line && is_in_file(place, file)) return place;
  return NULL;
}

// The scheduler starts on a line, with its constants and addresses, while the lines before it have yet to
// load, store, multiply matrices or pass their barrier. A stop there shows memory as it never is at that
// line. So the entry moves on to the line's first instruction after that work. It stays within code that
// every thread runs through, and before any access that is not an earlier line's.
static Code entry_after_earlier_work(Code entry, const char *file, uint32_t line) {
  AUTO_FREE SourcePositions first = {0}, places = {0};
  places_at(entry, &first);
  const SourcePosition *wanted = place_on_line(&first, file, line);
  if (!wanted || wanted->scope) return entry;

  bool has_passed_work = false;
  for (Code at = entry; at.address == entry.address || !is_jumped_to(at); at = code_step(at, 1)) {
    const FlowKind kind = instruction_flow(at).kind;
    places_at(at, &places);
    const SourcePosition *place = place_on_line(&places, file, line);
    if (has_passed_work && place && place->instance == wanted->instance) {
      entry = at;
      has_passed_work = false;
    }
    const Encoding bits = code_bits(at);
    if (kind == FLOW_PLAIN && !encoding_touches_memory(bits) && !encoding_multiplies_matrices(bits)) continue;
    if ((kind != FLOW_PLAIN && kind != FLOW_BARRIER) || !is_on_earlier_line(at, wanted)) break;
    has_passed_work = true;
  }
  return entry;
}

uint32_t find_line(Module *module, const char *file, uint32_t line, Codes *found) {
  line = find_file(module, file) ? line_with_code(module, file, line) : 0;
  AUTO_FREE Index seen = {0};
  EntrySearch search = {0};
  const size_t known = found->count;
  for (Stretch stretch = {.module = module}; line && next_stretch(&stretch);) {
    if (!search.function || search.function != stretch.code.function)
      search = (EntrySearch){.function = stretch.code.function, .first = found->count};
    const SourcePosition *outermost = &stretch.places.items[stretch.places.count - 1];
    if (!outermost->scope && !search.loop_head && outermost->line < line && is_in_file(outermost, file))
      search.loop_head = loop_closed_by(&stretch);
    VEC_EACH (place, stretch.places) {
      if (place->line != line || !is_in_file(place, file)) continue;
      // Under -G each copy of a line is entered once, at its first instruction.
      if (!place->scope)
        add_optimised_entry(&search, &stretch, place, found);
      else if (is_first_sight(&seen, &stretch, place))
        VEC_PUSH(*found, stretch.code.address == search.function->start ? function_body(search.function)
                                                                        : stretch.code);
      break;
    }
  }
  for (size_t at = known; at < found->count; at++)
    found->items[at] = entry_after_earlier_work(found->items[at], file, line);
  return line;
}
