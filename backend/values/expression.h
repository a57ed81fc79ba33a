// C expressions. One is parsed once, with no program at hand, and can then be evaluated in any thread.
#pragma once

#include "backend/values/value.h"

typedef struct Expression Expression;

// After a parameter's name, for the value that the launch gave it.
#define ENTRY_SUFFIX "@entry"

// A syntax error carries its column. The result lives in `arena`.
const Expression *expression_parse(Arena *arena, const char *text, Error *error);
// For an expression that came after `offset` characters of a line: corrects the column, and puts it into the
// message. Call it once at most.
void syntax_error_locate(Error *error, size_t offset);
bool expression_is_name_part(char c);
// Up to the first comma that is outside quotes and brackets.
size_t expression_length(const char *list);
bool expression_assigns(const Expression *expression);
// Whether it assigns to anything but convenience variables.
bool expression_changes_program(const Expression *expression);
// Whether it ends by setting a convenience variable.
bool expression_sets_user_variable(const Expression *expression);
// Of an assignment, how much of its text comes before the operator.
size_t expression_place_length(const Expression *expression);
bool expression_uses_name(const Expression *expression, const char *name);
// NULL unless the expression is one name and nothing else.
const char *expression_lone_name(const Expression *expression);
// Reads what follows a backslash in a C string, and moves past it.
char expression_take_escape(const char **cursor);

typedef enum {
  EVALUATED,  // though the value may still be unknown
  NO_SUCH_NAME,
  NOT_VALID,  // the types do not fit, or an assignment failed
} Evaluation;

Evaluation expression_evaluate(const EvalContext *context, const Expression *expression, Value *value,
                               Error *error);
// The same, where a function's name stands for its address.
Evaluation expression_evaluate_with_functions(const EvalContext *context, const Expression *expression,
                                              Value *value, Error *error);
// Reads a type such as "const float *".
const Type *expression_parse_type(const EvalContext *context, const char *text, Error *error);
