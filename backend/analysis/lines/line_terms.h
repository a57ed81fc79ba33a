// Chooses the variables and paths whose present value says something true about a line at or above a frame's
// place. Nothing is read from the GPU.
//
// A name counts on a line only if it means the same there as it does where the frame stands, has been given
// a value on every way here, and has not been given another since that line ran. A path such as a[i] counts
// only if that holds for each name in it, and if the program has used it or is about to.
#pragma once

#include "backend/analysis/lines/mentions.h"
#include "backend/values/value.h"

typedef struct {
  const char *text;  // an expression
  uint32_t line;
  bool is_path, is_parameter;
  bool is_set;  // by this line
} LineTerm;

typedef VEC(LineTerm) LineTerms;

// From `last_line` upwards, and on one line a path comes after what is inside it. A term can be on several
// lines. Their texts live in the context's arena.
LineTerms line_terms(const EvalContext *context, const SourceText *source, uint32_t first_line,
                     uint32_t last_line);
