// Drives a new thread of the program from call to call.
//
// The thread's own function is an empty one with a trap on it, the marker. There it is parked. Each call
// returns to the marker, with the marker beneath it on the stack once more. So with no trap there, as when
// gputui has gone, the thread returns twice, and ends as if it had only ever run the empty function.
#include "backend/target/live/tracer_internal.h"

// The thread's argument. It can reach the marker before its creator's report has told its number.
static const uint64_t errand_sign = 0x646e61727265;

static void set_marker(Tracer *tracer, uint64_t marker) {
  tracer_set_traps(tracer, tracer->errand.process, TRAP_ERRAND,
                   &(Addresses){.items = &marker, .count = marker != 0});
}

bool tracer_begin_errand(Tracer *tracer, pid_t caller, uint64_t marker, Error *error) {
  const HostCall call = {.function = marker, .arguments = {errand_sign}, .needs_own_thread = true};
  if (!tracer_begin_call(tracer, caller, call, error)) return false;
  tracer->errand = (ErrandThread){.process = tracer_thread(tracer, caller)->process, .marker = marker};
  set_marker(tracer, marker);
  return true;
}

bool tracer_errand_arrives(Tracer *tracer, const HostThread *thread,
                           const struct user_regs_struct *registers) {
  ErrandThread *errand = &tracer->errand;
  const bool is_new = !errand->thread && registers->rdi == errand_sign;
  const bool is_back =
      thread->id == errand->thread && registers->rsp == errand->stack_pointer - sizeof errand->marker;
  if (!is_new && !is_back) return false;
  if (is_new) errand->stack_pointer = registers->rsp;
  errand->thread = thread->id;
  errand->result = registers->rax;
  errand->is_idle = true;
  return true;
}

bool tracer_errand_is_idle(const Tracer *tracer, uint64_t *result) {
  const HostThread *caller = tracer_thread(tracer, tracer->caller);
  *result = tracer->errand.result;
  return tracer->errand.is_idle && !(caller && caller->call);
}

bool tracer_send_errand(Tracer *tracer, uint64_t function, const uint64_t arguments[ERRAND_ARGUMENTS]) {
  ErrandThread *errand = &tracer->errand;
  const uint64_t way_back[] = {errand->marker, errand->marker};
  struct user_regs_struct registers;
  if (!errand->is_idle || ptrace(PTRACE_GETREGS, errand->thread, NULL, &registers) != 0) return false;
  registers.rip = function;
  registers.rsp = errand->stack_pointer - sizeof way_back;
  registers.rdi = arguments[0];
  registers.rsi = arguments[1];
  registers.rdx = arguments[2];
  registers.rcx = arguments[3];
  registers.r8 = arguments[4];
  registers.r9 = arguments[5];
  if (!process_write(errand->thread, registers.rsp, way_back, sizeof way_back) ||
      ptrace(PTRACE_SETREGS, errand->thread, NULL, &registers) != 0)
    return false;
  errand->is_idle = false;
  tracer_unpark(tracer, errand->thread, false);
  return true;
}

pid_t tracer_end_errand(Tracer *tracer) {
  const ErrandThread errand = tracer->errand;
  set_marker(tracer, 0);
  tracer->errand = (ErrandThread){0};
  if (errand.is_idle) tracer_unpark(tracer, errand.thread, false);
  return errand.thread;
}
