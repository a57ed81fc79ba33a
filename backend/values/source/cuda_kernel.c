#include "backend/values/source/cuda_kernel.h"

#include "backend/symbols/demangle.h"
#include "backend/symbols/shared_layout.h"
#include "backend/values/source/changes.h"
#include "backend/values/source/formula.h"
#include "backend/values/source/statements.h"

// A file that has been edited above the kernel still has its signature, a little way off.
enum { MOST_LINES = 100000, FARTHEST_MOVE = 40 };

// Positions among the file's words.
typedef struct {
  size_t name;
  WordRange parameters, body;
} Definition;

static bool definition_at(const Words *file, size_t name, Definition *definition) {
  if (!word_is(words_at(file, name + 1), "(")) return false;
  const size_t closing = words_closing(file, name + 1);
  const size_t opening = words_find(file, (WordRange){closing + 1, file->count}, "{ ; , )");
  *definition = (Definition){
      .name = name, .parameters = {name + 2, closing}, .body = {opening, words_closing(file, opening) + 1}};
  return word_is(words_at(file, opening), "{") && definition->body.end <= file->count;
}

// The one on the kernel's own line, or else the only one near it.
static bool find_definition(const KernelReader *reader, const Words *file, Definition *definition) {
  AUTO_FREE char *identifier = name_last_identifier(function_name(reader->function));
  size_t count = 0;
  for (size_t at = 0; at < file->count; at++) {
    const uint32_t line = file->items[at].line;
    Definition candidate;
    if (MAX(line, reader->line) - MIN(line, reader->line) > FARTHEST_MOVE ||
        !word_spells(&file->items[at], identifier) || !definition_at(file, at, &candidate))
      continue;
    *definition = candidate;
    if (line == reader->line) return true;
    count++;
  }
  return count == 1;
}

static void add_template_parameters(const KernelReader *reader, const Words *file, size_t name,
                                    Macros *macros) {
  size_t at = name;
  while (at && !word_is(&file->items[at - 1], "; { }")) at--;
  if (word_is(words_at(file, at), "template") && word_is(words_at(file, at + 1), "<"))
    macros_add_template(macros, file, (WordRange){at + 2, words_closing_angle(file, at + 1)},
                        function_name(reader->function));
}

// Its name is NULL if it has none.
static Declared read_parameter(const KernelReader *reader, const Words *words, WordRange range,
                               Passage body) {
  const size_t name = words_find(words, range, "= [") - 1;
  const Word *word = words_at(words, name);
  const WordRange type = {range.first, name};
  const bool is_array = word_is(words_at(words, name + 1), "[");
  const char *spelled = name > range.first ? type_text(reader->arena, words, type) : NULL;
  if (!spelled || same_text(spelled, "const") || word->kind != WORD_NAME ||
      word_is(word, "int long char short float double const __restrict__"))
    return (Declared){0};

  const size_t star = words_find(words, type, "*");
  const bool is_pointer = is_array || star < name;
  Declared parameter = {.kind = DECLARED_PARAMETER,
                        .name = arena_strndup(reader->arena, word->start, word->length),
                        .type = is_array ? arena_format(reader->arena, "%s *", spelled) : spelled,
                        .end = SIZE_MAX,
                        .last_line = UINT32_MAX,
                        .is_indirect = is_pointer};
  const bool is_fixed =
      !is_array && words_find(words, (WordRange){is_pointer ? star : range.first, name}, "const") < name;
  parameter.changes = !is_fixed && passage_may_change(body, parameter.name, is_pointer);
  const bool has_one_level =
      is_array ? star == name : words_find(words, (WordRange){star + 1, name}, "*") >= name;
  const bool points_to_const = words_find(words, (WordRange){range.first, star}, "const") < star;
  parameter.is_read_only = is_pointer && has_one_level && words_find(words, type, "volatile") == name &&
                           (points_to_const || passage_only_reads_through(body, parameter.name));
  return parameter;
}

// A star in the source where the mangled name has none shows that this is not what was compiled.
static bool read_parameters(KernelReader *reader, const Words *words, Passage body) {
  AUTO_FREE const WordRanges ranges = words_split_declarations(words, (WordRange){0, words->count});
  AUTO_FREE const KernelParameters compiled = kernel_parameters(reader->function);
  if (words->count == 1 && word_is(words->items, "void")) return !compiled.count;
  if (ranges.count != compiled.count) return false;
  Strings mangled = demangle_parameters(reader->function->symbol);
  bool fits = true;
  for (uint32_t at = 0; at < ranges.count; at++) {
    Declared parameter = read_parameter(reader, words, ranges.items[at], body);
    const char *type = mangled.count == ranges.count ? mangled.items[at] : NULL;
    const bool is_pointer = type && strchr(type, '*');
    if (parameter.is_indirect && (compiled.items[at].size != sizeof(uint64_t) || (type && !is_pointer)))
      fits = false;
    parameter.is_indirect |= is_pointer;
    parameter.number = at;
    if (type) parameter.type = arena_strdup(reader->arena, type);
    if (parameter.name) VEC_PUSH(reader->found, parameter);
  }
  strings_free(&mangled);
  return fits;
}

// One that the kernel never uses has no place. Two of one name cannot be told apart.
static void place_shared_variables(KernelReader *reader) {
  AUTO_FREE const SharedSymbols symbols =
      shared_symbols(reader->function, module_reserved_shared_size(reader->function->section->module));
  VEC_EACH (declared, reader->found) {
    size_t namesakes = 0, places = 0;
    VEC_EACH (other, reader->found)
      namesakes += other->kind == DECLARED_SHARED && same_text(other->name, declared->name);
    VEC_EACH (symbol, symbols) {
      if (declared->kind != DECLARED_SHARED || !same_text(symbol->name.text, declared->name)) continue;
      declared->offset = symbol->offset;
      declared->size = namesakes == 1 && !places++ ? symbol->size : 0;
    }
  }
}

static void read_definition(KernelReader *reader, const Words *file, Definition definition) {
  const uint32_t line = file->items[definition.name].line;
  Macros macros = macros_read(reader->text, line);
  add_template_parameters(reader, file, definition.name, &macros);
  AUTO_FREE const Words parameters = macros_expand(&macros, file, definition.parameters);
  AUTO_FREE const Words body = macros_expand(&macros, file, definition.body);
  const StatementReader statements = {.reader = reader, .macros = &macros, .file = file};

  // An edit can have changed any formula, and moved any scope.
  const bool has_locals = reader->is_unchanged && line == reader->line;
  if (has_locals) read_constants(&statements, definition.name, &body);
  if (!read_parameters(reader, &parameters,
                       (Passage){.words = &body, .range = {0, body.count}, .file = file})) {
    reader->found.count = 0;
  } else {
    read_locals(&statements, &body);
    place_shared_variables(reader);
  }
  VEC_EACH (declared, reader->found) {
    if (has_locals) break;
    declared->initialiser = NULL;
    declared->mention_count = 0;
    if (declared_is_shared(declared)) {
      declared->first_line = 0;
      declared->last_line = UINT32_MAX;
    }
  }
  macros_deinit(&macros);
}

void read_cuda_kernel(KernelReader *reader) {
  if (reader->text->count > MOST_LINES) return;
  AUTO_FREE const Words file = words_in(reader->text, 1, MOST_LINES);
  Definition definition;
  if (find_definition(reader, &file, &definition)) read_definition(reader, &file, definition);
}
