// The doctor's findings as text for 80 columns, or as one line of JSON. The caller frees either.
#pragma once

#include "backend/doctor/findings.h"

char *doctor_text(const Findings *findings, bool works, bool ascii);
char *doctor_json(const Facts *facts, const Findings *findings);
