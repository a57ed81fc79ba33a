// What names mean in a frame: variables, kernel parameters, built-in coordinates and registers.
#pragma once

#include "backend/values/members.h"
#include "backend/values/named_value.h"
#include "backend/values/shared_extent.h"

// The frame's parameters, then its locals from the outermost block in. Without -G, see optimised.h.
NamedValues frame_variables(const EvalContext *context);
// What stands for it in an expression.
const char *variable_expression(Arena *arena, const NamedValue *variable);
// The variables in the block's shared memory, by address.
NamedValues shared_variables(const EvalContext *context);

bool frame_has_debug_info(const EvalContext *context);
// Tries the locals, the built-ins, the globals, and then `paramN`. A `$` starts a register's name.
bool lookup_name(const EvalContext *context, const char *name, Value *value);
// The address of a loaded function of the frame's module.
bool lookup_function(const EvalContext *context, const char *name, Value *value);
// Whether that is where it came from.
bool value_is_function(Value value);
const Type *lookup_type(const EvalContext *context, const char *name);
