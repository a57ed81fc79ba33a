// Finds out which kernel a launch is of, and copies its parameters.
#pragma once

#include "backend/agent/kernel_launch.h"

// The questions to the driver may fail. It must be called without the lock.
void describe_kernel(Recorder *recorder, const KernelLaunch *launch, Kernel *kernel);
// Comes before each call of the driver's after which a handle may mean another kernel.
void forget_kernels(void);
