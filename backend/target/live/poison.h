// Two ways to make the remote thread's current context fail for good. Each queues work on a stream of its
// own, and returns that stream.
#pragma once

#include "backend/target/live/remote_thread.h"

// Whether a kernel can raise this fault's own error.
bool poison_has_kernel(FaultCode fault);
uint64_t poison_with_kernel(RemoteThread *remote, FaultCode fault);
// A write to read-only memory. It raises no exception on an SM, so the driver does not wait for a debugger;
// and it can be queued while the GPU is stopped.
uint64_t poison_with_write(RemoteThread *remote);
