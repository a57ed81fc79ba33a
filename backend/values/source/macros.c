#include "backend/values/source/macros.h"

enum { DEEPEST_EXPANSION = 8, LONGEST_MEANING = 64, MOST_WORDS = 1 << 18 };

static Macro *find_macro(const Macros *macros, const Word *name) {
  VEC_EACH (macro, macros->all)
    if (macro->name.length == name->length && memcmp(macro->name.start, name->start, name->length) == 0)
      return macro;
  return NULL;
}

static void add_macro(Macros *macros, Word name, const Words *words, WordRange meaning, bool is_doubtful) {
  Macro *known = find_macro(macros, &name);
  if (known) {
    known->is_doubtful = true;
    return;
  }
  Macro macro = {.name = name, .is_doubtful = is_doubtful || meaning.end - meaning.first > LONGEST_MEANING};
  for (size_t at = meaning.first; at < meaning.end; at++) VEC_PUSH(macro.meaning, words->items[at]);
  VEC_PUSH(macros->all, macro);
}

// What follows the `#`, or NULL.
static const char *directive_of(const char *line) {
  line = skip_spaces(line);
  return *line == '#' ? skip_spaces(line + 1) : NULL;
}

static void read_depths(Macros *macros, const SourceText *source) {
  uint32_t depth = 0;
  for (size_t at = 0; at < source->count; at++) {
    const char *directive = directive_of(source->lines[at]);
    if (directive && starts_with(directive, "if")) depth++;
    if (directive && starts_with(directive, "endif") && depth) depth--;
    VEC_PUSH(macros->depths, depth);
  }
}

static uint32_t depth_at(const Macros *macros, uint32_t line) {
  return macros->depths.items && line <= macros->depths.count ? macros->depths.items[line - 1] : 0;
}

Macros macros_read(const SourceText *source, uint32_t line) {
  Macros macros = {0};
  read_depths(&macros, source);
  macros.depth = depth_at(&macros, line);
  for (uint32_t at = 1; at <= source->count; at++) {
    const char *directive = directive_of(source->lines[at - 1]);
    if (!directive) continue;
    AUTO_FREE const Words words = words_of(directive);
    if (words.count < 2 || !word_is(&words.items[0], "define undef")) continue;
    const Word name = words.items[1];
    const bool has_arguments = name.start[name.length] == '(';
    const bool is_doubtful = has_arguments || at > line || line_goes_on(directive) ||
                             macros_line_is_conditional(&macros, at) || word_is(&words.items[0], "undef");
    add_macro(&macros, name, &words, (WordRange){2, words.count}, is_doubtful);
  }
  return macros;
}

void macros_deinit(Macros *macros) {
  VEC_EACH (macro, macros->all) VEC_FREE(macro->meaning);
  VEC_FREE(macros->all);
  VEC_FREE(macros->depths);
}

void macros_add_template(Macros *macros, const Words *words, WordRange heading, const char *name) {
  const char *opening = strchr(name, '<');
  if (!opening) return;
  AUTO_FREE const Words given = words_of(opening);
  AUTO_FREE const WordRanges arguments =
      words_split_declarations(&given, (WordRange){1, words_closing_angle(&given, 0)});
  AUTO_FREE const WordRanges parameters = words_split_declarations(words, heading);
  if (arguments.count != parameters.count) return;
  for (size_t at = 0; at < parameters.count; at++) {
    const WordRange parameter = parameters.items[at];
    const size_t end = words_find(words, parameter, "=");
    const Word *last = words_at(words, end - 1);
    if (end - parameter.first > 1 && last->kind == WORD_NAME)
      add_macro(macros, *last, &given, arguments.items[at], false);
  }
}

bool macros_line_is_conditional(const Macros *macros, uint32_t line) {
  return depth_at(macros, line) > macros->depth;
}

static void expand(const Macros *macros, Word word, int depth, Words *result) {
  const Macro *macro = word.kind == WORD_NAME ? find_macro(macros, &word) : NULL;
  if (!macro || macro->is_doubtful || depth == DEEPEST_EXPANSION || result->count > MOST_WORDS) {
    VEC_PUSH(*result, word);
    return;
  }
  VEC_EACH (part, macro->meaning) {
    Word placed = *part;
    placed.line = word.line;
    expand(macros, placed, depth + 1, result);
  }
}

Words macros_expand(const Macros *macros, const Words *words, WordRange range) {
  Words result = {0};
  for (size_t at = range.first; at < range.end; at++) expand(macros, words->items[at], 0, &result);
  return result;
}
