// Cuts CUDA source into words and signs. Comments and directives are left out.
#pragma once

#include "backend/base/text.h"
#include "backend/symbols/source.h"

typedef enum { WORD_NAME, WORD_LITERAL, WORD_SIGN } WordKind;

typedef struct {
  WordKind kind;
  const char *start;  // in the source's own line
  size_t length;
  uint32_t line;
} Word;

typedef VEC(Word) Words;

Words words_in(const SourceText *source, uint32_t first_line, uint32_t last_line);
// Of a single line.
Words words_of(const char *text);
// Whether it ends in a backslash.
bool line_goes_on(const char *line);

// Past either end, a word that is nothing.
const Word *words_at(const Words *words, size_t at);
bool word_spells(const Word *word, const char *name);
// Whether it is one of `choices`, which have spaces between them.
bool word_is(const Word *word, const char *choices);

typedef struct {
  size_t first, end;
} WordRange;

typedef VEC(WordRange) WordRanges;

// The bracket that closes this one, or the count of words.
size_t words_closing(const Words *words, size_t opening);
// The same for a `<` that is taken to open a template's arguments.
size_t words_closing_angle(const Words *words, size_t opening);
// The first of `choices` that is in no brackets, or the range's end.
size_t words_find(const Words *words, WordRange range, const char *choices);
// Cuts a list of parameters or types at its commas, but for those in a template's arguments.
WordRanges words_split_declarations(const Words *words, WordRange list);
