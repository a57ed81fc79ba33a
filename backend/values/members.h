// The members of records, by name.
#pragma once

#include "backend/values/value.h"

// Also looks in base classes and anonymous unions.
bool lookup_member(Value record, const char *name, Value *member);
