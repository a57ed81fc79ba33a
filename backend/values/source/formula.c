#include "backend/values/source/formula.h"

#include "backend/values/maths.h"

// Each mention of a variable evaluates its initialiser again, so a chain of them can grow exponentially.
enum { HIGHEST_COST = 4096, DEEPEST = 32 };

#define SCALAR_TYPES "int unsigned long short char bool float double size_t int32_t uint32_t int64_t uint64_t"

typedef struct {
  const KernelReader *reader;
  const Words *words;
  Text text;
  Formula formula;
  bool dereferences;
  int depth;
} Translator;

static void add_word(Text *text, const Word *word) {
  const size_t skipped = starts_with(word->start, "std::") ? strlen("std::") : 0;
  text_printf(text, "%.*s ", (int)(word->length - skipped), word->start + skipped);
}

const char *type_text(Arena *arena, const Words *words, WordRange range) {
  AUTO_FREE Text text = {0};
  bool has_star = false;
  for (size_t at = range.first; at < range.end; at++) {
    const Word *word = &words->items[at];
    has_star |= word_is(word, "*");
    if (word_is(word, "__align__ alignas __attribute__"))
      at = words_closing(words, at + 1);
    else if (!word_is(word,
                      "__restrict__ __restrict __grid_constant__ __shared__ extern static constexpr register "
                      "volatile typename") &&
             !(has_star && word_is(word, "const")))
      add_word(&text, word);
  }
  return text.length ? arena_strdup(arena, trim(text.data)) : NULL;
}

static bool translate(Translator *translator, WordRange range);

static bool translate_bracketed(Translator *translator, WordRange range) {
  text_add(&translator->text, "(");
  const bool is_translated = translate(translator, range);
  text_add(&translator->text, ")");
  return is_translated;
}

static bool translate_cast(Translator *translator, WordRange type, WordRange operand) {
  AUTO_ARENA Arena *arena = arena_create();
  const char *spelled = type_text(arena, translator->words, type);
  if (!spelled) return false;
  text_printf(&translator->text, "((%s)", spelled);
  const bool is_translated = translate_bracketed(translator, operand);
  text_add(&translator->text, ")");
  return is_translated;
}

// The sum with zero gives both the type that they have in common.
static bool translate_extreme(Translator *translator, bool is_least, WordRange arguments) {
  const size_t comma = words_find(translator->words, arguments, ",");
  if (comma == arguments.end) return false;
  const WordRange a = {arguments.first, comma}, b = {comma + 1, arguments.end};
  const struct {
    const char *before;
    WordRange operand;
  } parts[] = {{"((", a}, {is_least ? "<" : ">", b}, {"?", a}, {":", b}, {")+0*", a}, {"+0*", b}};
  for (size_t at = 0; at < COUNT_OF(parts); at++) {
    text_add(&translator->text, parts[at].before);
    if (!translate_bracketed(translator, parts[at].operand)) return false;
  }
  text_add(&translator->text, ")");
  return true;
}

static bool is_maths(const Word *word) {
  AUTO_FREE Text name = {0};
  add_word(&name, word);
  return maths_function(trim(name.data)) || word_is(word, "abs fabs fabsf");
}

static bool translate_maths(Translator *translator, const Word *name, WordRange arguments) {
  add_word(&translator->text, name);
  for (size_t first = arguments.first, end; first < arguments.end; first = end + 1) {
    end = words_find(translator->words, (WordRange){first, arguments.end}, ",");
    text_add(&translator->text, first == arguments.first ? "(" : ",");
    if (!translate_bracketed(translator, (WordRange){first, end})) return false;
  }
  text_add(&translator->text, ")");
  return true;
}

// Gives the last word that it has used, or `end` if it cannot be translated.
static size_t translate_call(Translator *translator, size_t at, size_t end) {
  const Words *words = translator->words;
  const Word *name = &words->items[at];
  const bool is_named_cast = word_is(name, "static_cast reinterpret_cast");
  const size_t opening = is_named_cast ? words_closing_angle(words, at + 1) + 1 : at + 1;
  const WordRange arguments = {opening + 1, words_closing(words, opening)};
  if (arguments.end >= end) return end;
  bool is_translated = false;
  if (is_named_cast)
    is_translated = translate_cast(translator, (WordRange){at + 2, opening - 1}, arguments);
  else if (word_is(name, SCALAR_TYPES))
    is_translated = translate_cast(translator, (WordRange){at, at + 1}, arguments);
  else if (word_is(name, "min max std::min std::max"))
    is_translated = translate_extreme(translator, name->start[name->length - 1] == 'n', arguments);
  else if (is_maths(name))
    is_translated = translate_maths(translator, name, arguments);
  return is_translated ? arguments.end : end;
}

// One that may be found in a register, and that no line from this one on sets.
static bool is_settled(const Declared *local, uint32_t line) {
  for (size_t at = 0; at < local->mention_count; at++)
    if (mention_sets(local->mentions[at]) && local->mentions[at].line >= line) return false;
  return local->mention_count;
}

// A name that is not declared is left to the evaluator, which takes it for a type or for unknown.
static bool note_name(Translator *translator, const Word *word) {
  const Declarations *found = &translator->reader->found;
  const Declared *declared = declared_before(found->items, found->count, word->start, word->length);
  if (!declared) return *word->start != '$';
  translator->formula.cost += declared->cost;
  translator->formula.reads_memory |= declared->reads_memory;
  if (declared->is_indirect && !declared->is_read_only)
    translator->formula.has_only_read_only_pointers = false;
  if (declared_is_shared(declared)) return declared->is_indirect;
  if (declared->kind == DECLARED_PARAMETER) return !declared->changes;
  return declared->initialiser || is_settled(declared, word->line);
}

// `&name[index]` reads nothing. After `)`, a star is taken to multiply unless a pointer follows.
static bool reads_memory_at(const Translator *translator, size_t first, size_t at) {
  const Words *words = translator->words;
  const Word *word = &words->items[at], *before = words_at(words, at - 1), *next = words_at(words, at + 1);
  if (word_is(word, "[")) {
    const bool starts_operand = at == first + 2 || word_is(words_at(words, at - 3), "( ? :");
    return !(starts_operand && word_is(words_at(words, at - 2), "&"));
  }
  if (!word_is(word, "*")) return word_is(word, "->");
  if (word_is(next, ") * const __restrict__")) return false;
  if (at == first || (before->kind == WORD_SIGN && !word_is(before, ") ]"))) return true;
  const Declarations *found = &translator->reader->found;
  const Declared *declared =
      next->kind == WORD_NAME ? declared_before(found->items, found->count, next->start, next->length) : NULL;
  return word_is(before, ")") && (declared ? declared->is_indirect : word_is(next, "("));
}

static bool translate(Translator *translator, WordRange range) {
  const Words *words = translator->words;
  if (range.first >= range.end || ++translator->depth > DEEPEST) return false;
  for (size_t at = range.first; at < range.end; at++) {
    const Word *word = &words->items[at];
    if (++translator->formula.cost > HIGHEST_COST || word_is(word, ", { @ ++ --") || *word->start == '"')
      return false;
    const bool is_name = word->kind == WORD_NAME && !word_is(words_at(words, at - 1), ". ->");
    const bool is_call = word_is(word, "static_cast reinterpret_cast") ||
                         (word_is(words_at(words, at + 1), "(") && !word_is(word, "sizeof"));
    if (is_name && is_call) {
      at = translate_call(translator, at, range.end);
      if (at == range.end) return false;
      continue;
    }
    if (is_name && !note_name(translator, word)) return false;
    translator->dereferences |= reads_memory_at(translator, range.first, at);
    // The words cut the sign off a float's exponent.
    const bool is_exponent_cut = word->kind == WORD_LITERAL && strchr("eE", word->start[word->length - 1]) &&
                                 !starts_with(word->start, "0x");
    if (is_exponent_cut && at + 2 < range.end) {
      const Word *digits = &words->items[at + 2];
      text_printf(&translator->text, "%.*s%c%.*s ", (int)word->length, word->start,
                  *words->items[at + 1].start, (int)digits->length, digits->start);
      at += 2;
    } else if (word_is(word, ".")) {
      text_add(&translator->text, ".");
    } else {
      add_word(&translator->text, word);
    }
  }
  translator->depth--;
  return true;
}

Formula formula_from(const KernelReader *reader, const Words *words, WordRange range) {
  Translator translator = {
      .reader = reader, .words = words, .formula = {.has_only_read_only_pointers = true}};
  const bool is_translated = translate(&translator, range);
  AUTO_FREE char *text = text_take(&translator.text);
  Formula formula = translator.formula;
  if (!is_translated || (translator.dereferences && !formula.has_only_read_only_pointers))
    return (Formula){0};
  Error ignored;
  formula.expression = expression_parse(reader->arena, text, &ignored);
  formula.reads_memory |= translator.dereferences;
  return formula.expression && !expression_assigns(formula.expression) ? formula : (Formula){0};
}
