// Completes the names of kernels, functions and source files.
#include <ctype.h>

#include "backend/base/file.h"
#include "backend/commands/completion.h"
#include "backend/control/program_file.h"

// What one completion may cost.
enum {
  MOST_PARSED_BYTES = 8 << 20,
  MOST_UNPACKED_BYTES = 8 << 20,
  MOST_DEMANGLED = 20000,
  MOST_ROWS = 50000
};

typedef struct {
  Completion *completion;
  const char *word;
  char quote;        // that the word was opened with, or 0
  const char *clue;  // what a symbol or a line table must mention to be worth reading
  bool kernels_only;
  size_t parsed_bytes, demangled, rows;
} Search;

static bool spend(const Search *search, size_t *spent, size_t cost, size_t limit) {
  const bool fits = *spent + cost <= limit;
  *spent += fits ? cost : 0;
  search->completion->is_cut |= !fits;
  return fits;
}

// The compiler's and the library's own helpers are offered only to someone who asks for them.
static void offer_function(const Search *search, const char *name) {
  if (!isalpha((unsigned char)*name) && *name != '(' && *name != *search->word) return;
  for (const char *tail = name; tail;) {
    AUTO_FREE char *choice = xformat("%s%.1s", tail, &search->quote);
    completion_offer(search->completion, search->word, choice);
    const char *scope_end = *search->word ? strstr(tail, "::") : NULL;
    tail = scope_end && scope_end < tail + strcspn(tail, "<") ? scope_end + 2 : NULL;
  }
}

static void offer_file(const Search *search, const char *path) {
  const bool has_folder = strchr(search->word, '/');
  for (const char *tail = has_folder ? path : path_base(path); tail;) {
    AUTO_FREE char *choice = xformat("%s%.1s:", tail, &search->quote);
    completion_offer(search->completion, search->word, choice);
    tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL;
  }
}

static void search_functions(Search *search, const Module *module) {
  VEC_EACH (function, module->functions)
    if ((function->is_kernel || !search->kernels_only) && strstr(function->symbol, search->clue) &&
        spend(search, &search->demangled, 1, MOST_DEMANGLED))
      offer_function(search, function_name(function));
}

// The files that have code, and the functions that exist only inlined.
static void search_lines(Search *search, Module *module) {
  if (!module->lines && (!(module_mentions(module, ".debug_line", search->clue) ||
                           module_mentions(module, ".debug_str", search->clue) ||
                           module_mentions(module, ".debug_info", search->clue)) ||
                         !spend(search, &search->parsed_bytes, module->image->bytes.size, MOST_PARSED_BYTES)))
    return;
  const LineTable *table = line_table_of(module);
  const SourceRef *last_file = NULL;
  const char *last_function = NULL;
  AUTO_FREE SourcePositions places = {0};
  for (size_t i = 0; i < table->sequence_count; i++) {
    for (size_t at = 0; at < table->sequences[i].count; at++) {
      const LineRow *row = &table->sequences[i].rows[at];
      if (row->file && row->file != last_file) offer_file(search, row->file->path);
      last_file = row->file;
      if (!spend(search, &search->rows, 1, MOST_ROWS)) return;
      places_at(code_in(module, row->address), &places);
      if (!places.count || !places.items->inlined || places.items->function == last_function) continue;
      last_function = places.items->function;
      if (last_function) offer_function(search, last_function);
    }
  }
}

static void search_module(Search *search, Module *module) {
  if (module->image->is_system || completion_is_full(search->completion)) return;
  search_functions(search, module);
  if (!search->kernels_only) search_lines(search, module);
}

typedef enum { LIKELY, HAS_LINES, UNLIKELY } Promise;
typedef VEC(Promise) Promises;

static Promise promise_of(const Debugger *debugger, const Module *module) {
  const Grid *grid = debugger->inferior->has_focus && debugger->inferior->gpu
                         ? gpu_state_grid(debugger->inferior->gpu, debugger->inferior->focus)
                         : NULL;
  const Code kernel = grid ? program_locate(&debugger->inferior->program, grid->entry) : (Code){0};
  if (kernel.function && code_module(kernel) == module) return LIKELY;
  return module_mentions(module, ".debug_line", "") ? HAS_LINES : UNLIKELY;
}

static void search_modules(Search *search, const Promises *promises, Promise wanted) {
  const Program *program = &search->completion->debugger->inferior->program;
  for (size_t at = 0; at < promises->count; at++)
    if (promises->items[at] == wanted) search_module(search, program->modules.items[at]);
}

static void search_program_file(Search *search) {
  AUTO_PROGRAM_FILE ProgramFile file;
  program_file_open(&file, search->completion->debugger->inferior, MOST_UNPACKED_BYTES);
  for (Module *module; (module = program_file_next(&file));) search_module(search, module);
  search->completion->is_cut |= file.is_cut;
}

void complete_place(Completion *completion, const char *word, bool kernels_only) {
  const char quote = completion_take_quote(&word);
  const char *base = path_base(word);
  size_t length = 0;
  while (isalnum((unsigned char)base[length]) || base[length] == '_') length++;
  AUTO_FREE char *clue = xstrndup(base, length);
  Search search = {completion, word, quote, clue, kernels_only, 0, 0, 0};
  const size_t before = completion->lines.count;
  AUTO_FREE Promises promises = {0};
  VEC_EACH (module, completion->debugger->inferior->program.modules)
    VEC_PUSH(promises, promise_of(completion->debugger, *module));
  search_modules(&search, &promises, LIKELY);
  search_modules(&search, &promises, HAS_LINES);
  search_program_file(&search);
  // The driver's own modules, of which a dump holds dozens, are among these.
  if (completion->lines.count == before) search_modules(&search, &promises, UNLIKELY);
}
