// The callers that follow from the code, against those that the driver has written in real dumps.
#include <glob.h>

#include "backend/analysis/dataflow/call_tree.h"
#include "backend/control/debugger.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

typedef struct {
  size_t told, untold;  // of the lanes that have callers
} Counts;

static void compare_lane(Inspector inspector, CallTree *tree, Thread thread, const char *path,
                         Counts *counts) {
  AUTO_FREE Addresses returns = {0};
  AUTO_FREE Codes calls = {0};
  if (inspector.target->reads->return_addresses(inspector.target, thread, &returns) != KNOWN) return;
  Function *kernel = program_locate(inspector.program, thread.grid->entry).function;
  const Function *function = program_locate(inspector.program, thread.warp->pc[thread.lane]).function;
  const bool is_told = call_tree_sole_way(tree, kernel, function, &calls);
  if (returns.count) ++*(is_told ? &counts->told : &counts->untold);
  if (!is_told) return;
  if (calls.count != returns.count) FAIL_TEST("%s: %zu calls, not %zu", path, calls.count, returns.count);
  for (size_t at = 0; at < calls.count; at++)
    assert_int_equal(code_pc(calls.items[at]) + INSTRUCTION_SIZE, returns.items[at]);
}

static Counts compare_dump(const char *path) {
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  Counts counts = {0};
  assert_true(debugger_open_core(&debugger, path, &error));
  const GpuState *gpu = debugger.inferior->gpu;
  CallTree tree = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    EACH_LANE (lane, warp->fault.code ? 0 : warp->valid)
      compare_lane(inferior_inspector(debugger.inferior), &tree, gpu_state_thread(gpu, warp, lane), path,
                   &counts);
  call_tree_deinit(&tree);
  debugger_deinit(&debugger);
  return counts;
}

TEST(a_sole_way_is_the_one_that_the_driver_gives) {
  glob_t dumps;
  assert_int_equal(glob("tests/fixtures/{bugs,cores,hangs}/*.core.zst", GLOB_BRACE, NULL, &dumps), 0);
  size_t with_told = 0, with_untold = 0;
  for (size_t at = 0; at < dumps.gl_pathc; at++) {
    const Counts counts = compare_dump(dumps.gl_pathv[at]);
    with_told += counts.told > 0;
    with_untold += counts.untold > 0;
  }
  globfree(&dumps);
  assert_true(with_told >= 10 && with_untold >= 2);
}

TEST(a_helper_that_is_called_once_has_a_sole_way) {
  assert_int_equal(compare_dump(CORE("full_gpu")).told, 1);
}

TEST(groups_then_reads_no_thread_of_a_live_gpu) {
  serve("full_gpu", "", "");
  setenv("GPUTUI_TRACE", scratch_path("trace"), 1);
  BATCH(TARGET, "break full_gpu.cu:10", "run", "groups");
  unsetenv("GPUTUI_TRACE");
  assert_field(2, "groups.0.own_lines.0.line", "9");
  const char *trace = RUN("cut", "-c1-80", scratch_path("trace")).out;
  assert_contains(trace, " report");
  assert_lacks(trace, " return_addresses");
  assert_lacks(trace, " read_register");
}

RUN_TESTS(T(groups_then_reads_no_thread_of_a_live_gpu), T(a_sole_way_is_the_one_that_the_driver_gives),
          T(a_helper_that_is_called_once_has_a_sole_way))
