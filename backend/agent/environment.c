// The recorder's two dealings with the program's environment.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/agent/agent.h"

EXPORT void gputui_wait_at_faults(void);

// gputui has added LD_PRELOAD twice at the end, for the loader alone: see ptrace/preload.c. Some runtimes
// find the auxiliary vector by walking past the environment's end, so the two words that are freed become an
// entry of that vector which means nothing. This runs before any other library's constructor.
__attribute__((constructor)) static void hide_preload(int count, char **arguments, char **environment) {
  enum { IGNORED_ENTRY = 1 };
  (void)count, (void)arguments;
  char **end = environment;
  while (*end) end++;
  if (end - environment < 2 || end[-1] != end[-2]) return;
  end[-2] = NULL;
  end[-1] = (char *)IGNORED_ENTRY;  // NOLINT(*-int-to-ptr)
}

// For a process that starts CUDA while the debug engine serves another. gputui holds all the other threads
// during the call, so it must take no lock, as setenv would.
void gputui_wait_at_faults(void) {
  static char setting[] = "CUDA_DEVICE_WAITS_ON_EXCEPTION=1";
  size_t count = 0;
  while (environ && environ[count]) count++;
  char **longer =
      mmap(NULL, (count + 2) * sizeof *longer, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (longer == MAP_FAILED) return;
  longer[0] = setting;
  if (count) memcpy(longer + 1, environ, count * sizeof *longer);
  environ = longer;
}
