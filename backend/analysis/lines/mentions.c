#include "backend/analysis/lines/mentions.h"

#include "backend/values/source/words.h"

// How far the end of a bracket or a statement is looked for, so that no text takes long.
enum { LONGEST_SEARCH = 512 };

#define UPDATES "+= -= *= /= %= &= |= ^= <<= >>= ++ --"
#define STATEMENT_KEYWORDS "return else do case"

typedef struct {
  Arena *arena;
  Words words;
  Mentions mentions;
  uint32_t guarded_line;  // the last on which a condition has been passed
} Scanner;

// Beyond either end, which a position reaches by wrapping, is an empty word.
static const Word *word(const Scanner *scanner, size_t at) {
  static const Word none = {.kind = WORD_SIGN, .start = "", .line = UINT32_MAX};
  return at < scanner->words.count ? &scanner->words.items[at] : &none;
}

static bool is(const Scanner *scanner, size_t at, const char *choices) {
  return word_is(word(scanner, at), choices);
}

static bool is_name(const Scanner *scanner, size_t at) {
  return word(scanner, at)->kind == WORD_NAME && !is(scanner, at, STATEMENT_KEYWORDS);
}

// The other end of the bracket at `from`, or the count of words.
static size_t partner(const Scanner *scanner, size_t from) {
  const bool opens = is(scanner, from, "( [ {");
  int depth = 0;
  for (size_t steps = 0; steps < LONGEST_SEARCH; steps++) {
    const size_t at = opens ? from + steps : from - steps;
    depth += is(scanner, at, "( [ {") - is(scanner, at, ") ] }");
    if (!depth) return at;
  }
  return scanner->words.count;
}

static size_t statement_end(const Scanner *scanner, size_t from) {
  size_t at = from;
  while (at < from + LONGEST_SEARCH && at < scanner->words.count && !is(scanner, at, ";"))
    at = is(scanner, at, "( [ {") ? partner(scanner, at) + 1 : at + 1;
  return at;
}

static bool ends_header(const Scanner *scanner, size_t at, const char *keywords) {
  return is(scanner, at, ")") && is(scanner, partner(scanner, at) - 1, keywords);
}

// Whether the sign at `at` has no left side. After `>` or `*` it may be part of a type, and does not count.
static bool is_prefix(const Scanner *scanner, size_t at, const char *sign) {
  const size_t before = at - 1;
  if (!is(scanner, at, sign)) return false;
  if (word(scanner, before)->kind != WORD_SIGN) return is(scanner, before, STATEMENT_KEYWORDS);
  return !is(scanner, before, ") ] > >> *") || ends_header(scanner, before, "if for while");
}

// `a * b` looks like a declaration too, so after a star it takes an `=`.
static bool follows_type(const Scanner *scanner, size_t at) {
  if (is_name(scanner, at - 1)) return true;
  size_t type = at - 1;
  while (is(scanner, type, "* & > >>")) type--;
  return type != at - 1 && is_name(scanner, type) && is(scanner, at + 1, "=");
}

// What follows may be passed over: it is behind a condition, or in a loop's or a lambda's body.
static bool starts_guard(const Scanner *scanner, size_t at) {
  if (is(scanner, at, "? && || else case default") || ends_header(scanner, at, "if for while")) return true;
  return is(scanner, at, "]") && is(scanner, at + 1, "( {");
}

// For `if (a) x = 1; else if (b) x = 2; else x = 3;` and its first x, the end of the last branch. Otherwise
// 0.
static size_t end_of_every_branch(const Scanner *scanner, size_t first) {
  const Word *name = word(scanner, first);
  size_t at = first;
  while (ends_header(scanner, at - 1, "if")) {
    const size_t end = statement_end(scanner, at);
    if (!is(scanner, end + 1, "else")) return 0;
    at = is(scanner, end + 2, "if") ? partner(scanner, end + 3) + 1 : end + 2;
    const Word *next = word(scanner, at);
    if (at <= end || next->length != name->length || memcmp(next->start, name->start, name->length) != 0 ||
        !is(scanner, at + 1, "="))
      return 0;
  }
  return at == first ? 0 : statement_end(scanner, at);
}

// The last word of the subscripts and members that follow a name. A method is no member.
static size_t path_end(const Scanner *scanner, size_t last) {
  for (;;) {
    if (is(scanner, last + 1, "[") && is(scanner, partner(scanner, last + 1), "]"))
      last = partner(scanner, last + 1);
    else if (is(scanner, last + 1, ". ->") && is_name(scanner, last + 2) && !is(scanner, last + 3, "("))
      last += 2;
    else
      return last;
  }
}

static bool is_output_of_asm(const Scanner *scanner, size_t first) {
  const Word *constraint = word(scanner, first - 2);
  return is(scanner, first - 1, "(") && constraint->kind == WORD_LITERAL &&
         (starts_with(constraint->start, "\"=") || starts_with(constraint->start, "\"+"));
}

static Use use_of(const Scanner *scanner, size_t first, size_t last) {
  if (is(scanner, last + 1, "=") || is_output_of_asm(scanner, first)) return USE_WRITE;
  if (is(scanner, last + 1, UPDATES) || is(scanner, first - 1, "++ --")) return USE_UPDATE;
  if (is_name(scanner, first - 1) && is(scanner, last + 1, "( { :")) return USE_WRITE;
  if (!is_prefix(scanner, first - 1, "&")) return USE_READ;
  const bool is_argument = is(scanner, first - 2, "( ,") && is(scanner, last + 1, ") ,");
  return is_argument && first == last ? USE_WRITE : USE_ADDRESS;
}

static bool is_simple(const Scanner *scanner, size_t first, size_t last) {
  for (size_t at = first; at <= last; at++)
    if (is(scanner, at, "= " UPDATES) || (is_name(scanner, at) && at < last && is(scanner, at + 1, "(")))
      return false;
  return word(scanner, first)->line == word(scanner, last)->line;
}

static void add_range(Scanner *scanner, size_t first, size_t end);

// Adds the name at `at`, and the path that it starts with all that is inside. Returns their last word.
static size_t add_name(Scanner *scanner, size_t at) {
  const Word *name = word(scanner, at);
  const size_t last = path_end(scanner, at), branches_end = end_of_every_branch(scanner, at);
  const bool has_star = is_prefix(scanner, at - 1, "*") && !is(scanner, last + 1, "++ -- ( . ->");
  const size_t first = at - has_star;
  Mention mention = {
      .name = arena_strndup(scanner->arena, name->start, name->length),
      .use = use_of(scanner, first, last),
      .line = name->line,
      .end_line = word(scanner, branches_end ? branches_end : statement_end(scanner, at))->line,
      .follows_type = follows_type(scanner, at),
      .is_guarded = scanner->guarded_line == name->line && !branches_end};
  if (first == last) {
    VEC_PUSH(scanner->mentions, mention);
    return last;
  }
  Mention path = mention;
  path.is_simple = is_simple(scanner, first, last);
  const char *start = word(scanner, first)->start,
             *end = word(scanner, last)->start + word(scanner, last)->length;
  path.path = path.is_simple ? arena_strndup(scanner->arena, start, (size_t)(end - start)) : "";
  const size_t path_at = scanner->mentions.count;
  VEC_PUSH(scanner->mentions, path);
  mention.use = USE_READ;
  mention.starts_path = true;
  VEC_PUSH(scanner->mentions, mention);
  add_range(scanner, at + 1, last + 1);
  scanner->mentions.items[path_at].inner_count = scanner->mentions.count - path_at - 1;
  return last;
}

static void add_range(Scanner *scanner, size_t first, size_t end) {
  for (size_t at = first; at < end; at++) {
    if (is_name(scanner, at) && !is(scanner, at - 1, ". ->")) at = add_name(scanner, at);
    if (starts_guard(scanner, at)) scanner->guarded_line = word(scanner, at)->line;
  }
}

Mentions mentions_in(Arena *arena, const SourceText *source, uint32_t first_line, uint32_t last_line) {
  Scanner scanner = {.arena = arena, .words = words_in(source, first_line, last_line)};
  add_range(&scanner, 0, scanner.words.count);
  VEC_FREE(scanner.words);
  return scanner.mentions;
}
