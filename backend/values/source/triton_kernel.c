#include "backend/values/source/triton_kernel.h"

#include "backend/symbols/ptx.h"
#include "backend/symbols/triton_cache.h"
#include "backend/values/source/words.h"

enum { MOST_OWN_PARAMETERS = 2, TENSOR_MAP_SIZE = 128 };

typedef struct {
  Words words;
  VEC(const Word *) names;  // of the parameters that are no constexprs
  WordRange body;
} Definition;

static size_t indent_of(const char *line) { return (size_t)(skip_spaces(line) - line); }

// A function ends before the next line that is indented no further than its `def`.
static uint32_t last_line_of(const SourceText *text, uint32_t line) {
  const size_t indent = indent_of(text->lines[line - 1]);
  for (; line < text->count; line++) {
    const char first = *skip_spaces(text->lines[line]);
    if (first && !strchr("#)", first) && indent_of(text->lines[line]) <= indent) break;
  }
  return line;
}

static bool is_constexpr(const Words *words, WordRange parameter) {
  for (size_t at = parameter.first + 1; at < parameter.end; at++)
    if (memmem(words->items[at].start, words->items[at].length, "constexpr", strlen("constexpr")))
      return true;
  return false;
}

// Some versions give the line of the first decorator.
static uint32_t line_of_def(const KernelReader *reader) {
  enum { MOST_DECORATOR_LINES = 200 };
  AUTO_FREE char *heading = xformat("def %s(", reader->function->symbol);
  for (uint32_t line = MAX(reader->line, 1);
       line <= reader->text->count && line - reader->line < MOST_DECORATOR_LINES; line++)
    if (starts_with(skip_spaces(reader->text->lines[line - 1]), heading)) return line;
  return 0;
}

static Definition read_definition(const KernelReader *reader) {
  enum { OPENING = 2 };
  const uint32_t line = line_of_def(reader);
  if (!line) return (Definition){0};
  Definition definition = {.words = words_in(reader->text, line, last_line_of(reader->text, line))};
  const Words *words = &definition.words;
  const size_t closing = words_closing(words, OPENING);
  definition.body = (WordRange){closing, words->count};
  for (size_t first = OPENING + 1, end; first < closing; first = end + 1) {
    end = words_find(words, (WordRange){first, closing}, ",");
    if (!is_constexpr(words, (WordRange){first, end})) VEC_PUSH(definition.names, &words->items[first]);
  }
  return definition;
}

// Inside brackets, `name=` only passes an argument. A name can also be one of several that are assigned.
static bool is_assigned(const Definition *definition, const char *name) {
  const Words *words = &definition->words;
  for (size_t at = definition->body.first + 1; at < definition->body.end; at++) {
    if (word_is(&words->items[at], "( [ {")) at = words_closing(words, at);
    if (!word_spells(words_at(words, at), name) || word_is(&words->items[at - 1], ".")) continue;
    size_t next = at + 1;
    while (word_is(words_at(words, next), ",")) next += 2;
    if (word_is(words_at(words, next), "= += -= *= /= %= &= |= ^= <<= >>= in")) return true;
    // The words take a floor division for a comment.
    if (starts_with(skip_spaces(words->items[at].start + words->items[at].length), "//=")) return true;
  }
  return false;
}

// How many parameters the one at `first` stands for: a descriptor is followed by its sizes and its strides.
static size_t extent_of(const PtxParameters *ptx, const KernelParameters *cubin, size_t first) {
  if (cubin->items[first].size != TENSOR_MAP_SIZE) return 1;
  size_t rank = 0;
  while (first + 1 + rank < ptx->count && same_text(ptx->items[first + 1 + rank].type, "int")) rank++;
  return 1 + 2 * rank;
}

// Leaves NULL where there is no name.
static void name_by_signature(const KernelReader *reader, const Definition *definition,
                              const PtxParameters *ptx, const KernelParameters *cubin, const char **names) {
  AUTO_FREE VEC(size_t) starts = {0};
  for (size_t at = 0; at < ptx->count; at += extent_of(ptx, cubin, at)) VEC_PUSH(starts, at);
  size_t own = 0;
  while (own < MIN(MOST_OWN_PARAMETERS, starts.count) &&
         ptx->items[starts.items[starts.count - 1 - own]].is_pointer)
    own++;
  // With fewer, an argument may have been left out.
  if (starts.count - own != definition->names.count) return;
  for (size_t at = 0; at < definition->names.count; at++) {
    const Word *name = definition->names.items[at];
    names[starts.items[at]] = arena_strndup(reader->arena, name->start, name->length);
  }
}

static const char *type_by_use(Arena *arena, const PtxParameter *parameter) {
  if (!parameter->is_pointer) return parameter->type;
  return arena_format(arena, "%s *", parameter->points_to ? parameter->points_to : "void");
}

void read_triton_kernel(KernelReader *reader) {
  AUTO_FREE const PtxParameters ptx = ptx_parameters(reader->function);
  AUTO_FREE const KernelParameters cubin = kernel_parameters(reader->function);
  if (ptx.count != cubin.count) return;
  AUTO_FREE const TritonArguments cached = triton_cached_arguments(reader->function, reader->arena);
  Definition definition = read_definition(reader);
  AUTO_FREE const char **names = xcalloc(ptx.count + 1, sizeof *names);
  name_by_signature(reader, &definition, &ptx, &cubin, names);

  const bool is_cached = cached.count <= ptx.count && ptx.count - cached.count <= MOST_OWN_PARAMETERS;
  for (uint32_t at = 0; at < ptx.count; at++) {
    const TritonArgument argument = is_cached && at < cached.count ? cached.items[at] : (TritonArgument){0};
    const char *name = argument.name ? argument.name : names[at];
    if (!name) continue;
    VEC_PUSH(reader->found,
             (Declared){.kind = DECLARED_PARAMETER,
                        .name = name,
                        .type = argument.type ? argument.type : type_by_use(reader->arena, &ptx.items[at]),
                        .number = at,
                        .end = SIZE_MAX,
                        .last_line = UINT32_MAX,
                        .changes = is_assigned(&definition, name)});
  }
  VEC_FREE(definition.names);
  VEC_FREE(definition.words);
}
