// What the screen's thread and the worker share. The lock is held only to move things in and out.
#pragma once

#include <pthread.h>

#include "backend/session/run_clock.h"
#include "backend/session/session.h"
#include "backend/target/live/live.h"

typedef enum { REQUEST_COMMAND, REQUEST_START, REQUEST_FOCUS } RequestKind;

typedef struct {
  RequestKind kind;
  Origin origin;
  char *line;
  ThreadId focus;
  uint64_t serial;
} Request;

struct Session {
  SessionConfig config;
  pthread_t worker;
  int to_worker, from_worker;  // eventfds
  Progress progress;
  atomic_bool closing, finished;
  ProgramPids pids;
  atomic_bool is_attached;
  Ending ending;         // set before `closing`
  char *parting_words;   // set before `finished`
  uint64_t last_serial;  // the screen's own
  size_t replies_taken;  // by the caller, since it last cleared the wake

  pthread_mutex_t lock;
  RunClock run_clock;
  VEC(Request) requests;
  ViewRequest view;
  bool view_is_new;
  VEC(Reply) replies;
  const Snapshot *snapshot;
};

// The worker's whole life.
void worker_run(Session *session);
