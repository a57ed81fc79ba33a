// The command line.
#pragma once

#include "backend/session/session.h"

typedef struct {
  SessionConfig session;
  Strings commands;  // from -ex and -x, in order
  const char *keymap, *output;
  bool batch, ascii, fail_on_fault, wants_help, wants_version;
  int64_t timeout_ms;  // 0 for none
} Options;

// The options point into `arguments`, whose last is NULL. Deinit them even after a failure.
bool options_parse(Options *options, char *const *arguments, Error *error);
void options_deinit(Options *options);
extern const char options_help[];
