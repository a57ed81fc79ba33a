// The members of records, by name.
#pragma once

#include "backend/values/value.h"

// Also looks in base classes and anonymous unions.
bool lookup_member(Value record, const char *name, Value *member);
// `path` is the names of members, with dots between.
bool lookup_path(Value value, const char *path, Value *member);
// False unless that member is a scalar that can be read.
bool member_number(const EvalContext *context, Value whole, const char *path, uint64_t *number);
