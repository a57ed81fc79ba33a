// The doctor's last check: gputui debugs a copy of itself that launches a kernel.
#pragma once

#include "backend/doctor/facts.h"

// It has no time limit of its own, so it belongs in a child process, which must then leave with _exit.
void doctor_try_stop(StopFacts *facts);
