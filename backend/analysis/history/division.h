// Sees a division of floats as one step. The compiler gives it a quick way and a slow one, so its quotient
// has several writers, and the trail would end at the very place where most NaNs are born.
#pragma once

#include "backend/analysis/dataflow/definition.h"

// If the several ways are those of a division that gives `quotient`, the definition becomes the check of its
// operands, which comes before both.
void define_by_division(const Recall *recall, Definition *several, uint32_t quotient);
