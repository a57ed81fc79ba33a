// Collects the kernels and source files of the program's own file and of all its modules.
#include <ctype.h>

#include "backend/base/file.h"
#include "backend/base/index.h"
#include "backend/control/program_file.h"
#include "backend/session/snapshot_builder.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/line_table.h"
#include "backend/symbols/owner.h"

// Of cubins whose lines are read.
enum { MOST_PARSED_BYTES = 256 << 20 };

typedef struct {
  Inferior *inferior;
  Arena *arena;
  VEC(CatalogueEntry) entries;
  Index kernels, files;  // positions among the entries
  size_t bytes_left;
  bool is_partial;
} Collector;

static char *lowered(char *text) {
  for (char *at = text; *at; at++) *at = (char)tolower((unsigned char)*at);
  return text;
}

static void add_entry(Collector *collector, CatalogueEntry entry) {
  Arena *arena = collector->arena;
  AUTO_FREE char *bare = name_fold_below(entry.name, 0, "");
  entry.bare_name = lowered(arena_strdup(arena, bare));
  entry.words = lowered(arena_format(arena, "%s %s", entry.name, entry.place.file ? entry.place.file : ""));
  VEC_PUSH(collector->entries, entry);
}

static CatalogueEntry new_file(const Collector *collector, const LineRow *row) {
  const char *path = arena_strdup(collector->arena, row->file->path);
  const Ownership ownership = source_ownership(collector->inferior->sources, path);
  return (CatalogueEntry){.name = path_base(path),
                          .place = {path, row->line},
                          .library = ownership.library,
                          .tier = ownership.owner == OWNER_USER ? TIER_OWN : TIER_LIBRARY};
}

// Good until the next entry is added.
static const CatalogueEntry *add_file(Collector *collector, const LineRow *row) {
  const uint64_t key = hash_with_text(0, row->file->path);
  size_t at;
  if (!index_find(&collector->files, key, &at) || at >= collector->entries.count) {
    at = collector->entries.count;
    index_put(&collector->files, key, at);
    add_entry(collector, new_file(collector, row));
  }
  CatalogueEntry *entry = &collector->entries.items[at];
  entry->place.line = MIN(entry->place.line, row->line);
  return entry;
}

static bool has_place(const LineRow *row) { return row && row->file && row->line; }

static void add_files(Collector *collector, const LineTable *table) {
  const SourceRef *file = NULL;
  uint32_t least_line = 0;
  for (size_t i = 0; i < table->sequence_count; i++) {
    for (size_t at = 0; at < table->sequences[i].count; at++) {
      const LineRow *row = &table->sequences[i].rows[at];
      if (!has_place(row) || (row->file == file && row->line >= least_line)) continue;
      file = row->file;
      least_line = add_file(collector, row)->place.line;
    }
  }
}

static bool is_on_gpu(const Inferior *inferior, const Function *kernel) {
  for (size_t at = 0; inferior->gpu && at < inferior->gpu->grid_count; at++)
    if (program_locate(&inferior->program, inferior->gpu->grids[at].entry).function == kernel) return true;
  return false;
}

// `table` is NULL if the module's lines have not been read.
static void add_kernel(Collector *collector, Function *kernel, const LineTable *table, bool is_in_program) {
  const LineRow *row = table ? line_row_at(table, kernel->start) : NULL;
  while (row && row->call) row = row->call;
  // Static kernels in two files may share a symbol.
  const uint64_t key =
      hash_with_text(hash_with_text(0, kernel->symbol), has_place(row) ? row->file->path : "");
  size_t unused;
  if (index_find(&collector->kernels, key, &unused)) return;
  index_put(&collector->kernels, key, collector->entries.count);

  CatalogueEntry entry = {.tier = TIER_REST};
  if (has_place(row)) {
    entry = *add_file(collector, row);
    entry.place.line = row->line;
  } else if (is_in_program || is_on_gpu(collector->inferior, kernel)) {
    entry.tier = TIER_NEAR;
  }
  entry.name = arena_strdup(collector->arena, function_name(kernel));
  entry.symbol = arena_strdup(collector->arena, kernel->symbol);
  add_entry(collector, entry);
}

static const LineTable *affordable_lines(Collector *collector, Module *module) {
  if (module->lines) return module->lines;
  if (!module_mentions(module, ".debug_line", "")) return NULL;
  const size_t size = module->image->bytes.size;
  collector->is_partial |= size > collector->bytes_left;
  if (size > collector->bytes_left) return NULL;
  collector->bytes_left -= size;
  return line_table_of(module);
}

static void add_module(Collector *collector, Module *module, bool is_in_program) {
  const LineTable *table = affordable_lines(collector, module);
  if (table) add_files(collector, table);
  VEC_EACH (function, module->functions)
    if (function->is_kernel) add_kernel(collector, function, table, is_in_program);
}

// Where nothing says whose a kernel is, a template is likelier to be a library's.
static int compare_entries(const void *left, const void *right) {
  const CatalogueEntry *a = left, *b = right;
  if (a->tier != b->tier) return COMPARE(a->tier, b->tier);
  if (!a->symbol != !b->symbol) return a->symbol ? -1 : 1;
  const bool is_a_template = strchr(a->name, '<'), is_b_template = strchr(b->name, '<');
  if (a->tier != TIER_OWN && is_a_template != is_b_template) return is_a_template ? 1 : -1;
  return strcmp(a->words, b->words);
}

static const Catalogue *catalogue_create(Inferior *inferior) {
  Collector collector = {.inferior = inferior, .arena = arena_create(), .bytes_left = MOST_PARSED_BYTES};
  AUTO_PROGRAM_FILE ProgramFile file;
  program_file_open(&file, inferior, MOST_PROGRAM_FILE_BYTES);
  for (Module *module; !progress_cancelled(inferior->progress) && (module = program_file_next(&file));)
    add_module(&collector, module, true);
  VEC_EACH (module, inferior->program.modules)
    if (!(*module)->image->is_system && !progress_cancelled(inferior->progress))
      add_module(&collector, *module, false);
  VEC_SORT(collector.entries, compare_entries);

  Catalogue *catalogue = ARENA_NEW(collector.arena, Catalogue, 1);
  *catalogue = (Catalogue){
      .arena = collector.arena,
      .entries = ARENA_COPY_VEC(collector.arena, collector.entries),
      .count = collector.entries.count,
      .is_partial = collector.is_partial || file.is_cut || progress_cancelled(inferior->progress)};
  VEC_FREE(collector.entries);
  index_free(&collector.kernels);
  index_free(&collector.files);
  return catalogue;
}

void add_catalogue(SnapshotBuilder *builder, Inferior *inferior, Snapshot *snapshot) {
  inferior_load_all_code(inferior);
  const Catalogue *last = builder->last ? builder->last->catalogue : NULL;
  const size_t modules = inferior->program.modules.count;
  if (last && modules <= builder->catalogued_modules) {
    snapshot->catalogue = last;
    arena_hold(snapshot->arena, last->arena);
    return;
  }
  const char *before = progress_set(inferior->progress, "listing kernels and files");
  snapshot->catalogue = catalogue_create(inferior);
  progress_set(inferior->progress, before);
  builder->catalogued_modules = modules;
  arena_hold(snapshot->arena, snapshot->catalogue->arena);
  arena_release(snapshot->catalogue->arena);
}
