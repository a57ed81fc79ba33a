// Words where a NaN that is about to be stored has come from.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/explain/provenance.h"

// Whom and where a statement's deed is about.
typedef struct {
  ThreadId doer;
  SourceLine place;
  SourceLine access_place;  // where the caught thread stands
  bool lacks_birth;         // of a NaN, so that the store's thread and place only stand in
} Telling;

// `telling` comes with the store's, and gets the birth's if that is found.
void state_nan(const Suspect *suspect, const Catch *caught, Provenance *provenance, Statement *statement,
               Telling *telling);
