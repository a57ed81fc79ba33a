// The worker thread, which owns the target. Requests go in; replies and snapshots come out. Only
// session_destroy, session_linger and session_free_program wait for it, and each gives up after its time.
#pragma once

#include "backend/session/snapshot.h"
#include "backend/target/live/live.h"

typedef struct Session Session;

// What it points to must outlive the session.
typedef struct {
  // One of these three says what to debug.
  const char *core;
  pid_t attach;
  Launch launch;
  Strings cores;  // `core`, and any that follow it as the dumps of further ranks
  Strings source_maps, breakpoints, catches;
  const char *source_encoding;  // NULL for UTF-8
  bool wants_json, wants_snapshots;
  bool omits_diagnosis;  // a failed start does not say what the doctor would find
  bool is_trial;         // of patching, which it therefore takes for proven
  bool keeps_setup;      // a program's breakpoints and watches are restored, and saved for next time
} SessionConfig;

typedef enum {
  REPLY_OPENED,  // always the first; unless it is ok, nothing else will come
  REPLY_COMMAND,
  REPLY_NOTICE,   // a warning, unless it is ok
  REPLY_OUTPUT,   // the text of a breakpoint's commands, while the command that ran into it goes on
  REPLY_PRINTED,  // by `dprintf`, for where the program's output goes
  REPLY_LOG,      // a line that need not be read at once
} ReplyKind;

// Strings are never NULL, but `json` without wants_json.
typedef struct {
  ReplyKind kind;
  bool ok, is_stop, is_fault, quits;
  bool changes_panes;  // its effect is on the screen, so its text need not be
  char *command, *text, *json, *error;
  bool is_answer;      // its text is that of the snapshot's answer
  size_t column;       // of a syntax error in the command, from 1; or 0
  bool is_completion;  // it answers `complete`, and is for the prompt alone
} Reply;

typedef enum {
  FROM_USER,    // is dropped by an interrupt, and fails if it needs a stop while the program runs
  FROM_SCRIPT,  // waits its turn
} Origin;

// SIGCHLD must be blocked in every thread before this is called.
Session *session_create(const SessionConfig *config);
typedef enum {
  ENDING_QUIT,     // a launched program is ended, and an attached one is detached from
  ENDING_HANG_UP,  // the user has been cut off, so one under --on-fault is detached from too
} Ending;

typedef struct {
  bool is_stuck;  // the worker did not finish in time; the caller must leave with _exit
  char *words;    // what has become of a program that runs on, or NULL; the caller frees it
} Parting;

Parting session_destroy(Session *session, Ending ending, int patience_ms);
// After a session_destroy that gave up: waits for the worker for as long as the driver shows signs of life.
void session_linger(const Session *session);
// For a crash's signal handler. Has the worker, if it is not the one that crashed, detach from a program that
// is to run on. The guardian would do that too, but the driver can crash a program that is launching a kernel
// as its debugger dies.
void session_free_program(Session *session, int patience_ms);

// Requests are numbered: this and session_move_focus return what Snapshot.served will reach.
uint64_t session_command(Session *session, const char *line, Origin origin);
bool session_command_quits(const char *line);
bool session_command_kills(const char *line);
bool session_command_restarts(const char *line);
bool session_command_answers(const char *line);
// After the commands so far, starts the program if they have not: to its first kernel if it has no
// breakpoint. Saved breakpoints come back just before it first moves.
void session_start_program(Session *session);
uint64_t session_move_focus(Session *session, ThreadId focus);
// Replaces the last such request.
void session_request_view(Session *session, const ViewRequest *request);
// Cancels slow work, and stops a running program.
void session_interrupt(Session *session);
// Stops the program if the command under way has had it running for this long, and then returns 0. Otherwise
// it returns how long it is, at least, until that.
int64_t session_limit_run(Session *session, int64_t limit_ms);
// Needs no help from the worker, and usually frees one that is stuck in the driver.
void session_kill_program(const Session *session);

// Readable when there may be a reply, a snapshot or a new activity. Clear it before looking.
int session_wake_descriptor(const Session *session);
void session_clear_wake(Session *session);
// After some hundreds it gives no more until the wake has been cleared again, so that a flood cannot keep the
// caller from its keys and deadlines.
bool session_take_reply(Session *session, Reply *reply);
void reply_deinit(Reply *reply);
// NULL unless there is a new one. The caller releases its arena.
const Snapshot *session_take_snapshot(Session *session);
typedef struct {
  const char *name;  // NULL when the worker has nothing to do
  int64_t elapsed_ms;
  int64_t in_driver_ms;  // how long the driver call that is under way has been silent
  uint64_t bytes;        // written so far
  bool is_cancelled;
} Activity;

Activity session_activity(const Session *session);
