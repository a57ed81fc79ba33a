// No flag writes over a dump, and a dump that follows a program is not passed to it in silence.
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/terminal.h"

static const char *made_by(const char *name, const char *script) {
  assert_int_equal(
      RUN("sh", "-c", format("(%s) > \"$1\"", script), CORE("partial_warp"), scratch_path(name)).status, 0);
  return scratch_path(name);
}

static const char *digest(const char *path) { return RUN("cksum", path).out; }

TEST(a_dump_in_any_form_is_refused_as_output) {
  static const char *const scripts[] = {"cat $0",
                                        "zstd -dc $0",
                                        "zstd -dc $0 | gzip",
                                        "head -c 300 $0",
                                        "zstd -dc $0 | head -c 5000",
                                        "zstd -dc $0 | head -c 10",
                                        "zstd -dc $0 | gzip | head -c 12"};
  for (size_t at = 0; at < COUNT_OF(scripts); at++) {
    const char *dump = made_by("rank0.core", scripts[at]), *before = digest(dump);
    assert_refused(RUN(gputui(), "--batch", "-ex", "groups", "--output", dump, CORE("partial_warp")),
                   "would overwrite it");
    assert_string_equal(digest(dump), before);
  }
}

TEST(no_other_way_leads_to_a_dump) {
  const char *dump = made_by("rank3.core", "cat $0"), *before = digest(dump),
             *link = scratch_path("results.txt");
  assert_int_equal(symlink(dump, link), 0);
  assert_refused(RUN(gputui(), "--batch", "--output", link, "true"), "is a core dump");
  assert_refused(RUN("env", "OMPI_COMM_WORLD_RANK=3", gputui(), "--batch", "--output",
                     scratch_path("rank%r.core"), "true"),
                 "rank3.core is a core dump");
  assert_refused(RUN("env", format("GPUTUI_TRACE=%s", dump), gputui(), "--batch", "true"), "GPUTUI_TRACE");
  assert_refused(RUN("env", format("GPUTUI_TURNS=%s", dump), gputui(), "doctor"), "GPUTUI_TURNS");
  const char *kept = scratch_file("kept.txt", "kept");
  BATCH("echo", format("run > %s 2> %s", kept, dump), format("set args >> %s", link),
        format("run < %s", dump));
  assert_contains(field_text(0, "error"), "is a core dump");
  assert_contains(field_text(1, "error"), "is a core dump");
  assert_field(2, "reason", "exit");
  assert_string_equal(file_text(kept), "kept");
  assert_string_equal(digest(dump), before);
  const char *damaged = scratch_file("rank4.core", "damaged");
  assert_refused(RUN(gputui(), "--batch", "--output", damaged, dump, damaged), "named as a core dump");
  assert_refused(RUN(gputui(), "--batch", "--output", scratch_file("rank2.core", ""), dump),
                 "named as a core dump");
}

TEST(ordinary_results_are_still_replaced) {
  const char *const files[] = {made_by("old.txt", "echo old"), made_by("old.gz", "echo old | gzip"),
                               made_by("old.zst", "echo old | zstd"), made_by("empty", "true")};
  for (size_t at = 0; at < COUNT_OF(files); at++) {
    assert_int_equal(
        RUN(gputui(), "--batch", "-ex", "groups", "--output", files[at], CORE("partial_warp")).status, 0);
    assert_contains(file_text(files[at]), "partial_warp.cu:8");
  }
}

TEST(a_batch_warns_of_a_dump_after_the_program_and_runs_it) {
  const Ran ran = RUN(gputui(), "--batch", "-ex", "run", "echo", CORE("partial_warp"));
  assert_int_equal(ran.status, 0);
  assert_contains(ran.out, CORE("partial_warp"));
  assert_contains(ran.err, "is a core dump, but here it is only an argument of echo");
  assert_string_equal(RUN(gputui(), "--batch", "--", "echo", CORE("partial_warp")).err, "");
  assert_string_equal(RUN(gputui(), "--batch", "echo", made_by("data.gz", "echo data | gzip")).err, "");
}

TEST(the_screen_asks_about_a_dump_after_the_program) {
  const char *mark = scratch_path("ran");
  START(80, 24, "touch", mark, made_by("a.core", "cat $0"));
  see("Did you mean to open the dump?");
  type("q");
  assert_int_equal(terminal_finish(), 0);
  START(100, 30, "touch", mark, scratch_path("a.core"));
  see("a.core is a core dump");
  resize(120, 40);
  type("\r");
  see("partial_warp.cu:8");
  terminal_quit();
  assert_int_equal(access(mark, F_OK), -1);
  START(100, 30, "touch", mark, scratch_path("a.core"));
  see("run the program");
  type("n");
  see("exit status 0");
  terminal_quit();
  assert_int_equal(access(mark, F_OK), 0);
}

RUN_TESTS(T(a_dump_in_any_form_is_refused_as_output), T(no_other_way_leads_to_a_dump),
          T(ordinary_results_are_still_replaced), T(a_batch_warns_of_a_dump_after_the_program_and_runs_it),
          T(the_screen_asks_about_a_dump_after_the_program))
