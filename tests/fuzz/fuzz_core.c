// A dump, plain or compressed, whole or cut off, and the commands that are first run on one.
#include <sys/mman.h>

#include "backend/base/file.h"
#include "backend/commands/command.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const commands[] = {
      "info program",     "groups",          "backtrace",         "info locals",         "info args",
      "info registers",   "lanes $R1",       "x/4x param0",       "info cuda devices",   "info cuda kernels",
      "info cuda blocks", "info cuda lanes", "info cuda threads", "info cuda warps all", "cuda thread 33",
      "print $UR4 + $P0"};
  AUTO_CLOSE const int file = memfd_create("core", MFD_CLOEXEC);
  REQUIRE(write_all(file, data, size));
  Progress progress = {.activity = NULL};
  Debugger debugger;
  debugger_init(&debugger, &progress, NULL);
  Error error = {.message = ""};
  const bool is_open = debugger_open_core(&debugger, label_format("/proc/self/fd/%d", file).text, &error);
  REQUIRE(is_open || *error.message);
  for (size_t i = 0; is_open && i < COUNT_OF(commands); i++) {
    Result result;
    command_run(&debugger, commands[i], (CommandMode){0}, &result);
    REQUIRE(result.ok || *result.error.message);
    result_deinit(&result);
  }
  debugger_deinit(&debugger);
  return 0;
}
