// The doctor's trial of the recorder, and of checks that are written into a kernel.
#pragma once

#include "backend/doctor/facts.h"

void doctor_try_patching(PatchFacts *facts);
