// Tells the ranks of a job from the names of their dumps.
#pragma once

#include "backend/base/memory.h"

// Gives each path a different number: the one in its name if every name has one, and else its position.
void rank_numbers(const Strings *paths, uint32_t *numbers);
