// Lets a thread get on when its signals come faster than gputui can pass them on.
//
// Each signal stops a traced thread for some tens of microseconds. Under a timer with a shorter period, the
// next is always pending when the handler returns, and the program never runs another instruction of its own.
// That shows as a signal that comes again and finds the registers just as it left them. Its handler is then
// followed to its return, and if it is waiting once more, the thread gets a respite: that signal is blocked
// up to the next system call, or for a moment. The kernel keeps it, and counts a timer's ticks as overruns,
// as on any busy machine.
//
// Every stop ends a respite, and a system call stops before it begins, so the program never sees that mask.
#include <signal.h>
#include <sys/user.h>

#include "backend/base/progress.h"
#include "backend/target/live/ptrace/tracer_internal.h"

// Other signals can come in between, inside the handler.
enum { SIGNALS_REMEMBERED = 4, LONGEST_BURST = 64, MOST_STOPS_FOLLOWED = 64, RESPITE_MS = 2 };

// 0 for a thread in a system call, which is not expected to get on.
static uint64_t digest_of_registers(pid_t thread) {
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || (int64_t)registers.orig_rax >= 0) return 0;
  // The kernel sets this by itself, after a fault.
  registers.eflags = 0;
  return bytes_hash((Bytes){(const uint8_t *)&registers, sizeof registers});
}

// Those that are queued come one after another in a short burst too, and the program may count on having had
// them.
static bool is_queued(pid_t thread, int signal) {
  enum { FIRST_QUEUED = 32 };
  siginfo_t info;
  return signal >= FIRST_QUEUED && ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) == 0 &&
         info.si_code != SI_TIMER;
}

void flood_note_signal(HostThread *thread, int signal) {
  Flood *flood = &thread->flood;
  if (!host_signal_can_be_deferred(signal)) return;
  const uint64_t digest = digest_of_registers(thread->id);
  if (digest && digest == flood->digest) {
    if (++flood->matches > LONGEST_BURST || !is_queued(thread->id, signal))
      flood->repeated |= flood->seen & signal_bit(signal);
    flood->seen |= signal_bit(signal);
    flood->misses = 0;
    if (flood->repeated) flood->stops_to_follow = MOST_STOPS_FOLLOWED;
  } else if (!flood->digest || ++flood->misses >= SIGNALS_REMEMBERED) {
    *flood = (Flood){.digest = digest, .seen = signal_bit(signal)};
  }
}

static SignalMask waiting_signals(pid_t thread) {
  return process_status(thread, "SigPnd", 16) | process_status(thread, "ShdPnd", 16);
}

void flood_note_syscall(Tracer *tracer, HostThread *thread) {
  Flood *flood = &thread->flood;
  if (!flood->stops_to_follow || thread->call) return;
  flood->stops_to_follow--;
  if (digest_of_registers(thread->id) != flood->digest) return;
  const SignalMask repeated = flood->repeated;
  flood->stops_to_follow = 0;
  if (tracer->is_holding || !(waiting_signals(thread->id) & repeated)) return;
  // Any other that floods in their place is found at the same registers, and joins them.
  flood->has_respite = host_signals_block(thread->id, repeated, &thread->own_mask);
  if (!tracer->respites_end_ms) tracer->respites_end_ms = now_ms() + RESPITE_MS;
  tracer_wake_by(tracer, tracer->respites_end_ms);
}

void flood_end_respite(HostThread *thread) {
  if (thread->flood.has_respite) host_signals_set_mask(thread->id, thread->own_mask);
  thread->flood.has_respite = false;
}

void flood_end_overdue_respites(Tracer *tracer) {
  if (!tracer->respites_end_ms) return;
  if (now_ms() < tracer->respites_end_ms) {
    tracer_wake_by(tracer, tracer->respites_end_ms);
    return;
  }
  tracer->respites_end_ms = 0;
  VEC_EACH (thread, tracer->threads)
    if (thread->flood.has_respite) ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
}
