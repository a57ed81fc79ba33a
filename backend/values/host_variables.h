// What names mean in the selected frame of a host thread. variables.h sends a host context here.
#pragma once

#include "backend/values/named_value.h"

bool host_frame_has_debug_info(const EvalContext *context);
NamedValues host_frame_variables(const EvalContext *context);
// Each finds only what its name says: the members of `this` are the caller's to look for.
bool host_lookup_local(const EvalContext *context, const char *name, Value *value);
bool host_lookup_global(const EvalContext *context, const char *name, Value *value);
// "$pc", "$sp", "$rax" and so on.
bool host_lookup_register(const EvalContext *context, const char *name, Value *value);
const Type *host_lookup_type(const EvalContext *context, const char *name);
