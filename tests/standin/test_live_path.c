// The live target against the stand-in driver, when that behaves and when it does not.
#include "tests/support/job.h"
#include "tests/support/standin.h"

static Ran visit(const char *target) {
  return BATCH(target, "break typed_values.cu:24", "run", "cuda thread 37", "print weight", "print ray.kind",
               "print gains[1]", "backtrace", "info registers", "up", "print ray.origin.z", "print *param0",
               "down", "stepi", "delete", "continue");
}

static void assert_whole_visit(void) {
  const Ran ran = visit(TARGET);
  assert_field(1, "line", "24");
  assert_field(3, "value", "9.25");
  assert_field(4, "value", "Shadow");
  assert_field(5, "value", "1.5");
  assert_field(6, "frames.2.function", "render");
  assert_field(9, "value", "111");
  assert_field(12, "reason", "step");
  assert_field(14, "exit_code", "0");
  assert_string_equal(ran.err, "stand-in started\nkernel done\n");
}

TEST(odd_events_and_other_revisions_change_nothing) {
  static const char *const quirks[] = {"", "no-context", "doubled", "reversed"}, *const revisions[] = {
                                                                                     "145", "152", "200"};
  for (size_t i = 0; i < COUNT_OF(quirks); i++) {
    serve("typed_values", quirks[i], "");
    assert_whole_visit();
  }
  for (size_t i = 0; i < COUNT_OF(revisions); i++) {
    serve("typed_values", "", "");
    setenv("STANDIN_REVISION", revisions[i], 1);
    assert_whole_visit();
  }
}

TEST(word_of_a_stop_that_comes_after_the_resume_is_no_new_stop) {
  serve("partial_warp", "spin late-stop", "");
  const Ran ran =
      BATCH("--timeout=2|" PROGRAM "|" LIBRARY, "break partial_warp.cu:8", "run", "continue", "print before");
  assert_field(1, "reason", "breakpoint");
  assert_field(2, "reason", "interrupt");
  assert_field(2, "ok", "true");
  assert_field(3, "value", "10");
  assert_int_equal(ran.status, 0);
}

TEST(the_look_for_a_lost_fault_does_not_pass_a_stop_that_is_yet_to_be_announced) {
  serve("partial_warp", "mute unloads", "");
  BATCH(TARGET, "break partial_warp.cu:8", "run", "print before");
  assert_field(1, "reason", "breakpoint");
  assert_field(2, "value", "10");
}

TEST(a_driver_that_is_too_old_or_will_not_start_is_not_a_normal_exit) {
  serve("typed_values", "", "");
  setenv("STANDIN_REVISION", "130", 1);
  assert_contains(BATCH(TARGET, "run").err, "kernel done");
  assert_contains(field_text(0, "error"), "CUDA 12.5 or later");
  serve("typed_values", "", "fail:start");
  assert_int_equal(BATCH(TARGET, "run").status, 1);
  assert_contains(field_text(0, "error"), "ran with no GPU debugging. The driver could not start debugging");
  setenv("CUDBG_INJECTION_PATH", "/nowhere", 1);
  BATCH(TARGET, "run");
  unsetenv("CUDBG_INJECTION_PATH");
  assert_contains(field_text(0, "error"), "CUDBG_INJECTION_PATH");
}

TEST(faults_reruns_and_a_second_device) {
  serve("fault_shared", "", "");
  BATCH(TARGET, "run", "next", "run", "print sizeof(bins)", "kill");
  assert_field(0, "fault", "out-of-range address");
  assert_contains(field_text(1, "error"), "after a fault");
  assert_field(2, "line", "23");
  assert_field(3, "value", "256");
  assert_program_is_gone();
  serve("partial_warp", "two-devices", "");
  BATCH(TARGET, "break partial_warp.cu:8", "run", "info cuda devices", "cuda device 1 thread 2",
        "print before", "groups");
  assert_field(2, "devices.1.device", "1");
  assert_field(3, "device", "1");
  assert_field(4, "value", "30");
  assert_int_equal(threads_on_line(5, 8, NULL), 8);
}

TEST(a_step_on_a_waiting_warp_never_enters_the_call_that_blocks) {
  static const char *const cores[] = {"stuck_barrier", "stuck_barrier.opt"};
  for (size_t i = 0; i < COUNT_OF(cores); i++) {
    serve(cores[i], "spin", "freeze:step_warp");
    BATCH("--timeout=2|" PROGRAM "|" LIBRARY, "run", "cuda thread 0", "next", "groups");
    assert_field(2, "reason", "interrupt");
    assert_int_equal(threads_on_line(3, 10, "barrier"), 127);
  }
}

static const char *const calls[] = {
    "finish",          "resume",      "read_parameters",  "read_local",     "sm_name",
    "sm_count",        "warp_count",  "register_count",   "set_breakpoint", "clear_breakpoint",
    "set_wake",        "read_image",  "run_warps_to",     "read_registers", "read_global",
    "read_predicates", "device_name", "uniform_count",    "read_uniform",   "grid_info",
    "report_sizes",    "report",      "return_addresses", "warp_resources", "read_register"};

TEST(any_call_may_fail_or_return_nonsense_and_the_program_may_die_in_it) {
  static const char *const faults[] = {"fail", "garble", "die"};
  for (size_t i = 0; i < COUNT_OF(calls) * COUNT_OF(faults); i++) {
    const char *fault = format("%s:%s", faults[i % 3], calls[i / 3]);
    serve("typed_values", "", fault);
    assert_in_range(visit(TARGET).status, 0, 1);
    if (!field(14, "ok")) FAIL_TEST("with %s, not every command was answered", fault);
    const char *weight = field_text(3, "value");
    if (i % 3 != 1 && strcmp(weight, "9.25") != 0 && strcmp(weight, "null") != 0 &&
        strcmp(weight, "(missing)") != 0)
      FAIL_TEST("with %s, weight is %s", fault, weight);
    assert_program_is_gone();
  }
}

TEST(one_failing_call_costs_only_what_needs_it) {
  serve("typed_values", "", "fail:read_local");
  visit(TARGET);
  assert_field(3, "value", "9.25");
  assert_field(4, "reason", "read failed");
  assert_field(14, "exit_code", "0");
  serve("typed_values", "", "fail:return_addresses");
  visit(TARGET);
  assert_field(6, "complete", "false");
  serve("typed_values", "", "fail:run_warps_to");
  visit(TARGET);
  assert_contains(field_text(12, "error"), "The driver could not step the warp: it had an internal error");
  assert_field(14, "exit_code", "0");
  serve("typed_values", "", "fail:grid_info");
  assert_contains(visit(TARGET).err, "could not describe a kernel launch");
}

TEST(a_small_screen_shows_the_output_over_the_pane_that_was_chosen) {
  serve("partial_warp", "", "");
  START(80, 24, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  see("7 Variables");
  type("6");
  see("R0 ");
  type("c");
  see("EXITED exit status 0");
  see("│kernel done ");
  terminal_quit();
}

TEST(the_screen_goes_from_a_breakpoint_to_the_programs_output) {
  serve("tiled_matmul", "", "");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see_together("STOPPED breakpoint 1", "tiled_matmul.cu:21");
  see_together("●▶ 128w 21", "total");
  see("a_tile  float [16][16]");
  type("]n");
  see_together("STOPPED step", "thread 0,2");
  see_together("●  127w 21", "total");
  type(UP "b");
  see("Deleted breakpoint 1");
  type("c");
  see("│ kernel done");
  see("EXITED exit status 0");
  assert_lacks(screen_text(), "stand-in started");
  terminal_quit();
}

TEST(the_screen_answers_and_can_be_left_while_the_driver_blocks) {
  serve("tiled_matmul", "", "freeze:run_warps_to");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("n");
  see("stepping…");
  type("]?");
  see("thread 0,2");
  see("Help");
  type("?");
  terminal_quit();
  assert_lacks(RUN("cat", format("/proc/%s/status", RUN("cat", scratch_path("pid")).out)).out,
               "tracing stop");
}

TEST(a_stuck_driver_is_told_and_the_user_may_wait_or_kill) {
  serve("tiled_matmul", "", "block:run_warps_to");
  START(80, 24, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("n");
  see("The GPU driver does not answer");
  see_together("q", "leave, ending the program");
  type("\r");
  see_no("does not answer");
  type(CANCEL);
  see("kill the program");
  type("K");
  see("EXITED killed by SIGKILL");
  see_no("does not answer");
  terminal_quit();
}

TEST(a_batch_gives_up_on_a_driver_that_is_stuck_or_will_not_stop) {
  serve("tiled_matmul", "", "freeze:run_warps_to");
  Ran ran = BATCH("--timeout=3|" PROGRAM "|" LIBRARY, "break tiled_matmul.cu:21", "run", "next", "groups");
  assert_int_equal(ran.status, 1);
  assert_contains(ran.err, "The GPU driver does not answer");
  AWAIT(has_ended(program_pid()));
  serve("stuck_barrier", "spin", "fail:suspend");
  ran = BATCH("--timeout=1|" PROGRAM "|" LIBRARY, "run");
  assert_contains(ran.err, "could not stop the GPU");
  assert_program_is_gone();
}

TEST(events_that_fail_or_make_no_sense_cost_no_more_than_the_stop) {
  static const char *const faults[] = {"fail:next_event", "garble:next_event", "fail:acknowledge",
                                       "die:next_event",  "die:acknowledge",   "die:start"};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    serve("typed_values", "", faults[i]);
    const Ran ran = BATCH("--timeout=1|" PROGRAM "|" LIBRARY, "break typed_values.cu:24", "run", "help");
    assert_field(2, "ok", "true");
    if (i < 3) assert_contains(ran.err, "gputui: The driver");
    const char *complaint = strstr(ran.err, "could not tell");
    if (i == 0) assert_lacks(complaint + 1, "could not tell");
    assert_program_is_gone();
  }
}

TEST(a_suspend_that_fails_is_reported_and_the_program_can_still_be_killed) {
  serve("stuck_barrier", "spin", "fail:suspend");
  START(160, 48, "-b", "nothing", PROGRAM, LIBRARY);
  type("L");
  see("stand-in started");
  type("\003");
  see("The driver could not stop the GPU");
  type("K");
  see("Kill the program?");
  type("y");
  see("EXITED killed");
  terminal_quit();
  assert_program_is_gone();
}

RUN_TESTS(T(odd_events_and_other_revisions_change_nothing),
          T(word_of_a_stop_that_comes_after_the_resume_is_no_new_stop),
          T(the_look_for_a_lost_fault_does_not_pass_a_stop_that_is_yet_to_be_announced),
          T(a_driver_that_is_too_old_or_will_not_start_is_not_a_normal_exit),
          T(faults_reruns_and_a_second_device), T(a_step_on_a_waiting_warp_never_enters_the_call_that_blocks),
          T(any_call_may_fail_or_return_nonsense_and_the_program_may_die_in_it),
          T(one_failing_call_costs_only_what_needs_it),
          T(a_small_screen_shows_the_output_over_the_pane_that_was_chosen),
          T(the_screen_goes_from_a_breakpoint_to_the_programs_output),
          T(the_screen_answers_and_can_be_left_while_the_driver_blocks),
          T(a_stuck_driver_is_told_and_the_user_may_wait_or_kill),
          T(a_batch_gives_up_on_a_driver_that_is_stuck_or_will_not_stop),
          T(events_that_fail_or_make_no_sense_cost_no_more_than_the_stop),
          T(a_suspend_that_fails_is_reported_and_the_program_can_still_be_killed))
