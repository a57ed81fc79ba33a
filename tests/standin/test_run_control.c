// Breakpoints, the host side and the program's settings, against the stand-in driver.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

TEST(host_functions_and_lines_stop_with_their_stacks) {
  serve("typed_values", "", "");
  const int tally = program_line("TALLY");
  const Ran ran =
      BATCH(TARGET, "break main", format("break program.c:%d", tally), "ignore 2 3", "run", "continue",
            "backtrace", "up", "list", "print rounds", "info args", "info threads", "thread 2", "backtrace",
            "thread apply all bt", "info breakpoints", "continue", "continue");
  assert_field(3, "function", "main");
  assert_field(3, "block", "null");
  assert_field(4, "line", format("%d", tally));
  assert_field(5, "frames.1.function", "run_kernel");
  assert_field(5, "frames.2.function", "main");
  assert_field(6, "function", "run_kernel");
  assert_contains(field_text(7, "lines"), "tally(rounds)");
  assert_field(8, "value", "3");
  assert_field(9, "variables", "[]");
  assert_field(10, "threads.1.name", "cuda-EvtHandlr");
  assert_contains(field_text(12, "frames"), "libcuda.so.1");
  assert_field(13, "threads.0.frames.0.function", "tally");
  assert_field(14, "breakpoints.1.hits", "4");
  assert_field(14, "breakpoints.1.skipped", "3");
  assert_field(15, "breakpoint", "2");
  assert_field(16, "exit_code", "0");
  assert_contains(ran.err, "kernel done");
}

TEST(a_library_is_searched_only_when_asked_and_a_condition_on_threads_never_binds_on_the_host) {
  serve("typed_values", "", "");
  BATCH(TARGET, "break puts", "break tally if threadIdx.x == 1", "break -host puts", "break -host tally if 0",
        "run", "backtrace", "continue");
  assert_field(3, "ok", "true");
  assert_field(4, "breakpoint", "3");
  assert_field(5, "frames.1.function", "run_kernel");
  assert_contains(field_text(6, "note"), "break -host");
  assert_contains(field_text(6, "note"), "with this condition, host code does not count");
}

TEST(threads_and_children_may_come_and_go_at_any_time) {
  static const char *const modes[] = {"churn", "orphan"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    serve("typed_values", "", "");
    const Ran ran =
        BATCH(format(TARGET "|%s", modes[i]), "break typed_values.cu:24", "break tally", "ignore 2 1000000",
              "run", "cuda thread 37", "print weight", "info threads", "continue");
    assert_field(5, "value", "9.25");
    assert_field(7, "exit_code", "0");
    assert_contains(ran.err, "kernel done");
  }
}

TEST(a_launcher_that_has_started_cuda_hands_over_to_its_child) {
  serve("typed_values", "", "");
  const Ran ran = BATCH(TARGET "|launcher", "break typed_values.cu:24", "run", "continue");
  assert_field(1, "line", "24");
  assert_field(2, "exit_code", "0");
  assert_lacks(ran.err, "undebugged");
}

TEST(a_fault_that_raised_no_event_is_found_at_the_exit) {
  static const char *const targets[] = {TARGET, "--on-fault|" TARGET};
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    serve("fault_address", "lost", "");
    BATCH(targets[i], "run", "continue");
    assert_field(0, "reason", "fault");
    assert_field(0, "line", "10");
    assert_field(0, "thread", "null");
    assert_field(1, "exit_code", "1");
  }
}

TEST(a_fault_that_raised_no_event_is_found_before_the_device_is_reset) {
  static const char *const targets[] = {TARGET "|resets", "--on-fault|" TARGET "|resets"};
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    serve("fault_address", "lost", "");
    assert_lacks(BATCH(targets[i], "run").err, "reset");
    assert_field(0, "line", "10");
    serve("fault_address", "lost", "");
    assert_contains(BATCH(targets[i], "run", "continue").err, "reset");
  }
}

TEST(in_a_batch_the_programs_control_characters_do_not_reach_a_terminal) {
  START(80, 24, "--batch", "-ex", "run", "sh", "-c",
        "test -t 1 && printf 'a\\033]0;title\\007b\\033[2Jc\\302\\233d\\016\\302\\251\\n' >&2");
  assert_int_equal(terminal_finish(), 0);
  assert_string_equal(terminal_bytes(), "abcd©\r\nThe program has ended: exit status 0\r\n");
}

TEST(a_host_crash_shows_where) {
  BATCH("--timeout=30|" PROGRAM, "set env STANDIN_FOLDER /nowhere", "run", "backtrace");
  assert_field(1, "signal", "SIGABRT");
  assert_field(1, "function", "main");
  assert_contains(field_text(1, "file"), "program.c");
  assert_contains(field_text(2, "frames"), "abort");
}

TEST(the_launching_stack_and_failed_calls_are_told) {
  serve("typed_values", "", "");
  const Ran ran = BATCH(TARGET "|errors", "break typed_values.cu:24", "run", "info cuda launch", "continue",
                        "info cuda errors");
  assert_field(2, "frames.0.function", "call");
  assert_field(2, "frames.1.line", format("%d", program_line("LAUNCH")));
  assert_contains(ran.err, "The launch of a kernel failed: cuLaunchKernel returned CUDA_ERROR_INVALID_VALUE");
  assert_lacks(ran.err, "cuMemFree");
  assert_contains(field_text(3, "note"), "3 CUDA calls failed");
  assert_field(4, "errors.1.call", "cuMemFree");
  assert_field(4, "errors.1.count", "3");
}

TEST(a_breakpoint_runs_its_commands) {
  serve("typed_values", "", "");
  BATCH(TARGET, "break typed_values.cu:24 if threadIdx.x == 37", "commands", "print weight", "nonsense",
        "continue", "end", "break tally", "commands 2 silent; backtrace 1; continue; print 1", "run");
  assert_contains(field_text(3, "error"), "no command");
  assert_field(8, "reason", "exit");
  assert_field(8, "commands.0.value", "9.25");
  assert_field(8, "commands.5.frames.0.function", "tally");
  assert_null(field(8, "commands.6"));
  serve("typed_values", "", "");
  const Ran ran = RUN(gputui(), "--batch", "-b", "typed_values.cu:24 if threadIdx.x == 37", "-ex",
                      "commands 1 silent; print weight; c", "-ex", "run", PROGRAM, LIBRARY);
  assert_contains(ran.out, "command");
  assert_contains(ran.out, "\nweight = 9.25\n");
  assert_lacks(ran.out, "Stopped");
}

TEST(skipped_hits_are_counted_and_can_be_interrupted) {
  serve("tiled_matmul", "loops", "");
  START(160, 48, "-b", "tiled_matmul.cu:21 if blockIdx.x == 9", PROGRAM, LIBRARY);
  see_together("RUNNING", "hits skipped");
  type("\003");
  see("STOPPED interrupt");
  // The interrupt can fall between any two queued warps, so only one warp may meet the condition.
  type(":condition 1 blockIdx.x == 3 && blockIdx.y == 0 && threadIdx.y == 7\rc");
  see_together("STOPPED breakpoint 1", "block 3,0 thread 0,7");
  terminal_quit();
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.x == 9", "run");
  assert_contains(field_text(1, "note"), "reached by 128 warps, but its condition never held");
}

TEST(one_key_runs_to_a_line_in_a_named_thread) {
  serve("tiled_matmul", "loops", "");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("R");
  see(":run-to tiled_matmul.cu:21 block 0,0 thread 0,0");
  type(
      "\027\027\027"
      "1,2 thread 3,4\r");
  see_together("STOPPED arrived", "block 1,2 thread 3,4");
  terminal_quit();
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "run-to tiled_matmul.cu:21 block 7", "run-to tiled_matmul.cu:21 block 1 sm 1",
        "info breakpoints");
  assert_contains(field_text(0, "note"), "It never came to tiled_matmul.cu:21 block 7");
  assert_contains(field_text(1, "error"), "Only a block and a thread");
  assert_field(2, "breakpoints", "[]");
}

TEST(a_block_step_moves_every_warp_of_the_block_and_no_other) {
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "tbreak tiled_matmul.cu:21", "run", "stepi 2", "info cuda threads", "cuda block 1,0",
        "next block", "groups", "next lane");
  assert_field(3, "threads.0.count", "32");
  assert_field(5, "line", "22");
  assert_field(5, "block", "[1,0,0]");
  assert_int_equal(threads_on_line(6, 22, NULL), 256);
  assert_contains(field_text(7, "error"), "\"warp\" or \"block\"");
}

TEST(modules_are_fetched_only_when_one_is_needed) {
  serve("fault_shared", "thousands", "");
  BATCH(TARGET, "run", "backtrace");
  assert_field(1, "frames.0.function", "past_shared");
  assert_in_range(read_board()->image_reads, 1, 10);
  serve("fault_shared", "thousands", "");
  BATCH(TARGET, "run", "list odd_load");
  assert_field(1, "ok", "true");
  assert_in_range(read_board()->image_reads, 3000, 3010);
}

TEST(two_devices_stop_step_and_show_in_the_kernel_list) {
  serve("partial_warp", "two-devices", "");
  START(160, 48, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("v");
  see_together("▶ 0", "device 0");
  type(DOWN);
  see_together("▶ 1", "device 1");
  type("n");
  see("STOPPED step");
  see_together("▶ 1", "device 1");
  type("8");
  see_together("launched by", "program.c");
  type(DOWN);
  see("static int call(");
  terminal_quit();
}

TEST(the_screen_shows_a_host_stop) {
  serve("typed_values", "", "");
  START(160, 48, "-b", "tally", PROGRAM, LIBRARY);
  see_together("STOPPED breakpoint 1", "host thread");
  see_together("●▶", "return round + 1;");
  see_together("1 ", "run_kernel");
  type("u");
  see_together("▶", "rounds = tally(rounds)");
  type(":delete 1\r");
  type("n");
  see_together("STOPPED step", "host thread");
  see_together("▶", "puts(status");
  terminal_quit();
}

TEST(a_dump_shows_its_progress_and_can_be_cancelled) {
  serve("typed_values", "", "");
  const char *path = scratch_path("saved.core");
  BATCH(TARGET, "break typed_values.cu:24", "run", format("gcore %s", path), format("gcore %s", path));
  assert_contains(field_text(3, "error"), "File exists");
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  assert_int_equal(status.st_mode & 077, 0);
  assert_values(path, SETUP("cuda thread 37"), VALUES({"weight", "9.25"}));
  unlink(path);
  serve("typed_values", "endless", "");
  START(160, 48, "-b", "typed_values.cu:24", "-ex", "run", "-ex", format("gcore %s", path), PROGRAM, LIBRARY);
  see_together("writing the dump…", " MB, ");
  type(CANCEL);
  see("The dump was cancelled");
  assert_int_equal(access(path, F_OK), -1);
  type("c");
  see("EXITED exit status 0");
  terminal_quit();
}

TEST(arguments_environment_and_redirections_change_the_next_run) {
  const char *input = scratch_file("in put", "fed\n"), *output = scratch_path("output");
  setenv("DOOMED", "here", 1);
  const Ran ran =
      BATCH("sh|-c|echo first", "show args", "set env COLOUR = deep blue", "unset env DOOMED",
            format("set args -c 'echo \"$1|$COLOUR|$DOOMED\"; cat; echo oops >&2' sh a\\ b < \"%s\" >%s 2>&1",
                   input, output),
            "run", "set args a | b", "set args 'open", "run -c cat </nowhere", "run -c 'exit 6'",
            "show env COLOUR");
  assert_field(0, "args", "-c echo\\ first");
  assert_string_equal(file_text(output), "a b|deep blue|\nfed\noops\n");
  assert_string_equal(ran.err, "");
  assert_contains(field_text(5, "error"), "no shell");
  assert_contains(field_text(6, "error"), "never closed");
  assert_contains(field_text(7, "error"), "Cannot open /nowhere");
  assert_field(8, "exit_code", "6");
  assert_field(9, "environment.COLOUR", "deep blue");
}

TEST(a_rebuilt_program_is_noticed_and_its_breakpoints_move) {
  const char *program = scratch_path("changing"), *next = scratch_path("next");
  const char *first = scratch_file(
      "first.c",
      format("#include <stdio.h>\nint main(void) {\n  return rename(\"%s\", \"%s\");\n}\n", next, program));
  assert_int_equal(RUN("cc", "-g", "-o", program, first).status, 0);
  assert_int_equal(
      RUN("cc", "-g", "-o", next,
          scratch_file("second.c", "int f(void) { return 4; }\n\n\nint main(void) {\n  return f();\n}\n"))
          .status,
      0);
  const Ran ran = BATCH(program, "break main", "run", "continue", "run", "continue");
  assert_field(1, "line", "3");
  assert_field(3, "line", "5");
  assert_field(4, "exit_code", "4");
  assert_contains(ran.err, "changing has been rebuilt");
}

TEST(host_destructors_and_operators_take_breakpoints) {
  if (!has_program("c++")) SKIP("there is no C++ compiler");
  const char *program = scratch_path("classes"),
             *source = scratch_file("classes.cpp",
                                    "struct Box { ~Box() {} int operator()() { return 0; } };\n"
                                    "int main() { return Box()(); }\n");
  assert_int_equal(RUN("c++", "-g", "-o", program, source).status, 0);
  BATCH(program, "break Box::operator()", "break Box::~Box", "run", "continue");
  assert_field(2, "breakpoint", "1");
  assert_field(3, "breakpoint", "2");
}

TEST(redirections_apply_in_their_order) {
  const char *first = scratch_path("first"), *second = scratch_path("second"),
             *run = "run -c 'echo out; echo err >&2'";
  assert_contains(BATCH("sh", format("%s 2>&1 >%s", run, first)).err, "err\n");
  assert_string_equal(file_text(first), "out\n");
  BATCH("sh", format("%s 2>&1 2>%s", run, first));
  assert_string_equal(file_text(first), "err\n");
  BATCH("sh", format("%s >%s 2>&1 >%s", run, first, second));
  assert_string_equal(file_text(first), "err\n");
  assert_string_equal(file_text(second), "out\n");
}

TEST(a_condition_that_held_only_in_an_earlier_run_is_remarked_on) {
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "break tiled_matmul.cu:21", "run", "condition 1 blockIdx.x == 9", "run");
  assert_field(1, "breakpoint", "1");
  assert_contains(field_text(3, "note"), "its condition never held");
}

TEST(a_parenthesis_may_follow_if) {
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "break tiled_matmul.cu:21", "run", "break if(blockIdx.x == 9)", "info breakpoints",
        "break if");
  assert_field(3, "breakpoints.1.condition", "(blockIdx.x == 9)");
  assert_field(4, "ok", "false");
}

RUN_TESTS(T(host_functions_and_lines_stop_with_their_stacks),
          T(a_library_is_searched_only_when_asked_and_a_condition_on_threads_never_binds_on_the_host),
          T(threads_and_children_may_come_and_go_at_any_time),
          T(a_launcher_that_has_started_cuda_hands_over_to_its_child),
          T(a_fault_that_raised_no_event_is_found_at_the_exit),
          T(a_fault_that_raised_no_event_is_found_before_the_device_is_reset),
          T(in_a_batch_the_programs_control_characters_do_not_reach_a_terminal), T(a_host_crash_shows_where),
          T(the_launching_stack_and_failed_calls_are_told), T(a_breakpoint_runs_its_commands),
          T(skipped_hits_are_counted_and_can_be_interrupted), T(one_key_runs_to_a_line_in_a_named_thread),
          T(a_block_step_moves_every_warp_of_the_block_and_no_other),
          T(modules_are_fetched_only_when_one_is_needed),
          T(two_devices_stop_step_and_show_in_the_kernel_list), T(the_screen_shows_a_host_stop),
          T(a_dump_shows_its_progress_and_can_be_cancelled),
          T(arguments_environment_and_redirections_change_the_next_run),
          T(a_rebuilt_program_is_noticed_and_its_breakpoints_move),
          T(host_destructors_and_operators_take_breakpoints), T(redirections_apply_in_their_order),
          T(a_condition_that_held_only_in_an_earlier_run_is_remarked_on), T(a_parenthesis_may_follow_if))
