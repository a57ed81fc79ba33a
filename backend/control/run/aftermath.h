// What follows a failure on the GPU: the stop for one that raised none, and the error that the program is
// owed.
#pragma once

#include "backend/control/inferior.h"
#include "backend/target/target.h"

void aftermath_report_failed_kernel(Inferior *inferior, const ContextFailure *failure);
// For a program that is about to go on from a stop at a fault, or from a look that may show one. `outcome`
// gets the sentences that say what has become of it. If this fails, the program is as it was, with its
// breakpoints lifted.
bool aftermath_pass_fault_on(Inferior *inferior, Text *outcome, Error *error);
// The same, with the outcome as a notice.
bool aftermath_continue(Inferior *inferior, Error *error);
