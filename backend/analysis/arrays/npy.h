// Writes an array in NumPy's format, version 1. NumPy has no bfloat16 and no smaller floats, so those become
// float32, which holds each of their values exactly.
#pragma once

#include "backend/analysis/arrays/array_stream.h"

// NumPy's name for what is written: "float32".
Label npy_dtype(const Type *element);
bool npy_widens(const Type *element);
// Of the data.
uint64_t npy_size(const NumberArray *array);
// `path` names the file in errors.
bool npy_write(const EvalContext *context, const NumberArray *array, Progress *progress, int descriptor,
               const char *path, Error *error);
