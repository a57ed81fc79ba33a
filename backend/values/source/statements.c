#include "backend/values/source/statements.h"

#include "backend/values/source/changes.h"
#include "backend/values/source/formula.h"

enum { MOST_DECLARATIONS = 1024, DEEPEST_BLOCK = 64 };

// The place in which some statements stand.
typedef struct {
  const StatementReader *statements;
  const Words *words;
  size_t end;          // of the scope, in words
  size_t first_found;  // the scope's first declaration
  uint32_t first_line, last_line;
  bool is_outside;  // the kernel
  int depth;
} Block;

// Gives the first word of the first declarator, or `statement.end` if this is no declaration.
static size_t skip_type(const Words *words, WordRange statement) {
  if (word_is(
          words_at(words, statement.first),
          "return else goto case default delete do using typedef struct class enum union if while for switch "
          "asm template namespace static_assert"))
    return statement.end;
  size_t at = statement.first;
  while (at < statement.end && words->items[at].kind == WORD_NAME) {
    const Word *next = words_at(words, at + 1);
    if (word_is(&words->items[at], "__align__ alignas __attribute__"))
      at = words_closing(words, at + 1);
    else if (word_is(next, "<"))
      at = words_closing_angle(words, at + 1);
    else if (next->kind != WORD_NAME && !word_is(next, "* & &&"))
      break;
    at++;
  }
  return at > statement.first && at < statement.end ? at : statement.end;
}

static bool has_word(const Words *words, WordRange range, const char *choices) {
  return words_find(words, range, choices) < range.end;
}

// Gives the word after them.
static size_t read_dimensions(const Block *block, size_t at, Declared *declared) {
  for (size_t closing; word_is(words_at(block->words, at), "["); at = closing + 1) {
    closing = words_closing(block->words, at);
    const Formula size = formula_from(block->statements->reader, block->words, (WordRange){at + 1, closing});
    if (declared->dimension_count == MOST_DECLARED_DIMENSIONS) declared->type = NULL;
    if (declared->type) declared->dimensions[declared->dimension_count++] = size.expression;
    declared->is_indirect = true;
  }
  return at;
}

// With `#if`, or in two namespaces, one scope can seem to declare a name twice.
static bool is_declared_again(const Block *block, const char *name) {
  Declarations *found = &block->statements->reader->found;
  bool is_again = false;
  for (size_t at = block->first_found; at < found->count; at++) {
    if (found->items[at].end != SIZE_MAX || !same_text(found->items[at].name, name)) continue;
    found->items[at].initialiser = NULL;
    found->items[at].mention_count = 0;
    is_again = true;
  }
  return is_again;
}

static DeclaredKind kind_of(const Block *block, WordRange type) {
  if (block->is_outside) return DECLARED_CONSTANT;
  if (!has_word(block->words, type, "__shared__")) return DECLARED_LOCAL;
  return has_word(block->words, type, "extern") ? DECLARED_DYNAMIC_SHARED : DECLARED_SHARED;
}

static bool can_have_formula(const Block *block, WordRange type, const Declared *declared, uint32_t line) {
  const bool is_constant = has_word(block->words, type, "const constexpr");
  if (declared->dimension_count || declared->changes || !declared->type ||
      has_word(block->words, type, "volatile __constant__ __managed__") ||
      macros_line_is_conditional(block->statements->macros, line))
    return false;
  return is_constant || (!block->is_outside && !has_word(block->words, type, "static"));
}

static void note_mentions(const Block *block, WordRange type, Passage scope, WordRange declarator,
                          Declared *local) {
  Arena *arena = block->statements->reader->arena;
  const bool is_real = has_word(block->words, type, "float");
  const bool is_word = is_real || (has_word(block->words, type, "int unsigned int32_t uint32_t") &&
                                   !has_word(block->words, type, "long short char"));
  if (local->kind != DECLARED_LOCAL || local->is_indirect || !is_word ||
      has_word(block->words, type, "static volatile") ||
      macros_line_is_conditional(block->statements->macros, local->first_line))
    return;
  AUTO_FREE const Mentions mentions = find_mentions(scope, declarator, local->name, is_real);
  local->mentions = ARENA_COPY_VEC(arena, mentions);
  local->mention_count = mentions.count;
  local->held = ARENA_NEW(arena, HeldPlace, KEPT_HELD_PLACES);
}

static void read_declarator(const Block *block, WordRange type, WordRange declarator) {
  KernelReader *reader = block->statements->reader;
  const Words *words = block->words;
  size_t name = declarator.first;
  while (word_is(words_at(words, name), "* & && const __restrict__ __restrict volatile")) name++;
  if (name >= declarator.end || words->items[name].kind != WORD_NAME) return;
  const WordRange signs = {declarator.first, name};
  const char *base = type_text(reader->arena, words, type), *stars = type_text(reader->arena, words, signs);
  const bool is_pointer = has_word(words, signs, "*"), is_reference = has_word(words, signs, "& &&");
  Declared declared = {
      .kind = kind_of(block, type),
      .name = arena_strndup(reader->arena, words->items[name].start, words->items[name].length),
      .type = base && stars ? arena_format(reader->arena, "%s %s", base, stars) : base,
      .end = SIZE_MAX,
      .first_line = MAX(block->first_line, words->items[declarator.end - 1].line),
      .last_line = block->last_line,
      .is_outermost = !block->depth,
      .is_indirect = is_pointer || is_reference};
  const size_t equals = read_dimensions(block, name + 1, &declared);

  const Passage scope = {
      .words = words, .range = {declarator.end, block->end}, .file = block->statements->file};
  const bool is_fixed = has_word(words, is_pointer ? signs : type, "const constexpr");
  declared.changes = is_reference || (!is_fixed && passage_may_change(scope, declared.name, is_pointer));
  const bool is_again = is_declared_again(block, declared.name);
  if (!is_again) note_mentions(block, type, scope, (WordRange){name, declarator.end}, &declared);
  if (!is_again && word_is(words_at(words, equals), "=") &&
      can_have_formula(block, type, &declared, words->items[name].line)) {
    const Formula formula = formula_from(reader, words, (WordRange){equals + 1, declarator.end});
    declared.initialiser = formula.expression;
    declared.cost = formula.cost;
    declared.reads_memory = formula.reads_memory;
    declared.is_read_only = formula.has_only_read_only_pointers && !(is_pointer && formula.reads_memory);
    // `auto` may hide a pointer.
    declared.is_indirect |= has_word(words, type, "auto") && !declared.is_read_only;
  }
  if (reader->found.count < MOST_DECLARATIONS) VEC_PUSH(reader->found, declared);
}

static void read_statement(const Block *block, WordRange statement) {
  const WordRange type = {statement.first, skip_type(block->words, statement)};
  for (size_t first = type.end, end; first < statement.end; first = end + 1) {
    end = words_find(block->words, (WordRange){first, statement.end}, ",");
    read_declarator(block, type, (WordRange){first, end});
  }
}

// Only its own lines are surely in a block's scope: a line with one of its braces can hold other code too.
static Block inner_block(const Block *outer, size_t opening, size_t closing) {
  Block inner = *outer;
  inner.end = closing;
  inner.first_found = outer->statements->reader->found.count;
  inner.first_line = outer->words->items[opening].line + 1;
  inner.last_line = outer->words->items[closing].line - 1;
  inner.depth++;
  return inner;
}

static void close_block(const Block *block) {
  Declarations *found = &block->statements->reader->found;
  for (size_t at = block->first_found; at < found->count; at++)
    found->items[at].end = MIN(found->items[at].end, found->count);
}

// What a `for` or a lambda's heading declares is not noted. It cannot pass for an outer variable of the same
// name, since `name =` counts as a change of that one, and a lambda's lines are not the kernel's frame.
static void read_block(const Block *block, size_t first) {
  const Words *words = block->words;
  while (first < block->end) {
    const size_t end = words_find(words, (WordRange){first, block->end}, "; {");
    if (word_is(words_at(words, end), "{")) {
      const size_t closing = words_closing(words, end);
      if (closing >= block->end) return;
      // It may be `int name{1}`, or `int name[] = {1}`, which hide an outer one.
      read_statement(block, (WordRange){first, end});
      const bool is_code = !has_word(words, (WordRange){first, end}, "= struct class enum union");
      const Block inner = inner_block(block, end, closing);
      if (is_code && inner.depth < DEEPEST_BLOCK) read_block(&inner, end + 1);
      close_block(&inner);
      first = closing + 1;
    } else {
      read_statement(block, (WordRange){first, end});
      first = end + 1;
    }
  }
}

void read_locals(const StatementReader *statements, const Words *body) {
  const Block block = {.statements = statements,
                       .words = body,
                       .end = body->count - 1,
                       .first_found = statements->reader->found.count,
                       .last_line = body->items[body->count - 1].line};
  read_block(&block, 1);
}

void read_constants(const StatementReader *statements, size_t end, const Words *body) {
  const Words *file = statements->file;
  for (size_t first = 0, last; first < end; first = last + 1) {
    last = words_find(file, (WordRange){first, end}, "; { }");
    const WordRange statement = {first, last};
    const bool opens_namespace = word_is(words_at(file, first), "namespace inline extern") &&
                                 !word_is(words_at(file, last - 1), ") const");
    if (word_is(words_at(file, last), "{") && !opens_namespace) last = words_closing(file, last);
    if (!word_is(words_at(file, statement.end), ";") || !has_word(file, statement, "const constexpr"))
      continue;
    AUTO_FREE const Words words = macros_expand(statements->macros, file, statement);
    const Block block = {.statements = statements,
                         .words = &words,
                         .end = words.count,
                         .last_line = UINT32_MAX,
                         .is_outside = true};
    read_statement(&block, (WordRange){0, words.count});
  }
  const Passage kernel = {.words = body, .range = {0, body->count}, .file = file};
  VEC_EACH (constant, statements->reader->found)
    if (passage_assigns(kernel, constant->name)) constant->initialiser = NULL;
}
