// A PyTorch tensor as an array of numbers, in the order of its indices whatever its strides are.
#pragma once

#include "backend/analysis/arrays/array_stream.h"
#include "backend/analysis/records/records.h"

bool number_array_from_tensor(const EvalContext *context, const Tensor *tensor, NumberArray *array,
                              Error *error);
