#include "backend/control/stop.h"

#include <signal.h>

typedef struct {
  StopReason reason;
  const char *headline;  // NULL if it has a number or a name in it
} KindRow;

static const KindRow kinds[] = {
    [STOPPED_AT_BREAKPOINT] = {.reason = STOP_BREAKPOINT},
    [STOPPED_AT_DESTINATION] = {.reason = STOP_BREAKPOINT, .headline = "arrived"},
    [STOPPED_AT_FIRST_KERNEL] = {.reason = STOP_BREAKPOINT, .headline = "first kernel"},
    [STOPPED_AT_OWN_TRAP] = {.reason = STOP_BREAKPOINT, .headline = "trap in the code"},
    [STOPPED_AT_DUMPED_TRAP] = {.reason = STOP_BREAKPOINT, .headline = "breakpoint"},
    [STOPPED_AFTER_STEP] = {.reason = STOP_STEP, .headline = "step"},
    [STOPPED_AFTER_BLOCK_STEP] = {.reason = STOP_STEP, .headline = "block step"},
    [STOPPED_AFTER_WATCH] = {.reason = STOP_STEP, .headline = "watch"},
    [STOPPED_BY_FAILED_STEP] = {.reason = STOP_STEP, .headline = "step failed"},
    [STOPPED_BEFORE_NAN] = {.reason = STOP_CATCH, .headline = "NaN"},
    [STOPPED_BEFORE_OVERRUN] = {.reason = STOP_CATCH, .headline = "overrun"},
    [STOPPED_BEFORE_WATCHED_STORE] = {.reason = STOP_WATCH},
    [STOPPED_BY_FAULT] = {.reason = STOP_FAULT},
    [STOPPED_BY_FAILED_LAUNCH] = {.reason = STOP_FAULT, .headline = "failed launch"},
    [STOPPED_BY_HOST_CRASH] = {.reason = STOP_SIGNAL},
    [STOPPED_BY_INTERRUPT] = {.reason = STOP_INTERRUPT, .headline = "interrupt"},
    [STOPPED_BY_ATTACH] = {.reason = STOP_INTERRUPT, .headline = "attached"},
    [STOPPED_BY_DRIVER_ERROR] = {.reason = STOP_INTERRUPT, .headline = "driver error"},
    [STOPPED_BY_HIDDEN_FAULT] = {.reason = STOP_INTERRUPT, .headline = "fault not found"},
    [STOPPED_WITH_NO_FAULT] = {.reason = STOP_INTERRUPT, .headline = "no fault"},
    [STOPPED_WITH_NO_FAULT_LEFT] = {.reason = STOP_INTERRUPT, .headline = "no fault in what is left"},
    [ENDED_BY_EXIT] = {.reason = STOP_EXIT},
    [ENDED_BY_KILL] = {.reason = STOP_EXIT, .headline = "killed"},
    [ENDED_BY_DETACH] = {.reason = STOP_DETACH},
};

Label signal_label(int signal) {
  static const char *const names[] = {
      [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",   [SIGTRAP] = "TRAP",
      [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",   [SIGKILL] = "KILL", [SIGUSR1] = "USR1",
      [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM"};
  const char *name = (size_t)signal < COUNT_OF(names) ? names[signal] : NULL;
  return name ? label_format("SIG%s", name) : label_format("signal %d", signal);
}

static Label headline_of(const Stop *stop) {
  switch (stop->kind) {
    case STOPPED_AT_BREAKPOINT: return label_format("breakpoint %u", stop->breakpoint);
    case STOPPED_BEFORE_WATCHED_STORE: return label_format("watch %u", stop->breakpoint);
    case STOPPED_BY_FAULT: return fault_name(stop->fault);
    case STOPPED_BY_HOST_CRASH: return label_format("host %s", signal_label(stop->signal).text);
    case ENDED_BY_EXIT:
      if (stop->signal) return label_format("killed by %s", signal_label(stop->signal).text);
      return label_format("exit status %d", stop->exit_code);
    case ENDED_BY_DETACH: return label_format("process %d", stop->process);
    default: return label_format("%s", kinds[stop->kind].headline);
  }
}

void stop_set_kind(Stop *stop, StopKind kind) {
  stop->kind = kind;
  stop->reason = kinds[kind].reason;
  stop->headline = arena_strdup(stop->arena, headline_of(stop).text);
}
