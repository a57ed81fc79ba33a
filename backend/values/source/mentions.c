#include "backend/values/source/mentions.h"

#define LOOSER_THAN_SUMS "? || && | ^ & == != < > <= >= << >> ="

// The last of them that stands between two operands and in no brackets, or the range's end.
static size_t last_operator(const Words *words, WordRange range, const char *choices) {
  size_t last = range.end;
  for (size_t at = range.first; (at = words_find(words, (WordRange){at, range.end}, choices)) < range.end;
       at++) {
    const Word *before = words_at(words, at - 1);
    const bool is_exponent = before->kind == WORD_LITERAL && strchr("eE", before->start[before->length - 1]);
    if (at > range.first && !is_exponent && (before->kind != WORD_SIGN || word_is(before, ") ]"))) last = at;
  }
  return last;
}

static MentionKind kind_of_call(const Word *callee) {
  if (word_is(callee, "fmaxf fminf")) return MENTION_SET_TO_EXTREME;
  return starts_with(callee->start, "__shfl") ? MENTION_SET_TO_SHUFFLE : MENTION_SET_OTHERWISE;
}

static MentionKind kind_of_value(const Words *words, WordRange range) {
  if (range.first >= range.end || last_operator(words, range, LOOSER_THAN_SUMS) < range.end)
    return MENTION_SET_OTHERWISE;
  if (last_operator(words, range, "+ -") < range.end) return MENTION_SET_TO_SUM;
  const size_t product = last_operator(words, range, "* / %");
  if (product < range.end)
    return word_is(&words->items[product], "*") ? MENTION_SET_TO_PRODUCT : MENTION_SET_OTHERWISE;

  const size_t start = range.first + word_is(&words->items[range.first], "-");
  const Word *first = words_at(words, start), *last = &words->items[range.end - 1];
  if (first == last && (first->kind == WORD_LITERAL || word_is(first, "FLT_MAX INFINITY")))
    return MENTION_SET_TO_CONSTANT;
  if (start > range.first || first->kind != WORD_NAME) return MENTION_SET_OTHERWISE;
  if (word_is(last, "]")) return MENTION_SET_TO_LOAD;
  const bool is_call =
      word_is(words_at(words, start + 1), "(") && words_closing(words, start + 1) == range.end - 1;
  return is_call ? kind_of_call(first) : MENTION_SET_OTHERWISE;
}

// Instructions are known only by their lines, so a line must not set two things. A float is not mistaken for
// the counter of a `for` on its own line.
static bool sets_only_one(const Words *words, size_t sign, bool is_real) {
  const uint32_t line = words->items[sign].line;
  size_t at = sign, count = 0;
  while (at && words->items[at - 1].line == line) at--;
  for (; at < words->count && words->items[at].line == line; at++) {
    if (is_real && word_is(&words->items[at], "for") &&
        word_is(words_at(words, at + 2), "int unsigned size_t"))
      at = words_closing(words, at + 1);
    else
      count += word_is(&words->items[at], ASSIGNMENTS);
  }
  return count == 1;
}

// `sign` is the assignment's.
static MentionKind kind_of_assignment(const Words *words, size_t sign, size_t limit, bool is_real) {
  const WordRange value = {sign + 1, words_find(words, (WordRange){sign + 1, limit}, "; , )")};
  const Word *word = &words->items[sign];
  const MentionKind kind = word_is(word, "=") ? kind_of_value(words, value) : MENTION_SET_OTHERWISE;
  if (kind == MENTION_SET_TO_CONSTANT) return kind;
  if (words_at(words, value.end - 1)->line != word->line || !sets_only_one(words, sign, is_real))
    return MENTION_SET_OTHERWISE;
  if (word_is(word, "+= -=")) return MENTION_SET_TO_SUM;
  return word_is(word, "*=") ? MENTION_SET_TO_PRODUCT : kind;
}

// `x[at] = name;`, alone on its line.
static bool is_plain_store(const Words *words, size_t at) {
  return word_is(words_at(words, at - 1), "=") && word_is(words_at(words, at - 2), "]") &&
         word_is(words_at(words, at + 1), ";") && sets_only_one(words, at - 1, false);
}

static bool is_unconditional(Passage scope, size_t at) {
  size_t start = at;
  while (start > scope.range.first && !word_is(&scope.words->items[start - 1], "; { }")) start--;
  int depth = 0;
  for (size_t before = scope.range.first; before < start; before++)
    depth += word_is(&scope.words->items[before], "{ (") - word_is(&scope.words->items[before], "} )");
  return !depth && !word_is(&scope.words->items[start], "if else for while do case default");
}

Mentions find_mentions(Passage scope, WordRange declarator, const char *name, bool is_real) {
  const Words *words = scope.words;
  Mentions mentions = {0};
  if (word_is(words_at(words, declarator.first + 1), "="))
    VEC_PUSH(mentions,
             (Mention){.line = words->items[declarator.first].line,
                       .kind = kind_of_assignment(words, declarator.first + 1, declarator.end, is_real)});
  for (size_t at = scope.range.first; at < scope.range.end; at++) {
    const Word *word = &words->items[at], *before = words_at(words, at - 1), *after = words_at(words, at + 1);
    if (!word_spells(word, name) || word_is(before, ". ->")) continue;
    const bool is_declared_again = before->kind == WORD_NAME && !word_is(before, "return else do");
    const bool is_set = word_is(after, ASSIGNMENTS) || word_is(before, "++ --");
    if (is_declared_again || (!is_set && passage_changes_at(scope, at))) {
      VEC_FREE(mentions);
      break;
    }
    Mention mention = {.line = word->line,
                       .kind = is_plain_store(words, at) ? MENTION_STORED : MENTION_READ,
                       .is_factor = word_is(before, "*") || word_is(after, "*"),
                       .is_unconditional = is_unconditional(scope, at)};
    if (is_set) mention.kind = kind_of_assignment(words, at + 1, scope.range.end, is_real);
    VEC_PUSH(mentions, mention);
  }
  return mentions;
}
