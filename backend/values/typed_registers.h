// A register as what its instructions take it for. By its name alone it is an unsigned integer, as scripts
// expect.
#pragma once

#include "backend/isa/register_uses.h"
#include "backend/values/value.h"

// Whether the frame's code is disassembled, which it is now if that is allowed and has not failed before.
bool frame_has_listing(const EvalContext *context);
// In the context's frame. This disassembles its code if need be.
Holding frame_register_holding(const EvalContext *context, Register where);
// NULL for an integer, an upper word, or if it is not known.
const Type *holding_type(Arena *arena, Holding holding);
// Takes a name such as "$R4". Returns false unless holding_type has one for it.
bool typed_register(const EvalContext *context, const char *name, Value *value);
// For one that the user takes for a float: so it is one, unless its instructions say otherwise.
bool register_as_real(const EvalContext *context, const char *name, Value *value);
