// C expressions. One is parsed once, with no program at hand, and can then be evaluated in any thread.
#pragma once

#include "backend/values/value.h"

typedef struct Expression Expression;

// A syntax error carries its column. The result lives in `arena`.
const Expression *expression_parse(Arena *arena, const char *text, Error *error);
// For an expression that came after `offset` characters of a line: corrects the column, and puts it into the
// message. Call it once at most.
void syntax_error_locate(Error *error, size_t offset);
bool expression_is_name_part(char c);
bool expression_assigns(const Expression *expression);
// Of an assignment, how much of its text comes before the operator.
size_t expression_place_length(const Expression *expression);

typedef enum {
  EVALUATED,  // though the value may still be unknown
  NO_SUCH_NAME,
  NOT_VALID,  // the types do not fit, or an assignment failed
} Evaluation;

Evaluation expression_evaluate(const EvalContext *context, const Expression *expression, Value *value,
                               Error *error);
// Reads a type such as "const float *".
const Type *expression_parse_type(const EvalContext *context, const char *text, Error *error);
