#include "tui/crash.h"

#include <signal.h>

#include "tui/outcome.h"

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGQUIT};

static struct sigaction earlier_handlers[COUNT_OF(crash_signals)];
static CrashHook *_Atomic terminal_hook;
static Session *_Atomic watched_session;

static void on_crash(int signal) {
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
    sigaction(crash_signals[i], &earlier_handlers[i], NULL);
  CrashHook *hook = terminal_hook;
  Session *session = watched_session;
  if (hook) hook();
  if (session) session_free_program(session, HANG_UP_PATIENCE_MS);
  raise(signal);
}

static void catch_crashes(void) {
  static bool is_catching;
  for (size_t i = 0; !is_catching && i < COUNT_OF(crash_signals); i++) {
    sigaction(crash_signals[i], NULL, &earlier_handlers[i]);
    if (earlier_handlers[i].sa_handler != SIG_IGN)
      sigaction(crash_signals[i], &(struct sigaction){.sa_handler = on_crash}, NULL);
  }
  is_catching = true;
}

void crash_set_terminal_hook(CrashHook *hook) {
  terminal_hook = hook;
  catch_crashes();
}

void crash_set_session(Session *session) {
  watched_session = session;
  catch_crashes();
}
