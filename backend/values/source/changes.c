#include "backend/values/source/changes.h"

#include <ctype.h>

#include "backend/values/maths.h"

static bool is_mention(const Words *words, size_t at, const char *name) {
  return word_spells(&words->items[at], name) && !word_is(words_at(words, at - 1), ". ->");
}

// After a cast, `&` looks like an operator between two values, so there it counts as taking an address.
static bool has_address_taken(const Words *words, size_t at) {
  const Word *before = words_at(words, at - 2);
  const bool follows_value =
      (before->kind != WORD_SIGN && !word_is(before, "return")) || word_is(before, "]");
  return word_is(words_at(words, at - 1), "&") && !follows_value;
}

// As in `int &alias = name;`.
static bool is_bound_to_reference(const Words *words, size_t at, size_t end) {
  return word_is(words_at(words, at - 1), "= :") && word_is(words_at(words, at - 3), "& &&") &&
         word_is(words_at(words, end), "; , )");
}

// The first word after its members, and after its indices if those are wanted.
static size_t end_of_place(const Words *words, size_t at, bool with_indices) {
  for (at++;;) {
    if (word_is(words_at(words, at), with_indices ? ". ->" : "."))
      at += 2;
    else if (with_indices && word_is(words_at(words, at), "["))
      at = words_closing(words, at) + 1;
    else
      return at;
  }
}

typedef struct {
  size_t opening;
  size_t number;
} Argument;

static bool find_call(Passage passage, size_t at, Argument *argument) {
  *argument = (Argument){0};
  for (size_t depth = 0; at-- > passage.range.first;) {
    const Word *word = &passage.words->items[at];
    if (!depth && word_is(word, "( [ { ;")) {
      argument->opening = at;
      return word_is(word, "(");
    }
    depth += word_is(word, ") ] }");
    depth -= word_is(word, "( [ {");
    argument->number += !depth && word_is(word, ",");
  }
  return false;
}

static bool is_macro_name(const Word *word) {
  for (size_t at = 0; at < word->length; at++)
    if (islower((unsigned char)word->start[at])) return false;
  return true;
}

static bool is_changing_reference(const Words *words, WordRange parameter) {
  const size_t sign = words_find(words, parameter, "& &&");
  return sign + 2 >= parameter.end && sign < parameter.end && sign > parameter.first &&
         (words_find(words, parameter, "const") == parameter.end || word_is(&words->items[sign - 1], "*"));
}

// A lambda's parameters come after `NAME = [...]`.
static bool file_declares_reference(const Words *file, const Word *callee, size_t number) {
  AUTO_FREE char *name = xstrndup(callee->start, callee->length);
  for (size_t at = 0; at < file->count; at++) {
    if (!word_spells(&file->items[at], name)) continue;
    const bool is_lambda = word_is(words_at(file, at + 1), "=") && word_is(words_at(file, at + 2), "[");
    const size_t opening = is_lambda ? words_closing(file, at + 2) + 1 : at + 1;
    if (!word_is(words_at(file, opening), "(")) continue;
    AUTO_FREE const WordRanges parameters =
        words_split_declarations(file, (WordRange){opening + 1, words_closing(file, opening)});
    if (number < parameters.count && is_changing_reference(file, parameters.items[number])) return true;
  }
  return false;
}

// CUDA's own functions, and C's, take values and pointers.
static bool takes_only_values(const Word *callee) {
  static const char *const beginnings[] = {"__", "atomic", "make_", "tex", "surf"};
  for (size_t at = 0; at < COUNT_OF(beginnings); at++)
    if (starts_with(callee->start, beginnings[at])) return true;
  AUTO_FREE char *name = xstrndup(callee->start, callee->length);
  return maths_function(name) ||
         word_is(callee,
                 "if while switch for return sizeof printf assert min max abs std::min std::max int unsigned "
                 "long float double size_t half fabs fabsf fma fmaf isnan isinf");
}

static bool file_defines(const Words *file, const Word *callee) {
  AUTO_FREE char *name = xstrndup(callee->start, callee->length);
  for (size_t at = 0; at < file->count; at++) {
    if (!word_spells(&file->items[at], name)) continue;
    if (word_is(words_at(file, at + 1), "=")) return word_is(words_at(file, at + 2), "[");
    if (word_is(words_at(file, at + 1), "(") && word_is(words_at(file, words_closing(file, at + 1) + 1), "{"))
      return true;
  }
  return false;
}

// The word before the `(`, or before the template's arguments there.
static size_t callee_of(const Words *words, size_t opening) {
  size_t at = opening - 1;
  if (!word_is(words_at(words, at), "> >>")) return at;
  for (int depth = 0; at && !word_is(&words->items[at], "; { }"); at--) {
    if (word_is(&words->items[at], "> >>")) depth += (int)words->items[at].length;
    if (word_is(&words->items[at], "<") && --depth == 0) return at - 1;
  }
  return opening - 1;
}

// A function that cannot be seen may take a reference, as CUB's do. Pointers are hardly ever passed so.
static bool is_passed_to_be_changed(Passage passage, size_t at, size_t end, bool is_pointer) {
  const Words *words = passage.words;
  Argument argument;
  if (!word_is(words_at(words, at - 1), "( ,") || !word_is(words_at(words, end), ") ,") ||
      !find_call(passage, at, &argument))
    return false;
  const size_t place = callee_of(words, argument.opening);
  const Word *callee = words_at(words, place);
  // An operand of `asm`, as in "=r"(name).
  if (callee->kind == WORD_LITERAL)
    return starts_with(callee->start, "\"=") || starts_with(callee->start, "\"+");
  if (callee->kind != WORD_NAME) return word_is(callee, ") ]") && !is_pointer && argument.number;
  if (takes_only_values(callee) || word_is(callee, "static_cast reinterpret_cast")) return false;
  if (is_macro_name(callee) || memmem(callee->start, callee->length, "swap", strlen("swap"))) return true;
  if (file_declares_reference(passage.file, callee, argument.number)) return true;
  return !is_pointer && !file_defines(passage.file, callee);
}

static bool is_place_changed(Passage passage, size_t at, size_t end, bool is_pointer) {
  const Words *words = passage.words;
  // `*name = 1` stores through it, but `*name++` moves it, and `float *name = ...` hides it.
  const bool is_stored_through = word_is(words_at(words, at - 1), "*") && is_pointer &&
                                 word_is(words_at(words, at - 2), "; { } ) else") &&
                                 !word_is(words_at(words, end), "++ --");
  if (word_is(words_at(words, end), ASSIGNMENTS)) return !is_stored_through;
  if (is_pointer && word_is(words_at(words, end), "[ ->")) return false;
  const bool calls_method = end > at + 1 && word_is(words_at(words, end), "(");
  return calls_method || word_is(words_at(words, at - 1), "++ --") || has_address_taken(words, at) ||
         is_bound_to_reference(words, at, end) || is_passed_to_be_changed(passage, at, end, is_pointer);
}

bool passage_changes_at(Passage passage, size_t at) {
  return is_place_changed(passage, at, end_of_place(passage.words, at, true), false);
}

bool passage_may_change(Passage passage, const char *name, bool is_pointer) {
  for (size_t at = passage.range.first; at < passage.range.end; at++)
    if (is_mention(passage.words, at, name) &&
        is_place_changed(passage, at, end_of_place(passage.words, at, !is_pointer), is_pointer))
      return true;
  return false;
}

bool passage_only_reads_through(Passage passage, const char *name) {
  for (size_t at = passage.range.first; at < passage.range.end; at++) {
    if (!is_mention(passage.words, at, name)) continue;
    if (!word_is(words_at(passage.words, at + 1), "[") ||
        is_place_changed(passage, at, end_of_place(passage.words, at, true), false))
      return false;
  }
  return true;
}

bool passage_assigns(Passage passage, const char *name) {
  for (size_t at = passage.range.first; at < passage.range.end; at++)
    if (is_mention(passage.words, at, name) && word_is(words_at(passage.words, at + 1), "=")) return true;
  return false;
}
