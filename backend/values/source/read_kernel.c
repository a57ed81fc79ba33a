#include "backend/values/source/read_kernel.h"

#include "backend/symbols/line_table.h"
#include "backend/values/source/cuda_kernel.h"
#include "backend/values/source/triton_kernel.h"

// The compilers begin a function's rows with the line of its name.
static const LineRow *first_row(const Function *kernel) {
  const LineSequence *sequence = line_sequence_at(line_table_of(kernel->section->module), kernel->start);
  for (size_t at = 0; sequence && at < sequence->count; at++) {
    const LineRow *row = &sequence->rows[at];
    if (row->address < kernel->start) continue;
    while (row->call) row = row->call;
    return row->file ? row : NULL;
  }
  return NULL;
}

// A copy has another date, and may have other line ends, a byte order mark, or no end to its last line.
static bool has_compiled_size(const SourceText *text, const SourceRef *file) {
  enum { MARK = 3 };
  uint64_t size = 0;
  for (size_t at = 0; at < text->count; at++) size += strlen(text->lines[at]);
  for (uint64_t ending = 1; ending <= 2; ending++) {
    const uint64_t whole = size + ending * text->count, bare = whole - ending;
    if (file->size == whole || file->size == bare || file->size == whole + MARK || file->size == bare + MARK)
      return true;
  }
  return !file->size || file->modified == text->modified;
}

static void place_parameters(KernelReader *reader) {
  AUTO_FREE const KernelParameters places = kernel_parameters(reader->function);
  VEC_EACH (declared, reader->found) {
    if (declared->kind != DECLARED_PARAMETER || declared->number >= places.count) continue;
    declared->offset = places.items[declared->number].offset;
    declared->size = places.items[declared->number].size;
  }
}

static bool is_python(const char *path) { return same_text(strrchr(path, '.'), ".py"); }

const KernelSource *kernel_source_of(Function *kernel, Sources *sources) {
  static const KernelSource none = {0};
  if (!sources) return &none;
  const KernelSource *known = kernel->source;
  if (known && (!known->text || sources_load(sources, known->text->path) == known->text)) return known;
  const LineRow *row = first_row(kernel);
  if (!row) return kernel->source = &none;

  Arena *arena = kernel->section->module->arena;
  const SourceText *text = sources_load(sources, row->file->path);
  arena_hold(arena, text->arena);
  KernelReader reader = {.arena = arena,
                         .function = kernel,
                         .text = text,
                         .line = row->line,
                         .is_unchanged = has_compiled_size(text, row->file)};
  if (is_python(text->path))
    read_triton_kernel(&reader);
  else
    read_cuda_kernel(&reader);
  place_parameters(&reader);
  const KernelSource source = {.text = text,
                               .is_edited = text->count && !reader.is_unchanged,
                               .items = ARENA_COPY_VEC(arena, reader.found),
                               .count = reader.found.count};
  VEC_FREE(reader.found);
  return kernel->source = arena_copy(arena, &source, 1, sizeof source);
}
