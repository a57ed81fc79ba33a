// Runs a DWARF location expression, to find where a variable is in one thread.
#pragma once

#include "backend/values/value.h"

Value location_evaluate(const EvalContext *context, const Location *location, const Type *type);
