// The recorder in real processes, with the stand-in for the driver.
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

#define LAUNCHER "build/standin/launcher"

static const char *launcher(const char *options, const char *mode) {
  serve("fault_address", "faults", "");
  return format("--timeout=60|%s%s" LAUNCHER "|%s", options, *options ? "|" : "", mode);
}

static const char *line_of(const char *mark) {
  return format("%d", line_marked("tests/standin/launcher.c", mark));
}

TEST(a_launch_is_seen_on_each_way_to_the_driver) {
  static const char *const modes[] = {"linked", "dlsym", "runtime", "per-thread", "oldest"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    BATCH(launcher(i % 2 ? "--on-fault" : "", modes[i]), "run", "explain", "info cuda launches",
          "info cuda errors", "kill");
    assert_field(1, "launch.line", line_of("LAUNCHES"));
    assert_field(1, "launch.function", "main");
    assert_field(1, "other_launches", "[]");
    assert_field(2, "launches.1.grid_dim", "[2,1,1]");
    assert_field(2, "launches.1.stream", same_text(modes[i], "per-thread") ? "0x2" : "0x0");
    assert_field(2, "launches.2.function", "other");
    assert_field(2, "launches.2.line", line_of("STARTS"));
    assert_field(3, "errors", "[]");
  }
}

TEST(a_handle_that_is_reused_for_fewer_parameters_crashes_nothing) {
  BATCH(launcher("", "reused"), "run", "info cuda launches");
  assert_field(0, "reason", "fault");
  assert_field(1, "launches.1.function", "renamed");
  assert_field(1, "launches.5.function", "reused");
}

TEST(a_later_version_of_a_call_is_left_alone) {
  BATCH(launcher("", "future"), "run", "explain", "info cuda launches");
  assert_field(1, "launch", "null");
  assert_int_equal(json_array_size(field(2, "launches")), 2);
}

TEST(a_bad_address_has_the_buffer_of_its_pointer) {
  NEED_NVDISASM();
  // The address itself lies in another buffer, which has been freed.
  BATCH(launcher("", "wild"), "run", "explain", "info cuda allocations");
  assert_field(1, "cause", "out-of-bounds");
  assert_field(1, "allocation.size", "256");
  assert_field(1, "allocation.offset", "-4398046511104");
  assert_field(1, "allocation.freed", "false");
  assert_contains(field_text(1, "text"),
                  format("`out` points into a buffer of 256 bytes, allocated at launcher.c:%s. The access is "
                         "4,398,046,511,104 bytes before its start.",
                         line_of("MAKES")));
  assert_int_equal(json_array_size(field(2, "allocations")), 1);
  assert_field(2, "allocations.0.line", line_of("MAKES"));
}

TEST(a_reset_frees_the_buffers_of_its_device_and_no_others) {
  NEED_NVDISASM();
  BATCH(launcher("", "reset"), "run", "explain", "info cuda allocations");
  assert_field(1, "allocation.size", "256");
  assert_field(1, "allocation.freed_at.line", line_of("RESETS"));
  assert_int_equal(json_array_size(field(2, "allocations")), 1);
  assert_field(2, "allocations.0.size", "4096");
}

TEST(two_launches_that_fit_are_both_given) {
  BATCH(launcher("", "twice"), "run", "explain");
  assert_field(1, "other_launches.0.line", line_of("FIRST"));
  assert_contains(field_text(1, "text"), format("launched at launcher.c:%s, or launched at launcher.c:%s",
                                                line_of("LAUNCHES"), line_of("FIRST")));
}

TEST(a_graphs_kernel_has_the_line_of_its_capture) {
  BATCH(launcher("", "graph"), "run", "explain");
  assert_field(1, "launch.line", line_of("LAUNCHES"));
  assert_contains(field_text(1, "text"),
                  format("A graph was last launched at launcher.c:%s.", line_of("REPLAYS")));
}

TEST(what_has_fallen_out_of_the_ring_is_said_to_be_lost) {
  BATCH(launcher("", "flood"), "run", "explain", "info cuda launches 1");
  assert_field(1, "launch", "null");
  assert_contains(field_text(1, "text"), "Its launch is not among those that the recorder still has.");
  assert_field(2, "lost", "907");
}

TEST(threads_forks_and_signal_handlers_all_get_through) {
  BATCH(launcher("--on-fault", "everywhere"), "run", "explain", "kill");
  assert_field(1, "launch.line", line_of("LAUNCHES"));
}

TEST(an_overwritten_ring_costs_only_records) {
  for (int seed = 0; seed < 6; seed++) {
    const Ran ran = BATCH(launcher("", format("overwritten|%d", seed)), "run", "explain",
                          "info cuda launches 9999", "info cuda allocations", "bt");
    assert_int_equal(ran.status, 0);
    assert_field(1, "line", "10");
  }
}

TEST(up_leads_to_the_launch_and_down_comes_back) {
  BATCH(launcher("", "linked"), "run", "up 9", "frame", "backtrace", "print out", "down", "down");
  assert_field(2, "launch", "true");
  assert_field(2, "frame", "1");
  assert_field(2, "line", line_of("LAUNCHES"));
  assert_int_equal(json_array_size(field(3, "frames")), 1);
  assert_field(3, "launch_frames.0.function", "main");
  assert_field(4, "ok", "true");
  assert_field(5, "function", "wild_store");
  assert_contains(field_text(6, "error"), "innermost");
}

TEST(with_no_recorder_the_explanation_says_what_is_missing) {
  BATCH(launcher("--no-record", "linked"), "run", "explain", "info cuda launches");
  assert_field(1, "line", "10");
  assert_field(1, "launch", "null");
  assert_contains(field_text(1, "text"),
                  "are not known: the program has no recorder, since it runs with --no-record.");
  assert_contains(field_text(2, "error"), "--no-record");
}

static const char *output_of(const char *script) {
  return RUN(gputui(), "--batch", "-ex", "run", "--", "sh", "-c", script).err;
}

TEST(a_program_and_its_children_see_no_trace_of_it) {
  assert_contains(output_of("sh -c 'grep -c gputui-recorder /proc/self/maps' >/dev/null && echo loaded >&2"),
                  "loaded");
  assert_lacks(output_of("env >&2; sh -c env >&2; cat /proc/self/environ >&2; ls -l /proc/self/fd >&2"),
               "LD_PRELOAD");
  assert_lacks(output_of("ls -l /proc/self/fd/ >&2"), "recorder");
  assert_lacks(
      RUN(gputui(), "--batch", "--no-record", "-ex", "run", "--", "sh", "-c", "cat /proc/self/maps >&2").err,
      "recorder");
}

static const char *compile(const char *name, const char *flags, const char *source) {
  const char *path = scratch_path(name);
  const Ran ran = run(
      source,
      (const char *const[]){"sh", "-c", format("cc -D_GNU_SOURCE -x c - -o %s %s -ldl", path, flags), NULL});
  if (ran.status) FAIL_TEST("%s", ran.err);
  return path;
}

static void assert_runs_as_alone(const char *command) {
  const char *alone = RUN("sh", "-c", format("%s 2>&1", command)).out;
  assert_contains(alone, "fine");
  const char *noted = scratch_path("noted");
  output_of(format("%s >%s 2>&1", command, noted));
  assert_string_equal(file_text(noted), alone);
}

// A library that comes before the recorder finds the C library's function next, and one that comes after it
// does not find its own.
TEST(other_preloads_and_rtld_next_work_as_before) {
  static const char interposer[] =
      "#include <dlfcn.h>\n#include <stdio.h>\n"
      "int puts(const char *text) { printf(\"[\"); return ((int (*)(const char *))dlsym(RTLD_NEXT, "
      "\"puts\"))(text); }";
  const char *first = compile("first.so", "-shared -fPIC", interposer),
             *later = compile("later.so", "-shared -fPIC", interposer);
  const char *program =
      compile("asks", format("-x none -Wl,--no-as-needed %s", later),
              "#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/auxv.h>\n"
              "int main(int count, char **arguments, char **end) {\n"
              "  while (*end++) continue;\n"
              "  unsigned long *entry = (unsigned long *)end;\n"
              "  while (*entry && *entry != AT_PAGESZ) entry += 2;\n"
              "  printf(\"%s %lu %lu %p\\n\", getenv(\"LD_PRELOAD\"), entry[1], getauxval(AT_PAGESZ), "
              "dlsym(RTLD_DEFAULT, \"cuLaunchKernel\"));\n"
              "  return puts(\"fine\") < 0; }");
  assert_runs_as_alone(format("LD_PRELOAD=%s %s", first, program));
}

TEST(static_and_sanitized_programs_run_as_alone) {
  static const char *const flags[] = {"-static", "-fsanitize=address", "-fsanitize=address -static-libasan",
                                      "-fsanitize=undefined"};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    assert_runs_as_alone(
        format("ASAN_OPTIONS=detect_leaks=0 setarch -R %s",
               compile("plain", flags[i], "int puts(const char *); int main(void) { puts(\"fine\"); }")));
}

TEST(a_child_in_a_container_gets_no_complaint_from_its_loader) {
  if (RUN("unshare", "-Urpf", "--mount-proc", "true").status) SKIP("this needs the right to make namespaces");
  assert_runs_as_alone("unshare -Urpf --mount-proc /bin/echo fine");
}

TEST(the_screen_lists_the_launches_and_shows_their_lines) {
  serve("fault_address", "faults", "");
  START(120, 40, SOURCE_MAP, "-ex", "run", LAUNCHER, "linked");
  see("FAULT");
  type("T");
  see_together("▶", format("launcher.c:%s", line_of("LAUNCHES")));
  see_together("other", "<<<2, 64>>>");
  type("j");
  see("// STARTS");
  type("u");
  see("// LAUNCHES");
  see("d into the kernel");
  type("d");
  see("out[at] = 1;");
  terminal_quit();
}

TEST(a_launch_with_no_lines_is_not_held_against_its_kernel) {
  NEED_NVDISASM();
  const char *stripped = scratch_path("launcher");
  assert_int_equal(RUN("objcopy", "--strip-debug", LAUNCHER, stripped).status, 0);
  assert_int_equal(RUN("ln", "-sr", LIBRARY, scratch_path("libcuda.so.1")).status, 0);
  serve("fault_address", "faults", "");
  START(160, 48, SOURCE_MAP, "-ex", "run", stripped, "linked");
  see("FAULT");
  type("u");
  see("d into the kernel");
  see("ST.E");
  assert_lacks(screen_text(), "no source lines");
  terminal_quit();
}

RUN_TESTS(T(a_launch_with_no_lines_is_not_held_against_its_kernel),
          T(a_reset_frees_the_buffers_of_its_device_and_no_others),
          T(a_handle_that_is_reused_for_fewer_parameters_crashes_nothing),
          T(a_launch_is_seen_on_each_way_to_the_driver), T(a_later_version_of_a_call_is_left_alone),
          T(a_bad_address_has_the_buffer_of_its_pointer), T(two_launches_that_fit_are_both_given),
          T(a_graphs_kernel_has_the_line_of_its_capture),
          T(what_has_fallen_out_of_the_ring_is_said_to_be_lost),
          T(threads_forks_and_signal_handlers_all_get_through), T(an_overwritten_ring_costs_only_records),
          T(up_leads_to_the_launch_and_down_comes_back),
          T(with_no_recorder_the_explanation_says_what_is_missing),
          T(a_program_and_its_children_see_no_trace_of_it), T(other_preloads_and_rtld_next_work_as_before),
          T(static_and_sanitized_programs_run_as_alone),
          T(a_child_in_a_container_gets_no_complaint_from_its_loader),
          T(the_screen_lists_the_launches_and_shows_their_lines))
