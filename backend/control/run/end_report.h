// Records the end of a live program as its last stop. Each of these drops the target.
#pragma once

#include "backend/control/inferior.h"

void report_exit(Inferior *inferior, int exit_code, int signal);
void report_kill(Inferior *inferior);
void report_detach(Inferior *inferior, const char *remark, bool failed);
