// A format of C's printf with its expressions: read once, and laid out for any number of threads.
#pragma once

#include "backend/values/expression.h"

// One % of a format.
typedef struct {
  Label flags;
  int width, precision;  // the latter is -1 if there is none
  unsigned bits;         // of an integer
  char letter;
} Conversion;

typedef struct {
  const char *before;  // the text since the last field
  Conversion conversion;
  const Expression *expression;
} PrintField;

typedef struct {
  const PrintField *fields;
  size_t count;
  const char *after;
} Printout;

// Takes `"FORMAT", EXPR...`. A syntax error's column counts from the start of that.
const Printout *printout_parse(Arena *arena, const char *text, Error *error);
// A value that is not known shows as its reason.
bool conversion_apply(const Conversion *conversion, const EvalContext *context, Value value, Text *text,
                      Error *error);
// Adds text with C's escapes, up to the character `end` or the end of the string. Returns where that is.
const char *text_add_unescaped(Text *text, const char *at, char end);
