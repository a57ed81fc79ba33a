// Tells the user what is wrong with a dump that has just been opened.
#pragma once

#include "backend/control/inferior.h"

// Amends the dump's stop, which must not have been shown yet, and adds notices.
void report_dump_damage(Inferior *inferior);
// Tells of damaged debug information that has come to light since the last call, in a dump or a live program.
void report_module_damage(Inferior *inferior);
