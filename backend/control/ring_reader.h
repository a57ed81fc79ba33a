// Turns the recorder's ring in a stopped process into records, with functions and lines for its stacks.
#pragma once

#include "backend/analysis/records/records.h"
#include "backend/control/host_view.h"
#include "backend/target/host/ring_access.h"

// The ring is untrusted: a record that makes no sense is left out, and a stack that makes none is lost.
Records *ring_reader_read(const RingAccess *ring, HostView *view, const Sources *sources);
