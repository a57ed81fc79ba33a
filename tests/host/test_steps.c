// Steps of a host thread: against gdb, and with all that can happen meanwhile.
#include "tests/host/builds.h"
#include "tests/support/standin.h"

#define STEPS "steps.c"
#define EVENTS "events.cc"
#define LAUNCH "launch.cu"

// The lines at which a series of one command stops, from the start of main.
static void compare_with_gdb(const char *program, const char *command, size_t count) {
  AUTO_FREE VEC(const char *) ours = {0}, theirs = {0};
  const char *const start[] = {"break main", "run"};
  for (size_t at = 0; at < COUNT_OF(start) + count; at++) {
    const char *next = at < COUNT_OF(start) ? start[at] : command;
    VEC_PUSH(ours, next);
    VEC_PUSH(theirs, next);
    if (at) VEC_PUSH(theirs, "info line");
  }
  VEC_PUSH(ours, NULL);
  VEC_PUSH(theirs, NULL);
  const char *cursor = gdb_output(program, theirs.items);
  batch_with(program, ours.items);
  for (size_t at = 1; at + 1 < ours.count; at++) {
    cursor = strstr(cursor + 1, "\nLine ");
    assert_non_null(cursor);
    const char *line = format("%ld", strtol(cursor + strlen("\nLine "), NULL, 10));
    if (!same_text(field_text(at, "line"), line))
      FAIL_TEST("%s: %s %zu goes to line %s, and gdb's to %s", program, command, at - 1,
                field_text(at, "line"), line);
  }
}

TEST(unoptimised_steps_are_those_of_gdb) {
  if (!has_program("gdb")) SKIP("it needs gdb");
  for (const Build *build = builds; build < builds + COUNT_OF(builds); build++) {
    if (is_optimised(*build) || !has_program(build->c)) continue;
    compare_with_gdb(built(STEPS, *build), "next", 16);
    compare_with_gdb(built(STEPS, *build), "step", 46);
    compare_with_gdb(built(STEPS, *build), "until", 10);
  }
}

static void check_calls(const char *program) {
  BATCH(program, "tbreak factorial", "run", "finish", "tbreak library_sum", "continue", "finish",
        "tbreak pair_of", "continue", "finish", "tbreak large_of", "continue", "finish", "tbreak half_of",
        "continue", "finish");
  assert_field(2, "function", "main");
  assert_field(2, "returned", "24");
  assert_field(5, "returned", "10");
  assert_field(8, "returned", "{whole = 1, part = 0.5, rest = 2.25}");
  assert_field(11, "returned", "{numbers = {1, 2, 3, 4}}");
  assert_field(14, "returned", "2.5");
}

static bool has_stopped_on(size_t first, size_t end, const char *mark) {
  for (size_t at = first; at < end; at++)
    if (same_text(field_text(at, "line"), format("%d", marked_line(STEPS, mark)))) return true;
  return false;
}

// The order of the lines is the optimiser's, but none with a call is left out and no callee is stopped in.
static void check_next(const char *program) {
  enum { MOST_STEPS = 80 };
  const char *commands[MOST_STEPS + 1] = {"break main", "run"};
  for (size_t at = 2; at < MOST_STEPS; at++) commands[at] = "next";
  batch_with(program, commands);
  size_t end = 1;
  while (end < MOST_STEPS && same_text(field_text(end, "function"), "main")) end++;
  assert_true(end < MOST_STEPS);
  assert_field(end, "line", "null");
  assert_contains(field_text(end + 1, "error"), "Neither this code nor its callers have lines");
  static const char *const marks[] = {"STORE", "CALL", "SORT", "SPIN", "END"};
  for (size_t at = 0; at < COUNT_OF(marks); at++)
    if (!has_stopped_on(1, end, marks[at])) FAIL_TEST("%s: next never stops on %s", program, marks[at]);
}

TEST(every_build_can_be_stepped_over_into_and_out_of) {
  for (const Build *build = builds; build < builds + COUNT_OF(builds); build++) {
    if (!has_program(build->c)) continue;
    const char *program = built(STEPS, *build);
    if (!is_optimised(*build) || same_text(build->c, "gcc")) check_calls(program);
    check_next(program);
    BATCH(program, break_at(STEPS, "CALL"), "run", "step", "finish", "step", "print limit");
    assert_field(2, "function", "library_open");
    assert_field(4, "function", "library_sum");
    assert_field(5, "value", "1");
  }
}

TEST(a_recursion_is_stepped_in_the_selected_call) {
  BATCH(built(STEPS, plain_gcc), break_at(STEPS, "RECURSE"), "run", "continue", "delete", "next",
        "print number", "print rest", "up", "next", "print number", "next 3");
  assert_stopped_at(4, STEPS, "UNWIND");
  assert_field(5, "value", "3");
  assert_field(6, "value", "2");
  assert_stopped_at(8, STEPS, "UNWIND");
  assert_field(9, "value", "4");
  assert_field(10, "function", "main");
}

TEST(inlined_calls_callbacks_loops_and_jumps) {
  const char *program = built(STEPS, plain_gcc);
  BATCH(program, "break main", "run", format("until %d", marked_line(STEPS, "STORE")), "step", "finish",
        break_at(STEPS, "COMPARE"), "continue", "delete", "next", "next", "step", "step",
        break_at(STEPS, "JUMP"), "continue", "next", "stepi", "watch total");
  assert_stopped_at(2, STEPS, "STORE");
  assert_stopped_at(3, STEPS, "INLINED");
  assert_field(3, "function", "store");
  assert_stopped_at(4, STEPS, "CALL");
  assert_field(9, "function", "main");
  assert_stopped_at(13, STEPS, "JUMP");
  assert_field(14, "function", "main");
  assert_field(15, "reason", "step");
  assert_contains(field_text(16, "error"), "cannot be stepped until");
}

TEST(a_breakpoint_on_a_function_comes_before_any_branch) {
  BATCH(built(STEPS, plain_gcc), "break factorial if number == 1", "run", "up", "print number");
  assert_field(3, "value", "2");
}

TEST(a_line_with_no_code_stands_for_the_next_in_its_function) {
  BATCH(built(STEPS, plain_gcc), format("break steps.c:%d", marked_line(STEPS, "START") - 2),
        format("break steps.c:%d", marked_line(STEPS, "LOOP") + 1), "run");
  assert_field(2, "breakpoint", "2");
  assert_stopped_at(2, STEPS, "NESTED");
}

TEST(a_breakpoint_on_the_way_or_at_the_end_is_a_hit) {
  static const char *const commands[] = {"next", "step"};
  for (size_t at = 0; at < COUNT_OF(commands); at++) {
    BATCH(built(STEPS, plain_gcc), break_at(STEPS, "START"), "run", break_at(STEPS, "LOOP"),
          "break twice if number == 1", "next", commands[at], "next", "next", "next", "info breakpoints");
    assert_field(5, "breakpoint", "2");
    assert_field(6, "reason", "step");
    assert_field(7, "breakpoint", "2");
    assert_field(8, "breakpoint", "3");
    assert_field(9, "breakpoints.1.hits", "2");
  }
}

static const char *events(const char *mode) {
  return format("--timeout=30|%s|%s", built(EVENTS, plain_gcc), mode);
}

static void check_events(const char *step) {
  BATCH(events("thread"), break_at(EVENTS, "WAITS"), "run", "delete", break_at(EVENTS, "HELPER"), "next",
        "continue");
  assert_stopped_at(4, EVENTS, "HELPER");
  assert_field(5, "exit_code", "0");

  BATCH(events("signal"), break_at(EVENTS, "RAISES"), "run", step, "continue");
  assert_stopped_at(2, EVENTS, "RAISED");
  assert_field(3, "exit_code", "0");
  BATCH(events("signal"), break_at(EVENTS, "RAISES"), "run", "break note", step, "finish");
  assert_stopped_at(3, EVENTS, "HANDLER");

  BATCH(events("fork"), break_at(EVENTS, "FORKS"), "run", step, "continue");
  assert_stopped_at(2, EVENTS, "FORKED");
  assert_field(2, "host_thread", field_text(1, "host_thread"));
  assert_field(3, "exit_code", "0");

  BATCH(events("crash"), break_at(EVENTS, "CRASHES"), "run", step, "print nowhere");
  assert_field(2, "signal", "SIGSEGV");
  assert_field(3, "value", "0x0");

  BATCH(events("throw"), break_at(EVENTS, "THROW"), "run", step);
  assert_stopped_at(2, EVENTS, "CATCHES");
}

TEST(nothing_is_missed_during_a_next) { check_events("next"); }
TEST(nothing_is_missed_during_a_step) { check_events("step"); }

TEST(a_step_keeps_to_its_thread_among_rivals_and_timers) {
  BATCH(events("rival"), break_at(EVENTS, "RACES"), "run", "step", "next", "print result", "finish", "next",
        "continue");
  assert_stopped_at(2, EVENTS, "WORK");
  assert_field(4, "value", "21");
  assert_field(5, "returned", "42");
  assert_stopped_at(6, EVENTS, "RACED");
  assert_field(7, "exit_code", "0");
}

TEST(the_gpu_stops_a_host_step) {
  serve("typed_values", "", "");
  const char *launch = format("break program.c:%d", program_line("LAUNCH"));
  BATCH(TARGET, launch, "break typed_values.cu:24", "run", "next", "thread 1", "frame 3", "print mode");
  assert_field(3, "breakpoint", "2");
  assert_field(3, "host_thread", "null");
  assert_field(6, "type", "const char *");
  serve("fault_address", "", "");
  BATCH(TARGET, launch, "run", "next");
  assert_field(2, "reason", "fault");
}

static const char *launcher(const char *optimisation) {
  const char *program = scratch_path(format("launch%s", optimisation));
  if (!file_is_regular(program))
    assert_built(
        RUN("nvcc", "-g", optimisation, "tests/host/" LAUNCH, "-o", program, "-Xlinker",
            "--wrap=__cudaPushCallConfiguration,--wrap=__cudaPopCallConfiguration,--wrap=__cudaGetKernel,"
            "--wrap=__cudaLaunchKernel,--wrap=cudaLaunchKernel"));
  BATCH(CORE("partial_warp"), "print cells");
  return format("--timeout=30|%s|" LIBRARY "|%s", program, field_text(0, "value"));
}

TEST(a_step_on_a_launch_goes_into_the_kernel_and_another_comes_back) {
  if (!has_program("nvcc")) SKIP("it needs nvcc");
  static const char *const levels[] = {"-O0", "-O2"};
  for (size_t at = 0; at < COUNT_OF(levels); at++) {
    const char *target = launcher(levels[at]);
    serve("partial_warp", "entering", "");
    BATCH(target, break_at(LAUNCH, "LAUNCH"), "run", "step", "thread 1", "next", "info breakpoints");
    assert_field(2, "reason", "step");
    assert_field(2, "function", "bump");
    assert_field(2, "thread", "[0,0,0]");
    assert_field(4, "reason", "step");
    assert_field(4, "block", "null");
    assert_int_equal(json_array_size(field(5, "breakpoints")), 1);
  }
  serve("partial_warp", "", "");
  BATCH(format("%s|fails", launcher("-O0")), break_at(LAUNCH, "LAUNCH"), "run", "step");
  assert_stopped_at(2, LAUNCH, "AFTER");
}

TEST(a_device_pointer_shows_the_memory_of_the_device) {
  if (!has_program("nvcc")) SKIP("it needs nvcc");
  const char *target = launcher("-O0");
  serve("partial_warp", "", "");
  BATCH(target, break_at(LAUNCH, "LAUNCH"), "run", "print *on_device", "next", "print on_device",
        "print *on_device@4", "print block", "print pair.x");
  assert_field(2, "reason", "read failed");
  assert_stopped_at(3, LAUNCH, "AFTER");
  assert_field(4, "space", "global");
  assert_field(5, "value", "{10, 20, 30, 40}");
  assert_field(6, "value", "{x = 40, y = 1, z = 1}");
  assert_field(7, "value", "1.5");
}

RUN_TESTS(T(unoptimised_steps_are_those_of_gdb), T(every_build_can_be_stepped_over_into_and_out_of),
          T(a_recursion_is_stepped_in_the_selected_call), T(inlined_calls_callbacks_loops_and_jumps),
          T(a_breakpoint_on_a_function_comes_before_any_branch),
          T(a_line_with_no_code_stands_for_the_next_in_its_function),
          T(a_breakpoint_on_the_way_or_at_the_end_is_a_hit), T(nothing_is_missed_during_a_next),
          T(nothing_is_missed_during_a_step), T(a_step_keeps_to_its_thread_among_rivals_and_timers),
          T(the_gpu_stops_a_host_step), T(a_step_on_a_launch_goes_into_the_kernel_and_another_comes_back),
          T(a_device_pointer_shows_the_memory_of_the_device))
