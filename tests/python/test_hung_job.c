// A Python program that waits for a kernel of the stand-in driver.
#include "tests/support/pythons.h"
#include "tests/support/standin.h"

static pid_t start_job(const char *scene, const char *quirks) {
  const char *python = need_any_python();
  serve("stuck_barrier", quirks, "");
  const pid_t job = scene_start(python, scene);
  AWAIT(read_board()->is_waiting);
  return job;
}

static void assert_job_finishes(pid_t job) {
  allow("go");
  const Ran ran = job_finish(job);
  assert_string_equal(ran.out, "ready\nkernel done\n");
  assert_int_equal(ran.status, 0);
}

static const char *at_mark(const char *mark) { return format("scenes.py:%d", line_marked(SCENES, mark)); }

TEST(explain_says_where_each_thread_is_and_what_it_waits_for) {
  const pid_t job = start_job("hung", "gated spin");
  const Ran ran = RUN(gputui(), SOURCE_MAP, "--batch", "-ex", "explain", "-p", format("%d", job));
  assert_contains(ran.out, format("\nHost thread 1 is in synchronise at %s, waiting in cuCtxSynchronize for "
                                  "handoff, the only kernel on the GPU.\n"
                                  "  cuda.cuCtxSynchronize()  # SYNCHRONISE\n  called from hung at %s, from",
                                  at_mark("SYNCHRONISE"), at_mark("HUNG")));
  assert_contains(ran.out, format("\nHost threads 3 and 4 are in fetch at %s (inside wait at threading.py:",
                                  at_mark("FETCH")));
  assert_lacks(strstr(ran.out, "Host threads 3"), "waiting in");
  assert_lacks(ran.out, "Host thread 2");

  BATCH(attached_to(job), "explain", "set python-stacks off", "explain");
  assert_true(starts_with(field_text(0, "text"), field_text(2, "text")));
  assert_lacks(field_text(2, "text"), "Host thread");
  assert_job_finishes(job);
}

TEST(of_several_kernels_none_is_picked) {
  const pid_t job = start_job("hung", "gated spin two-devices");
  BATCH(attached_to(job), "explain");
  assert_contains(
      field_text(0, "text"),
      "waiting in cuCtxSynchronize for one or more of the 2 kernels on the GPU: handoff and handoff.");
  assert_job_finishes(job);
}

TEST(no_kernel_is_named_where_there_is_none) {
  const pid_t job = start_job("hung_with_no_kernel", "gated");
  BATCH(attached_to(job), "explain");
  assert_contains(field_text(0, "text"), "waiting in cuCtxSynchronize.");
  assert_job_finishes(job);
}

TEST(after_a_fault_the_present_line_is_not_offered_as_its_cause) {
  const char *python = need_any_python();
  serve("fault_address", "faults", "");
  BATCH(format("--timeout=60|%s|-BS|" SCENES "|hung|%s", python, scratch_path("")), "run", "explain");
  assert_field(1, "kind", "fault");
  assert_lacks(field_text(1, "text"), "scenes.py");
}

TEST(a_failed_call_and_a_crash_have_the_users_python_line) {
  const char *python = need_any_python();
  serve("typed_values", "", "");
  BATCH(format("--timeout=60|%s|-BS|" SCENES "|failing|%s", python, scratch_path("")), "break -host _exit",
        "run", "info cuda errors");
  assert_field(1, "reason", "signal");
  assert_field(1, "line", format("%d", line_marked(SCENES, "CRASHES")));
  assert_field(2, "errors.0.line", format("%d", line_marked(SCENES, "FAILS")));
}

TEST(the_stack_pane_leads_to_the_users_python_line) {
  const pid_t job = start_job("hung", "gated spin");
  START(120, 40, "-p", format("%d", job));
  see("STOPPED");
  type(":thread 3\r");
  see("work.get()  # FETCH");
  type("8");
  see_together("fetch", at_mark("FETCH"));
  type("k");
  see("self.not_empty.wait()");
  terminal_quit();
  assert_job_finishes(job);
}

RUN_TESTS(T(explain_says_where_each_thread_is_and_what_it_waits_for), T(of_several_kernels_none_is_picked),
          T(no_kernel_is_named_where_there_is_none),
          T(after_a_fault_the_present_line_is_not_offered_as_its_cause),
          T(a_failed_call_and_a_crash_have_the_users_python_line),
          T(the_stack_pane_leads_to_the_users_python_line))
