// C's operators on values. An unknown operand gives an unknown result; types that do not fit give an error.
#pragma once

#include "backend/values/syntax.h"

// An array as a pointer to its first element, and a reference as its target.
Value value_decay(const EvalContext *context, Value value);
bool apply_unary(const EvalContext *context, Operator op, Value operand, Value *result, Error *error);
// All but && and ||, which do not always evaluate their right side.
bool apply_binary(const EvalContext *context, Operator op, Value left, Value right, Value *result,
                  Error *error);
bool apply_cast(const EvalContext *context, const Type *type, Value operand, Value *result, Error *error);
bool apply_call(const EvalContext *context, Callee callee, Value argument, Value *result, Error *error);
