// Keeps the program's exit handlers, which take the driver apart, away from an attach or a detach.
#include "backend/target/host/library.h"
#include "backend/target/live/live_internal.h"

// A thread that has only come to the first instruction of exit has done nothing yet.
bool live_is_exiting(const Target *target, pid_t process) {
  const Live *live = live_of(target);
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Pids threads = tracer_threads(live->tracer, process);
  AUTO_FREE Addresses calls = host_calls_under_way(&threads);
  const Library libc = library_lookup_libc(process, arena);
  return library_function_holds(&libc, "exit", &calls);
}

void live_bar_exit(Live *live, pid_t process, bool is_barred) {
  AUTO_ARENA Arena *arena = arena_create();
  const Library libc = is_barred ? library_lookup_libc(process, arena) : (Library){0};
  live_set_trap(live, process, TRAP_BARRED, library_symbol(&libc, "exit"));
}
