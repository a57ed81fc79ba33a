// What names mean in a frame: variables, kernel parameters, built-in coordinates and registers.
#pragma once

#include "backend/values/members.h"
#include "backend/values/named_value.h"

// The frame's parameters, then its locals from the outermost block in. Without -G, a kernel's raw parameters,
// named param0 and so on.
NamedValues frame_variables(const EvalContext *context);
// The variables in the block's shared memory, by address.
NamedValues shared_variables(const EvalContext *context);
// The part of shared memory that the launch asked for. It comes last.
Availability dynamic_shared_extent(const EvalContext *context, uint32_t *start, uint32_t *size);
// Where a block's own shared memory begins, after what the driver reserves.
uint32_t shared_reserved_size(const EvalContext *context);

bool frame_has_debug_info(const EvalContext *context);
// Tries the locals, the built-ins, the globals, and then `paramN`. A `$` starts a register's name.
bool lookup_name(const EvalContext *context, const char *name, Value *value);
// The address of a loaded function of the frame's module.
bool lookup_function(const EvalContext *context, const char *name, Value *value);
// Whether that is where it came from.
bool value_is_function(Value value);
const Type *lookup_type(const EvalContext *context, const char *name);
