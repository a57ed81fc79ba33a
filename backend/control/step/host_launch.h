// Tells the host code that launches a kernel.
#pragma once

#include "backend/values/host_thread.h"

// Whether the thread has come into a kernel's stub, even an inlined one, or into a call of CUDA's that
// launches. If `kernel` is not NULL, it becomes the kernel's name, or "" if that is not known; the caller
// frees it.
bool host_launch_at(const HostActivation *call, char **kernel);
