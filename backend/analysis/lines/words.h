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
// Whether it is one of `choices`, which have spaces between them.
bool word_is(const Word *word, const char *choices);
