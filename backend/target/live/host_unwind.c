#include "backend/target/live/host_unwind.h"

#include <elfutils/libdwfl.h>

enum { MOST_HOST_FRAMES = 256 };

// Unwinding needs only the files that are mapped. The standard callback would ask servers for more.
static int find_no_debug_file(Dwfl_Module *module, void **unused, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found) {
  (void)module, (void)unused, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
  return -1;
}

static int add_frame(Dwfl_Frame *frame, void *addresses) {
  Addresses *pcs = addresses;
  Dwarf_Addr pc;
  bool is_exact;
  if (!dwfl_frame_pc(frame, &pc, &is_exact) || pcs->count == MOST_HOST_FRAMES) return DWARF_CB_ABORT;
  VEC_PUSH(*pcs, pc - !is_exact);
  return DWARF_CB_OK;
}

// It serves every thread of that thread's process, and reads each library once. NULL if the thread has gone.
static Dwfl *open_process(pid_t thread) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = find_no_debug_file};
  Dwfl *dwfl = dwfl_begin(&callbacks);
  if (dwfl && dwfl_linux_proc_report(dwfl, thread) == 0 && dwfl_report_end(dwfl, NULL, NULL) == 0 &&
      dwfl_linux_proc_attach(dwfl, thread, true) == 0)
    return dwfl;
  dwfl_end(dwfl);
  return NULL;
}

HostTrace host_thread_trace(pid_t thread) {
  HostTrace trace = {.process = (pid_t)process_status(thread, "Tgid", 10)};
  Dwfl *dwfl = open_process(thread);
  if (dwfl) dwfl_getthread_frames(dwfl, thread, add_frame, &trace.pcs);
  dwfl_end(dwfl);
  return trace;
}

Addresses host_calls_under_way(const Pids *threads) {
  Addresses calls = {0};
  Dwfl *dwfl = NULL;
  VEC_EACH (thread, *threads) {
    AUTO_FREE Addresses pcs = {0};
    if (!dwfl) dwfl = open_process(*thread);
    if (dwfl) dwfl_getthread_frames(dwfl, *thread, add_frame, &pcs);
    for (size_t at = 1; at < pcs.count; at++) VEC_PUSH(calls, pcs.items[at]);
  }
  dwfl_end(dwfl);
  return calls;
}
