// Drives a new thread of the program from call to call.
//
// The thread's own function is an empty one with a trap on it, the marker. There it is parked. Each call
// returns to the marker, with the marker beneath it on the stack once more. So with no trap there, as when
// gputui has gone, the thread returns twice, and ends as if it had only ever run the empty function.
#include "backend/target/live/ptrace/tracer_internal.h"

// The thread's argument. It can reach the marker before its creator's report has told its number.
static const uint64_t remote_sign = 0x646e61727265;

static void set_marker(Tracer *tracer, uint64_t marker) {
  tracer_set_traps(tracer, tracer->remote.process, TRAP_REMOTE,
                   &(Addresses){.items = &marker, .count = marker != 0});
}

bool tracer_begin_remote(Tracer *tracer, pid_t caller, uint64_t marker, Error *error) {
  const HostCall call = {.function = marker, .arguments = {remote_sign}, .needs_own_thread = true};
  if (!tracer_begin_call(tracer, caller, call, error)) return false;
  tracer->remote = (TracedRemote){.process = tracer_thread(tracer, caller)->process, .marker = marker};
  set_marker(tracer, marker);
  return true;
}

bool tracer_remote_arrives(Tracer *tracer, const HostThread *thread,
                           const struct user_regs_struct *registers) {
  TracedRemote *remote = &tracer->remote;
  const bool is_new = !remote->thread && registers->rdi == remote_sign;
  const bool is_back =
      thread->id == remote->thread && registers->rsp == remote->stack_pointer - sizeof remote->marker;
  if (!is_new && !is_back) return false;
  if (is_new) remote->stack_pointer = registers->rsp;
  remote->thread = thread->id;
  remote->result = registers->rax;
  remote->is_idle = true;
  return true;
}

bool tracer_remote_is_idle(const Tracer *tracer, uint64_t *result) {
  const HostThread *caller = tracer_thread(tracer, tracer->caller);
  *result = tracer->remote.result;
  return tracer->remote.is_idle && !(caller && caller->call);
}

bool tracer_call_remote(Tracer *tracer, uint64_t function, const uint64_t arguments[REMOTE_ARGUMENTS]) {
  TracedRemote *remote = &tracer->remote;
  const uint64_t way_back[] = {remote->marker, remote->marker};
  struct user_regs_struct registers;
  if (!remote->is_idle || ptrace(PTRACE_GETREGS, remote->thread, NULL, &registers) != 0) return false;
  registers.rip = function;
  registers.rsp = remote->stack_pointer - sizeof way_back;
  registers.rdi = arguments[0];
  registers.rsi = arguments[1];
  registers.rdx = arguments[2];
  registers.rcx = arguments[3];
  registers.r8 = arguments[4];
  registers.r9 = arguments[5];
  if (!process_write(remote->thread, registers.rsp, way_back, sizeof way_back) ||
      ptrace(PTRACE_SETREGS, remote->thread, NULL, &registers) != 0)
    return false;
  remote->is_idle = false;
  tracer_unpark(tracer, remote->thread, false);
  return true;
}

pid_t tracer_end_remote(Tracer *tracer) {
  const TracedRemote remote = tracer->remote;
  set_marker(tracer, 0);
  tracer->remote = (TracedRemote){0};
  if (remote.is_idle) tracer_unpark(tracer, remote.thread, false);
  return remote.thread;
}
