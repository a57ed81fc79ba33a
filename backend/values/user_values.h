// The values that the user keeps: the history of `print`, as $1, $ and $$2, and convenience variables, as
// $name. Each is a copy, with a copy of its type, so it outlives the thread and the module that it came from.
#pragma once

#include "backend/values/value.h"

typedef struct {
  Arena *arena;
  const char *name;  // with its `$`; NULL in the history
  Value value;
} UserValue;

// All zeros is an empty one.
typedef struct UserValues {
  VEC(UserValue) history;  // the latest ones, oldest first
  uint64_t last_number;
  VEC(UserValue) variables;
} UserValues;

void user_values_deinit(UserValues *values);
// Returns the value's number.
uint64_t user_values_record(UserValues *values, const EvalContext *context, Value value);
void user_values_set(UserValues *values, const EvalContext *context, const char *name, Value value);
void user_values_set_integer(UserValues *values, const char *name, int64_t integer);
// NULL if it has not been set.
const UserValue *user_values_variable(const UserValues *values, const char *name);

typedef enum {
  DOLLAR_NONE,      // the name has no `$`
  DOLLAR_MACHINE,   // a register, or a coordinate such as $lane
  DOLLAR_HISTORY,   // $, $$, $3 or $$3
  DOLLAR_VARIABLE,  // any other
} DollarKind;

DollarKind dollar_kind(const char *name);
// Whether it is a convenience variable that has not been set, or `$` or `$$` before there is a history.
bool user_value_is_void(const EvalContext *context, const char *name);
// For a name in the history, or of a convenience variable.
bool user_value_lookup(const EvalContext *context, const char *name, Value *value, Error *error);
