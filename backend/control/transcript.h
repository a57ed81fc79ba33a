// The file that `set logging` copies results to.
#pragma once

#include "backend/base/error.h"

// All zeros is one that is off.
typedef struct {
  char *path;  // NULL for the default
  bool overwrites, redirects;
  bool is_on;
  int descriptor;
} Transcript;

const char *transcript_path(const Transcript *transcript);
// Takes over the descriptor.
void transcript_start(Transcript *transcript, int descriptor);
void transcript_stop(Transcript *transcript);
// Control characters are not written as they are. A failure stops it.
bool transcript_add(Transcript *transcript, const char *text, Error *error);
void transcript_deinit(Transcript *transcript);
