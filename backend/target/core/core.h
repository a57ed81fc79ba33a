// A GPU core dump as a target. Needs no GPU, driver or toolkit.
#pragma once

#include "backend/base/progress.h"
#include "backend/target/target.h"

Target *core_open(const char *path, Progress *progress, Error *error);

// What a cut-off or damaged dump lacks.
typedef struct {
  const char *remark;  // sentences for the user, owned by the target; NULL for a whole dump
  bool lacks_threads;  // so a thread or a fault that is not seen may still have been there
} CoreLoss;

// Of a target that core_open gave.
CoreLoss core_loss(const Target *target);
