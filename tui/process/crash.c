#include "tui/process/crash.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

// How long the worker gets to detach.
enum { DETACH_PATIENCE_MS = 5000 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGQUIT};

static struct sigaction earlier_handlers[COUNT_OF(crash_signals)];
static CrashHook *_Atomic terminal_hook;
static Session *_Atomic watched_session;
static pthread_t main_thread;

static bool is_from_outside(const siginfo_t *info) {
  return info->si_signo == SIGQUIT || (info->si_code <= SI_USER && info->si_pid != getpid());
}

static void on_crash(int signal, siginfo_t *info, void *context) {
  (void)context;
  // Any thread can be handed a signal that was sent to the process, and the worker must stay free to detach.
  if (is_from_outside(info) && !pthread_equal(pthread_self(), main_thread)) {
    pthread_kill(main_thread, signal);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
    sigaction(crash_signals[i], &earlier_handlers[i], NULL);
  CrashHook *hook = terminal_hook;
  Session *session = watched_session;
  if (hook) hook();
  if (session) session_free_program(session, DETACH_PATIENCE_MS);
  raise(signal);
}

static void catch_crashes(void) {
  static bool is_catching;
  if (is_catching) return;
  is_catching = true;
  main_thread = pthread_self();
  const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_RESTART};
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
    sigaction(crash_signals[i], NULL, &earlier_handlers[i]);
    if (earlier_handlers[i].sa_handler != SIG_IGN) sigaction(crash_signals[i], &action, NULL);
  }
}

void crash_set_terminal_hook(CrashHook *hook) {
  terminal_hook = hook;
  catch_crashes();
}

void crash_set_session(Session *session) {
  watched_session = session;
  catch_crashes();
}
