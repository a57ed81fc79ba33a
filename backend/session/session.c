// The caller's side of a session.
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/commands/command.h"
#include "backend/control/run/lifetime.h"
#include "backend/session/mailbox.h"

// Stacks and expressions recurse, so the size is not left to the ulimit.
enum { WORKER_STACK_BYTES = 32 << 20 };

static void *run_worker(void *session) {
  worker_run(session);
  return NULL;
}

Session *session_create(const SessionConfig *config) {
  Session *session = xcalloc(1, sizeof *session);
  session->config = *config;
  session->is_attached = config->attach;
  session->to_worker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  session->from_worker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  pthread_mutex_init(&session->lock, NULL);
  session->run_clock =
      (RunClock){.lock = &session->lock, .progress = &session->progress, .closing = &session->closing};
  progress_set(&session->progress, "opening");
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
  const bool started = session->to_worker >= 0 && session->from_worker >= 0 &&
                       pthread_create(&session->worker, &attributes, run_worker, session) == 0;
  pthread_attr_destroy(&attributes);
  if (started) return session;
  close_pointee(&session->to_worker);
  close_pointee(&session->from_worker);
  free(session);
  return NULL;
}

void session_kill_program(const Session *session) {
  const pid_t pids[] = {atomic_load(&session->pids.gpu), atomic_load(&session->pids.first)};
  for (size_t i = 0; i < COUNT_OF(pids); i++)
    if (pids[i] > 0) kill(pids[i], SIGKILL);
}

static bool program_runs_on(const Session *session, Ending ending) {
  return lifetime_must_run_on(atomic_load(&session->is_attached), &session->config.launch,
                              ending == ENDING_HANG_UP);
}

static Parting wait_for_worker(Session *session, int patience_ms) {
  const bool must_run_on = program_runs_on(session, session->ending);
  const int64_t start = now_ms();
  for (bool killed = false; !atomic_load(&session->finished); session_clear_wake(session)) {
    const int64_t waited = now_ms() - start;
    const pid_t pid = atomic_load(&session->pids.first);
    if (waited >= patience_ms)
      return (Parting){
          true,
          must_run_on && pid
              ? xformat("The driver has not let go of process %d yet; gputui's guardian stays to free it.",
                        pid)
              : NULL};
    if (!killed && !must_run_on && waited >= patience_ms / 3) {
      session_kill_program(session);
      killed = true;
    }
    poll(&(struct pollfd){session->from_worker, POLLIN, 0}, 1, 20);
  }
  pthread_join(session->worker, NULL);
  return (Parting){false, session->parting_words};
}

Parting session_destroy(Session *session, Ending ending, int patience_ms) {
  // Under the lock, so that the worker's last detach cannot take the cancel for its own.
  pthread_mutex_lock(&session->lock);
  session->ending = ending;
  atomic_store(&session->closing, true);
  atomic_store(&session->progress.cancelled, true);
  pthread_mutex_unlock(&session->lock);
  eventfd_write(session->to_worker, 1);
  const Parting parting = wait_for_worker(session, patience_ms);
  if (parting.is_stuck) return parting;
  VEC_EACH (request, session->requests) free(request->line);
  VEC_EACH (reply, session->replies) reply_deinit(reply);
  VEC_FREE(session->requests);
  VEC_FREE(session->replies);
  strings_free(&session->view.expanded);
  if (session->snapshot) arena_release(session->snapshot->arena);
  pthread_mutex_destroy(&session->lock);
  close(session->to_worker);
  close(session->from_worker);
  free(session);
  return parting;
}

void session_linger(const Session *session) {
  enum { LONGEST_SILENCE_MS = 5000, LONGEST_WAIT_MS = 120000, CHECK_MS = 20 };
  for (const int64_t deadline = now_ms() + LONGEST_WAIT_MS;
       !atomic_load(&session->finished) && session_activity(session).in_driver_ms < LONGEST_SILENCE_MS &&
       now_ms() < deadline;)
    poll(NULL, 0, CHECK_MS);
}

void session_free_program(Session *session, int patience_ms) {
  enum { CHECK_MS = 5 };
  if (!program_runs_on(session, ENDING_HANG_UP) || pthread_equal(pthread_self(), session->worker)) return;
  // This thread may hold the lock. So the cancel comes first, for the worker to clear before it detaches.
  atomic_store(&session->progress.cancelled, true);
  session->ending = ENDING_HANG_UP;
  atomic_store(&session->closing, true);
  eventfd_write(session->to_worker, 1);
  for (const int64_t deadline = now_ms() + patience_ms;
       !atomic_load(&session->finished) && now_ms() < deadline;)
    poll(NULL, 0, CHECK_MS);
}

static uint64_t post(Session *session, Request request) {
  request.serial = ++session->last_serial;
  pthread_mutex_lock(&session->lock);
  const size_t count = session->requests.count;
  if (request.kind == REQUEST_FOCUS && count && session->requests.items[count - 1].kind == REQUEST_FOCUS)
    session->requests.count--;
  VEC_PUSH(session->requests, request);
  pthread_mutex_unlock(&session->lock);
  eventfd_write(session->to_worker, 1);
  return request.serial;
}

uint64_t session_command(Session *session, const char *line, Origin origin) {
  return post(session, (Request){.kind = REQUEST_COMMAND, .origin = origin, .line = xstrdup(line)});
}

bool session_command_quits(const char *line) { return command_traits(line) & COMMAND_QUITS; }

bool session_command_kills(const char *line) { return command_traits(line) & COMMAND_KILLS; }

// Only those that start the program afresh can set it going while it runs.
bool session_command_restarts(const char *line) {
  const CommandTraits traits = command_traits(line);
  return traits & COMMAND_RUNS && traits & COMMAND_ANY_TIME;
}

bool session_command_answers(const char *line) { return command_traits(line) & COMMAND_ANSWERS; }

void session_start_program(Session *session) {
  post(session, (Request){.kind = REQUEST_START, .origin = FROM_SCRIPT});
}

uint64_t session_move_focus(Session *session, ThreadId focus) {
  return post(session, (Request){.kind = REQUEST_FOCUS, .focus = focus});
}

void session_request_view(Session *session, const ViewRequest *request) {
  const ViewRequest copy = view_request_copy(request);
  pthread_mutex_lock(&session->lock);
  strings_free(&session->view.expanded);
  session->view = copy;
  session->view_is_new = true;
  pthread_mutex_unlock(&session->lock);
  eventfd_write(session->to_worker, 1);
}

void session_interrupt(Session *session) {
  pthread_mutex_lock(&session->lock);
  for (size_t at = session->requests.count; at--;) {
    const Request *request = &session->requests.items[at];
    if (request->kind != REQUEST_COMMAND || request->origin != FROM_USER) continue;
    free(request->line);
    VEC_REMOVE(session->requests, at);
  }
  session->run_clock.has_cancelled = false;
  atomic_store(&session->progress.cancelled, true);
  pthread_mutex_unlock(&session->lock);
  eventfd_write(session->to_worker, 1);
}

int64_t session_limit_run(Session *session, int64_t limit_ms) {
  const int64_t left = run_clock_limit(&session->run_clock, limit_ms);
  if (!left) eventfd_write(session->to_worker, 1);
  return left;
}

int session_wake_descriptor(const Session *session) { return session->from_worker; }

void session_clear_wake(Session *session) {
  session->replies_taken = 0;
  eventfd_t count;
  eventfd_read(session->from_worker, &count);
}

bool session_take_reply(Session *session, Reply *reply) {
  enum { MOST_AT_ONCE = 256 };
  if (session->replies_taken++ >= MOST_AT_ONCE) {
    eventfd_write(session->from_worker, 1);
    return false;
  }
  pthread_mutex_lock(&session->lock);
  const bool any = session->replies.count;
  if (any) {
    *reply = session->replies.items[0];
    VEC_REMOVE(session->replies, 0);
  }
  pthread_mutex_unlock(&session->lock);
  return any;
}

void reply_deinit(Reply *reply) {
  free(reply->command);
  free(reply->text);
  free(reply->json);
  free(reply->error);
}

const Snapshot *session_take_snapshot(Session *session) {
  pthread_mutex_lock(&session->lock);
  const Snapshot *snapshot = session->snapshot;
  session->snapshot = NULL;
  pthread_mutex_unlock(&session->lock);
  return snapshot;
}

Activity session_activity(const Session *session) {
  const Progress *progress = &session->progress;
  // This comes first, since the worker names its activity before it takes the cancel.
  const bool is_cancelled = progress_cancelled(progress) || atomic_load(&session->run_clock.owes_stop);
  const int64_t in_driver_since = atomic_load(&progress->in_driver_since_ms),
                since = atomic_load(&progress->since_ms), now = now_ms();
  return (Activity){atomic_load(&progress->activity), now - since,
                    in_driver_since ? now - in_driver_since : 0, atomic_load(&progress->bytes), is_cancelled};
}
