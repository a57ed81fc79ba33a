// What an argument was when its function was called. Optimised code keeps an argument nowhere once it is done
// with it, but the caller's debug information may say what it passed.
#pragma once

#include "backend/values/host_location.h"
#include "backend/values/host_stack.h"

// A HostLocator's `entry_value`.
bool host_entry_value(const HostLocator *locator, uint64_t number, uint64_t *value);
