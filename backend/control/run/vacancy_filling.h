// Lets new blocks fill the GPU while the breakpoints are still in. breakpoints/vacancies.h says why.
#pragma once

#include "backend/control/inferior.h"

// Call before a warp that has trapped is moved. It may read `inferior->gpu` anew.
bool run_fill_vacancies(Inferior *inferior, Error *error);
