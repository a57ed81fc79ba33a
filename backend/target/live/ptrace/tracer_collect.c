// Waits for the threads' reports, and fetches them from the kernel.
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "backend/base/progress.h"
#include "backend/target/live/ptrace/tracer_internal.h"

enum { MS_PER_S = 1000, NS_PER_MS = 1000000 };

// These are the kernel's own calls, since an old glibc has its wrappers in a further library.
bool tracer_create_alarm(Tracer *tracer) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCHLD};
  return syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &tracer->alarm) == 0;
}

void tracer_destroy_alarm(const Tracer *tracer) { syscall(SYS_timer_delete, tracer->alarm); }

void tracer_wake_by(Tracer *tracer, int64_t time_ms) {
  if (tracer->alarm_ms > now_ms() && tracer->alarm_ms <= time_ms) return;
  tracer->alarm_ms = time_ms;
  const struct itimerspec when = {
      .it_value = {.tv_sec = time_ms / MS_PER_S, .tv_nsec = time_ms % MS_PER_S * NS_PER_MS}};
  syscall(SYS_timer_settime, tracer->alarm, TIMER_ABSTIME, &when, NULL);
}

void tracer_expect_report(Tracer *tracer, pid_t id) {
  size_t at = 0;
  while (at < LIVELY_THREADS - 1 && tracer->lively[at] != id) at++;
  memmove(tracer->lively + 1, tracer->lively, at * sizeof id);
  tracer->lively[0] = id;
}

typedef struct {
  pid_t id;  // 0 for none
  int status;
} Report;

static Report next_report(pid_t wanted) {
  int status = 0;
  const pid_t id = waitpid(wanted, &status, WNOHANG | __WALL | __WNOTHREAD);
  return (Report){.id = MAX(id, 0), .status = status};
}

static void handle_report(Tracer *tracer, Report report) {
  tracer_expect_report(tracer, report.id);
  tracer_handle_status(tracer, report.id, report.status);
}

bool tracer_collect_from(Tracer *tracer, pid_t id) {
  const Report report = next_report(id);
  if (report.id) handle_report(tracer, report);
  return report.id;
}

// A SIGCHLD names one thread that has a report. Those of others are merged into it.
static void clear_wake(Tracer *tracer) {
  struct signalfd_siginfo info;
  while (read(tracer->child_signals, &info, sizeof info) > 0)
    if (info.ssi_code > 0) tracer_expect_report(tracer, (pid_t)info.ssi_pid);
}

bool tracer_collect_before(Tracer *tracer, int64_t deadline) {
  enum { LONGEST_NAP_MS = 20 };
  for (clear_wake(tracer); !tracer_collect_from(tracer, -1); clear_wake(tracer)) {
    const int64_t left = deadline - now_ms();
    if (left <= 0) return false;
    poll(&(struct pollfd){tracer->child_signals, POLLIN, 0}, 1, (int)MIN(left, LONGEST_NAP_MS));
  }
  return true;
}

// To find any report, the kernel looks at every thread, so starting thousands would cost the square of their
// number. With so many, that search is made only now and then, and in between the lively ones are asked by
// name.
static bool is_time_for_search(Tracer *tracer) {
  enum { THREADS_PER_MS = 1000 };
  const int64_t due_ms = tracer->searched_ms + (int64_t)(tracer->threads.count / THREADS_PER_MS);
  if (now_ms() < due_ms) {
    tracer_wake_by(tracer, due_ms);
    return false;
  }
  tracer->searched_ms = now_ms();
  return true;
}

// All reports are taken before any thread goes on. The kernel always looks at the threads in the same order,
// so a few that are sent signals without pause would otherwise keep the later ones waiting for good.
void tracer_collect(Tracer *tracer) {
  clear_wake(tracer);
  flood_end_overdue_respites(tracer);
  AUTO_FREE VEC(Report) reports = {0};
  Report report;
  const bool searches = is_time_for_search(tracer);
  for (size_t at = 0; !searches && at < LIVELY_THREADS; at++)
    if (tracer->lively[at] && (report = next_report(tracer->lively[at])).id) VEC_PUSH(reports, report);
  while (searches && (report = next_report(-1)).id) VEC_PUSH(reports, report);
  VEC_EACH (each, reports) handle_report(tracer, *each);
}

void tracer_serve_for(Tracer *tracer, int nap_ms) {
  poll(&(struct pollfd){.fd = tracer->child_signals, .events = POLLIN}, 1, nap_ms);
  tracer_collect(tracer);
}

void tracer_serve_until_readable(Tracer *tracer, int descriptor) {
  struct pollfd sources[] = {{.fd = descriptor, .events = POLLIN},
                             {.fd = tracer->child_signals, .events = POLLIN}};
  bool has_collected = false;
  while (poll(sources, COUNT_OF(sources), -1) < 0 || !sources[0].revents) {
    tracer_collect(tracer);
    has_collected = true;
  }
  // The wake that told of these has been used up.
  if (has_collected && tracer->events.count) tracer_wake_by(tracer, now_ms());
}

TraceEvent tracer_poll(Tracer *tracer) {
  tracer_collect(tracer);
  for (size_t at = 0; at < tracer->events.count; at++) {
    const TraceEvent event = tracer->events.items[at];
    if (event.kind == TRACE_CRASH && tracer->is_holding) continue;
    VEC_REMOVE(tracer->events, at);
    return event;
  }
  return (TraceEvent){0};
}
