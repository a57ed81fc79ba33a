#include "backend/target/host/host_unwind.h"

#include <elfutils/libdwfl.h>
#include <elfutils/version.h>
#include <fcntl.h>

#include "backend/target/host/mapped_file.h"
#include "backend/target/host/thread_access.h"

struct HostUnwinder {
  Dwfl *dwfl;
  pid_t process;
  Arena *arena;
  Libraries libraries;
  bool is_spoilt;  // see unwind
};

// The standard callback opens the path in the map, which may be another file's. It is left only the vDSO.
static int find_mapped_file(Dwfl_Module *module, void **owner, const char *name, Dwarf_Addr base, char **path,
                            Elf **elf) {
  HostUnwinder *unwinder = *owner;
  if (*name != '/') return dwfl_linux_proc_find_elf(module, owner, name, base, path, elf);
  VEC_EACH (library, unwinder->libraries)
    if (library->base == base && mapped_file_locate(library, unwinder->arena))
      return open(library->path, O_RDONLY | O_CLOEXEC);
  return -1;
}

static int set_owner(Dwfl_Module *module, void **owner, const char *name, Dwarf_Addr base, void *unwinder) {
  (void)module, (void)name, (void)base;
  *owner = unwinder;
  return DWARF_CB_OK;
}

// Unwinding needs only the files that are mapped. The standard callback would ask servers for more.
static int find_no_debug_file(Dwfl_Module *module, void **unused, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found) {
  (void)module, (void)unused, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
  return -1;
}

static int add_frame(Dwfl_Frame *frame, void *so_far) {
  HostTrace *trace = so_far;
  Dwarf_Addr pc;
  bool is_exact;
  if (!dwfl_frame_pc(frame, &pc, &is_exact)) return DWARF_CB_ABORT;
  trace->is_cut = trace->pcs.count == MOST_HOST_FRAMES;
  if (trace->is_cut) return DWARF_CB_ABORT;
  // Only a signal leaves an outer frame anywhere but behind a call.
  trace->is_in_handler |= is_exact && trace->pcs.count;
  VEC_PUSH(trace->pcs, pc - !is_exact);
  return DWARF_CB_OK;
}

static int add_frame_with_pointer(Dwfl_Frame *frame, void *so_far) {
  if (add_frame(frame, so_far) != DWARF_CB_OK) return DWARF_CB_ABORT;
#if _ELFUTILS_PREREQ(0, 188)
  enum { DWARF_RSP = 7 };
  HostTrace *trace = so_far;
  Dwarf_Word pointer;
  if (dwfl_frame_reg(frame, DWARF_RSP, &pointer) == 0) VEC_PUSH(trace->stack_pointers, pointer);
#endif
  return DWARF_CB_OK;
}

HostUnwinder *host_unwinder_create(pid_t thread) {
  static const Dwfl_Callbacks callbacks = {.find_elf = find_mapped_file,
                                           .find_debuginfo = find_no_debug_file};
  HostUnwinder *unwinder = xcalloc(1, sizeof *unwinder);
  Dwfl *dwfl = dwfl_begin(&callbacks);
  *unwinder = (HostUnwinder){
      .dwfl = dwfl, .process = (pid_t)process_status(thread, "Tgid", 10), .arena = arena_create()};
  unwinder->libraries = process_libraries(thread, unwinder->arena);
  if (dwfl && dwfl_linux_proc_report(dwfl, thread) == 0 && dwfl_report_end(dwfl, NULL, NULL) == 0 &&
      dwfl_getmodules(dwfl, set_owner, unwinder, 0) == 0 && dwfl_linux_proc_attach(dwfl, thread, true) == 0)
    return unwinder;
  host_unwinder_destroy(unwinder);
  return NULL;
}

void host_unwinder_destroy(HostUnwinder *unwinder) {
  if (!unwinder) return;
  dwfl_end(unwinder->dwfl);
  VEC_FREE(unwinder->libraries);
  arena_release(unwinder->arena);
  free(unwinder);
}

// Once libdw has failed to read a thread's registers, it aborts the process at the next thread. So it is not
// given one that has yet to stop, as in a driver that is stuck, nor any after one that was killed under its
// hands.
static void unwind(HostUnwinder *unwinder, pid_t thread, int (*add)(Dwfl_Frame *, void *), HostTrace *trace) {
  uint64_t pc;
  if (unwinder->is_spoilt || !thread_read_register(thread, HOST_RIP, 0, &pc, sizeof pc)) return;
  dwfl_getthread_frames(unwinder->dwfl, thread, add, trace);
  unwinder->is_spoilt = !trace->pcs.count;
}

HostTrace host_unwinder_trace(HostUnwinder *unwinder, pid_t thread) {
  if (!unwinder) return (HostTrace){0};
  HostTrace trace = {.process = unwinder->process};
  unwind(unwinder, thread, add_frame, &trace);
  return trace;
}

HostTrace host_unwinder_survey(HostUnwinder *unwinder, pid_t thread) {
  if (!unwinder) return (HostTrace){0};
  HostTrace trace = {.process = unwinder->process};
  unwind(unwinder, thread, add_frame_with_pointer, &trace);
  if (trace.stack_pointers.count != trace.pcs.count) VEC_FREE(trace.stack_pointers);
  trace.pthread = thread_pointer(thread);
  return trace;
}

HostTrace host_thread_trace(pid_t thread) {
  HostUnwinder *unwinder = host_unwinder_create(thread);
  const HostTrace trace = host_unwinder_trace(unwinder, thread);
  host_unwinder_destroy(unwinder);
  return trace;
}

Addresses host_calls_under_way(const Pids *threads) {
  Addresses calls = {0};
  HostUnwinder *unwinder = NULL;
  VEC_EACH (thread, *threads) {
    if (!unwinder) unwinder = host_unwinder_create(*thread);
    AUTO_FREE const Addresses pcs = host_unwinder_trace(unwinder, *thread).pcs;
    for (size_t at = 1; at < pcs.count; at++) VEC_PUSH(calls, pcs.items[at]);
  }
  host_unwinder_destroy(unwinder);
  return calls;
}
