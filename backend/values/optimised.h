// The variables of a kernel that was built without -G: its parameters by number, and whatever its source adds
// to that, which is their names, its shared arrays, and the locals that follow from those.
#pragma once

#include "backend/values/named_value.h"

// The parameters, then the locals that can be inferred. Only the kernel's own frame has names from the
// source.
void optimised_add_variables(const EvalContext *context, NamedValues *values);
// Those whose types are known.
void optimised_add_shared(const EvalContext *context, NamedValues *values);
// A name from the source.
bool optimised_lookup(const EvalContext *context, const char *name, Value *value);
// `param0` and so on, which are there with -G too.
bool raw_parameter_lookup(const EvalContext *context, const char *name, Value *value);
bool optimised_has_names(const EvalContext *context);
bool optimised_source_is_edited(const EvalContext *context);
