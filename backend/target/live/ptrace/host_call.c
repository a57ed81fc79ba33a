#include "backend/target/live/ptrace/host_call.h"

#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "backend/base/file.h"
#include "backend/target/host/host_unwind.h"
#include "backend/target/host/library.h"
#include "backend/target/host/mapped_file.h"
#include "backend/target/live/ptrace/host_signals.h"

#ifndef __x86_64__
#error "gputui drives x86-64 programs only."
#endif

typedef struct user_regs_struct Registers;

#define THREAD_SANITIZER "libtsan.so"

enum {
  RED_ZONE = 128,
  SYSCALL_SIZE = 2,
  DIRECTION_FLAG = 0x400,
  // The XSAVE area: its size depends on the processor, and AMX makes it 11 KB.
  XSAVE_ROOM = 1 << 15,
  XSAVE_ALIGNMENT = 64,
  XSAVE_DESCRIPTION_AT = 464,
  XSAVE_FEATURES_AT = 512,
  XSAVE_FIXED_SIZE = 576,
  XSAVE_CPUID_LEAF = 0xd,
};

// The kernel's, whose signal mask is shorter than the C library's.
typedef struct {
  uint64_t return_address, flags, link;
  stack_t alternate_stack;
  mcontext_t context;
  uint64_t signal_mask;
  siginfo_t unused;
  // Not the kernel's: room for pthread_create's arguments.
  pthread_t new_thread;
  pthread_attr_t attributes;
} SignalFrame;

// The kernel's private codes for a system call that it will begin again.
enum { FIRST_RESTART_CODE = 512, RESTART_IF_NO_HANDLER = 514, RESTART_FROM_BLOCK = 516 };

static bool will_restart(const Registers *registers) {
  const int64_t code = -(int64_t)registers->rax;
  return (int64_t)registers->orig_rax >= 0 && code >= FIRST_RESTART_CODE && code <= RESTART_FROM_BLOCK;
}

// What the signal has interrupted may hold any lock, and the handler's stack may be a small one.
static bool is_in_handler(pid_t thread) {
  // A handler runs with its signal blocked, so most threads need not be unwound.
  if (!(process_status(thread, "SigBlk", 16) & process_status(thread, "SigCgt", 16))) return false;
  HostTrace trace = host_thread_trace(thread);
  VEC_FREE(trace.pcs);
  return trace.is_in_handler;
}

bool host_call_is_safe(pid_t thread, const Libraries *libraries) {
  Registers registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0) return false;
  const bool was_waiting = will_restart(&registers) || registers.orig_rax == SYS_sched_yield ||
                           ((int64_t)registers.orig_rax >= 0 && (int64_t)registers.rax == -EINTR);
  const Library *library = libraries_at(libraries, registers.rip);
  // The sanitizer's own thread sleeps in there, and can make no call.
  if (library && starts_with(path_base(library->name), THREAD_SANITIZER)) return false;
  return (was_waiting || !library || !library_is_of_c(library)) && !is_in_handler(thread);
}

static Libraries find_c_libraries(pid_t thread, Arena *arena) {
  AUTO_FREE Libraries all = process_libraries(thread, arena);
  Libraries found = {0};
  VEC_EACH (library, all)
    if (library_is_of_c(library) && mapped_file_locate(library, arena)) VEC_PUSH(found, *library);
  return found;
}

static uint64_t find_sigreturn(const Libraries *libraries) {
  static const uint8_t code[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05};
  uint64_t address = 0;
  VEC_EACH (library, *libraries)
    if (!address) address = library_find_code(library, (Bytes){code, sizeof code});
  return address;
}

// ThreadSanitizer crashes in a thread that it has not started itself.
static uint64_t find_thread_starter(pid_t thread, const Libraries *libraries, Arena *arena) {
  const Library sanitizer = library_lookup(thread, THREAD_SANITIZER, arena);
  uint64_t address = sanitizer.path ? library_symbol(&sanitizer, "pthread_create") : 0;
  VEC_EACH (library, *libraries)
    if (!address) address = library_symbol(library, "pthread_create");
  return address;
}

// clang links it into the program, which is mapped first. Its own thread cannot be told from the others
// there.
static bool has_sanitizer_linked_in(pid_t thread, Arena *arena) {
  const Library program = library_lookup(thread, "", arena);
  return program.path && library_symbol(&program, "__tsan_init");
}

// Reads the vector and floating-point state in the form that a signal frame has. Returns its size, or 0.
static size_t save_vector_state(pid_t thread, uint8_t area[XSAVE_ROOM]) {
  if (ptrace(PTRACE_GETREGSET, thread, (long)NT_X86_XSTATE, &(struct iovec){area, XSAVE_ROOM}) != 0) return 0;
  uint64_t in_use;
  memcpy(&in_use, area + XSAVE_FEATURES_AT, sizeof in_use);
  // The kernel refuses a frame with room for state that this thread may not use.
  uint32_t size = XSAVE_FIXED_SIZE, length, offset, unused;
  for (uint32_t feature = 2; feature < 64; feature++)
    if (in_use >> feature & 1 &&
        __get_cpuid_count(XSAVE_CPUID_LEAF, feature, &length, &offset, &unused, &unused))
      size = MAX(size, offset + length);
  const uint32_t end_mark = FP_XSTATE_MAGIC2, whole = size + (uint32_t)sizeof end_mark;
  if (whole > XSAVE_ROOM) return 0;
  const struct _fpx_sw_bytes description = {FP_XSTATE_MAGIC1, whole, in_use | 3, size, {0}};
  memcpy(area + XSAVE_DESCRIPTION_AT, &description, sizeof description);
  memcpy(area + size, &end_mark, sizeof end_mark);
  return whole;
}

static mcontext_t context_of(Registers saved, uint64_t vector_state) {
  if (will_restart(&saved)) {
    saved.rax = saved.orig_rax;
    saved.rip -= SYSCALL_SIZE;
  }
  const uint64_t values[NGREG] = {[REG_R8] = saved.r8,
                                  [REG_R9] = saved.r9,
                                  [REG_R10] = saved.r10,
                                  [REG_R11] = saved.r11,
                                  [REG_R12] = saved.r12,
                                  [REG_R13] = saved.r13,
                                  [REG_R14] = saved.r14,
                                  [REG_R15] = saved.r15,
                                  [REG_RDI] = saved.rdi,
                                  [REG_RSI] = saved.rsi,
                                  [REG_RBP] = saved.rbp,
                                  [REG_RBX] = saved.rbx,
                                  [REG_RDX] = saved.rdx,
                                  [REG_RAX] = saved.rax,
                                  [REG_RCX] = saved.rcx,
                                  [REG_RSP] = saved.rsp,
                                  [REG_RIP] = saved.rip,
                                  [REG_EFL] = saved.eflags,
                                  [REG_CSGSFS] = saved.cs | saved.ss << 48};
  mcontext_t context = {.fpregs = NULL};
  memcpy(context.gregs, values, sizeof values);
  memcpy(&context.fpregs, &vector_state, sizeof vector_state);
  return context;
}

static BrokenWait wait_of(const Registers *registers) {
  if (!will_restart(registers)) return (BrokenWait){0};
  // rt_sigreturn makes the kernel forget how far such a call had got.
  const bool needs_block = registers->rax == (uint64_t)-RESTART_FROM_BLOCK;
  return (BrokenWait){.instruction = registers->rip - SYSCALL_SIZE,
                      .stack_pointer = registers->rsp,
                      .number = registers->orig_rax,
                      .restart_code = needs_block ? (uint64_t)-RESTART_IF_NO_HANDLER : registers->rax};
}

void host_call_rejoin_wait(pid_t thread, BrokenWait wait) {
  Registers registers;
  if (!wait.instruction || ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 ||
      registers.rip != wait.instruction || registers.rsp != wait.stack_pointer ||
      registers.rax != wait.number)
    return;
  registers.rip += SYSCALL_SIZE;
  registers.orig_rax = wait.number;
  registers.rax = wait.restart_code;
  ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

uint64_t host_call_begin(pid_t thread, HostCall call, BrokenWait *wait, Error *error) {
  AUTO_ARENA Arena *arena = arena_create();
  if (call.needs_own_thread && has_sanitizer_linked_in(thread, arena)) {
    error_set(error, "The program has ThreadSanitizer linked in, which would crash in a thread of gputui's.");
    return 0;
  }
  AUTO_FREE const Libraries libraries = find_c_libraries(thread, arena);
  enum { HAS_XSAVE_AND_SS = 7, NO_SUCH_STACK_MODE = 3 };
  // rt_sigreturn ignores an alternate stack that makes no sense, and so keeps the thread's own.
  SignalFrame frame = {.return_address = find_sigreturn(&libraries),
                       .flags = HAS_XSAVE_AND_SS,
                       .alternate_stack.ss_flags = NO_SUCH_STACK_MODE};
  AUTO_FREE uint8_t *vector_state = xcalloc(XSAVE_ROOM, 1);
  const size_t vector_size = save_vector_state(thread, vector_state);
  Registers registers;
  error_set(error, "Cannot make thread %d call the driver: its state cannot be saved.", thread);
  const uint64_t function =
      call.needs_own_thread ? find_thread_starter(thread, &libraries, arena) : call.function;
  if (!function || !frame.return_address || !vector_size ||
      ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 ||
      ptrace(PTRACE_GETSIGMASK, thread, sizeof frame.signal_mask, &frame.signal_mask) != 0)
    return 0;
  const uint64_t vector_at = (registers.rsp - RED_ZONE - vector_size) / XSAVE_ALIGNMENT * XSAVE_ALIGNMENT;
  // As after a call instruction: 8 bytes below a multiple of 16.
  const uint64_t frame_at = (vector_at - sizeof frame) / 16 * 16 - sizeof frame.return_address;
  *wait = wait_of(&registers);
  frame.context = context_of(registers, vector_at);
  registers.rsp = frame_at;
  registers.rip = function;
  registers.rdi = call.needs_own_thread ? frame_at + offsetof(SignalFrame, new_thread) : call.arguments[0];
  registers.rsi = call.needs_own_thread ? frame_at + offsetof(SignalFrame, attributes) : call.arguments[1];
  registers.rdx = call.function;
  registers.rcx = call.arguments[0];
  pthread_attr_init(&frame.attributes);
  pthread_attr_setdetachstate(&frame.attributes, PTHREAD_CREATE_DETACHED);
  registers.rax = 0;
  registers.orig_rax = UINT64_MAX;
  registers.eflags &= ~(uint64_t)DIRECTION_FLAG;
  const bool has_begun = process_write(thread, vector_at, vector_state, vector_size) &&
                         process_write(thread, frame_at, &frame, sizeof frame) &&
                         ptrace(PTRACE_SETREGS, thread, NULL, &registers) == 0;
  if (!has_begun) return 0;
  // This comes last: only the frame puts the mask back. A new thread inherits it, and so takes no signal of
  // the program's.
  SignalMask before;
  host_signals_defer(thread, &before);
  return frame_at + sizeof frame.return_address;
}

bool host_call_is_returning(pid_t thread, uint64_t stack_pointer) {
  Registers registers;
  return ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 && registers.orig_rax == SYS_rt_sigreturn &&
         registers.rsp == stack_pointer;
}

void host_call_replace_success(pid_t thread, uint64_t address, uint32_t result) {
  Registers registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || registers.rip != address ||
      (uint32_t)registers.rax)
    return;
  registers.rax = result;
  ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

bool host_call_replace_zero_argument(pid_t thread, uint32_t argument) {
  Registers registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || (uint32_t)registers.rdi) return false;
  registers.rdi = argument;
  return ptrace(PTRACE_SETREGS, thread, NULL, &registers) == 0;
}
