// A session in which the doctor debugs one of its own small programs.
#pragma once

#include <jansson.h>

#include "backend/doctor/facts.h"
#include "backend/session/session.h"

typedef struct Trial Trial;

// Its user puts this first in a struct of its own.
struct Trial {
  const char *job;  // that is debugged: see doctor/probes.h
  bool (*visit)(Trial *trial, Error *error);
  Session *session;
};

// If it fails, `failure` says why, with what the program has printed.
bool trial_run(Trial *trial, char failure[MESSAGE_SIZE]);
// The caller releases the fields. NULL if the command failed.
json_t *trial_ask(Session *session, const char *command, Error *error);
bool trial_has_reason(const json_t *stop, const char *reason, Error *error);
// Continues, and expects the program to end well.
bool trial_finish(Session *session, Error *error);
