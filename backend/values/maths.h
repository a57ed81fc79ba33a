// The functions of C's and CUDA's maths library, for expressions. The host works them out, so a result can
// differ from the GPU's in its last bits.
#pragma once

#include "backend/values/value.h"

typedef struct MathsFunction MathsFunction;

// Takes "sqrt", "sqrtf" and "__expf". NULL for any other name.
const MathsFunction *maths_function(const char *name);
size_t maths_argument_count(const MathsFunction *function);
// `name` says whether it is the one for floats. It is unknown if an argument is.
bool maths_apply(const EvalContext *context, const char *name, const Value *arguments, Value *result,
                 Error *error);
