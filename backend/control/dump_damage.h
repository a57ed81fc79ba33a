// Tells the user what is wrong with a dump that has just been opened.
#pragma once

#include "backend/control/debugger.h"

// Amends the dump's stop, which must not have been shown yet, and adds notices.
void report_dump_damage(Debugger *debugger);
