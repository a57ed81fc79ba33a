#include "backend/symbols/fatbin_summary.h"

#include "backend/base/index.h"
#include "backend/symbols/line_table.h"
#include "backend/symbols/module_reader.h"

typedef struct {
  FatbinSummary *summary;
  Index architectures, kernels, files;
  uint64_t inspected;
} Summarizer;

Label fatbin_architecture_name(const FatbinArchitecture *architecture) {
  return label_format("sm_%u%.1s", architecture->sm_version, &architecture->variant);
}

static void add_once(Strings *strings, Index *seen, const char *text) {
  const uint64_t key = bytes_hash(bytes_of_text(text));
  size_t unused;
  if (index_find(seen, key, &unused)) return;
  index_put(seen, key, 0);
  VEC_PUSH(*strings, xstrdup(text));
}

static void add_module(Summarizer *summarizer, Module *module, FatbinArchitecture *architecture) {
  VEC_EACH (function, module->functions)
    if (function->is_kernel)
      add_once(&summarizer->summary->kernels, &summarizer->kernels, function_name(function));
  const LineTable *lines = line_table_of(module);
  const SourceRef *last = NULL;
  for (size_t i = 0; i < lines->sequence_count; i++) {
    for (size_t at = 0; at < lines->sequences[i].count; at++) {
      const SourceRef *file = lines->sequences[i].rows[at].file;
      if (file && file != last) add_once(&summarizer->summary->files, &summarizer->files, file->path);
      architecture->has_lines |= file != NULL;
      last = file;
    }
  }
  // The device linker adds a cubin with no functions, whose sections say nothing of the program's.
  architecture->has_variables |= module->functions.count && module_debug_section(module, ".debug_info").size;
}

static bool inspect(Summarizer *summarizer, const FatbinImage *stored, FatbinArchitecture *architecture,
                    Error *error) {
  if (summarizer->inspected > (uint64_t)MOST_INSPECTED_MB << 20)
    return FAIL(error, "Only the first %d MB of cubins were looked into.", MOST_INSPECTED_MB);
  AUTO_ARENA Arena *arena = arena_create();
  Image image = {.arena = arena};
  const bool is_unpacked = fatbin_unpack(stored, arena, &image.bytes, error);
  summarizer->inspected += MAX(image.bytes.size, arena_size(arena));
  if (!is_unpacked)
    return FAIL(error, "A cubin for %s cannot be read: %s.", fatbin_architecture_name(architecture).text,
                error->message);
  Module *module = module_create(&image);
  add_module(summarizer, module, architecture);
  const bool ok = !module->damage || FAIL(error, "A cubin for %s is damaged: %s.",
                                          fatbin_architecture_name(architecture).text, module->damage);
  module_destroy(module);
  return ok;
}

static int compare_architectures(const void *left, const void *right) {
  const FatbinArchitecture *a = left, *b = right;
  return a->sm_version != b->sm_version ? COMPARE(a->sm_version, b->sm_version)
                                        : COMPARE(a->variant, b->variant);
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void fatbin_summarize(const Fatbin *fatbin, FatbinSummary *summary) {
  Summarizer summarizer = {.summary = summary};
  VEC_EACH (image, fatbin->images) {
    const uint64_t key = (uint64_t)image->sm_version << 8 | (uint8_t)image->variant;
    size_t at = summary->architectures.count;
    if (!index_find(&summarizer.architectures, key, &at)) {
      index_put(&summarizer.architectures, key, at);
      VEC_PUSH(summary->architectures,
               (FatbinArchitecture){.sm_version = image->sm_version, .variant = image->variant});
    }
    FatbinArchitecture *architecture = &summary->architectures.items[at];
    architecture->ptx += image->kind == FATBIN_PTX;
    architecture->cubins += image->kind == FATBIN_CUBIN;
    Error error;
    if (image->kind != FATBIN_CUBIN || inspect(&summarizer, image, architecture, &error)) continue;
    architecture->unread++;
    if (!summary->note) summary->note = xstrdup(error.message);
  }
  VEC_SORT(summary->architectures, compare_architectures);
  VEC_SORT(summary->kernels, compare_strings);
  VEC_SORT(summary->files, compare_strings);
  index_free(&summarizer.architectures);
  index_free(&summarizer.kernels);
  index_free(&summarizer.files);
}

bool fatbin_describe(const char *program, FatbinSummary *summary, Error *error) {
  AUTO_FATBIN Fatbin fatbin = {0};
  *summary = (FatbinSummary){0};
  if (!fatbin_open(&fatbin, program, error)) return false;
  fatbin_summarize(&fatbin, summary);
  return true;
}

void fatbin_summary_free(FatbinSummary *summary) {
  VEC_FREE(summary->architectures);
  strings_free(&summary->kernels);
  strings_free(&summary->files);
  free(summary->note);
}
