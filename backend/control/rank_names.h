// Tells the ranks of a job from the names of their dumps, among whatever else a wildcard has caught.
#pragma once

#include "backend/base/memory.h"

typedef enum {
  RANK_FROM_NAME,      // two files can have the same
  RANK_FROM_POSITION,  // no name gives one
  RANK_AFTER_OTHERS,   // the other names give one, and this does not
  RANK_NONE,           // the file is no dump, and stands for none
} RankSource;

typedef struct {
  uint32_t number;
  RankSource source;
} RankName;

// Fills in one for each path.
void rank_names(const Strings *paths, RankName *names);
