// Runs kernels.cu through launches.c, for the scenes that the model GPU and a real one share.
//
// Its user defines NEED_CHECKS(), which skips or gets ready; assert_gpu_is_content(); `launcher`, the path of
// launches.c's program; and `architecture`.
#pragma once

#include "tests/isa/compiled.h"
#include "tests/support/job.h"

#define KERNELS "tests/checks/kernels.cu"
#define EACH_BUILD(is_optimised) for (int is_optimised = 1; (is_optimised) >= 0; (is_optimised)--)

static const char *cubin(bool is_optimised) {
  static const char *built[2];
  if (!built[is_optimised]) built[is_optimised] = compile_file(KERNELS, architecture, is_optimised);
  return built[is_optimised];
}

// `flags` and `script` are split at `|`; the first ends in one, unless it is empty.
static const char *scene(const char *flags, bool is_optimised, const char *script) {
  return format("--timeout=60|%s%s|%s|%s", flags, launcher, cubin(is_optimised), script);
}

static int line_of(const char *mark) { return line_marked(KERNELS, mark); }
static const char *break_at(const char *mark) { return format("break kernels.cu:%d", line_of(mark)); }

static void assert_stopped(size_t command, const char *reason, int block, int thread, const char *mark) {
  assert_field(command, "reason", reason);
  assert_field(command, "block", format("[%d,0,0]", block));
  assert_field(command, "thread", format("[%d,0,0]", thread));
  assert_field(command, "line", format("%d", line_of(mark)));
}

static void assert_ended_well(size_t command) {
  assert_field(command, "reason", "exit");
  assert_field(command, "exit_code", "0");
  assert_gpu_is_content();
}

static const char *checksum_in(Ran ran) {
  const char *both = format("%s%s", ran.out, ran.err), *found = strstr(both, "checksum ");
  if (!found) FAIL_TEST("no checksum in: %s", both);
  return format("%.17s", found);
}

// With no debugger.
static const char *plain_checksum(bool is_optimised, const char *script) {
  const char *arguments[64] = {launcher, cubin(is_optimised)};
  char *rest = (char *)format("%s", script);
  for (size_t at = 2; rest; at++) arguments[at] = strsep(&rest, "|");
  return checksum_in(run("", arguments));
}
