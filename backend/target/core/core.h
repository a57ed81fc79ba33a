// A GPU core dump as a target. Needs no GPU, driver or toolkit.
#pragma once

#include "backend/base/progress.h"
#include "backend/target/target.h"

Target *core_open(const char *path, Progress *progress, Error *error);
