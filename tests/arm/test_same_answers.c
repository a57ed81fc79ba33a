// The Arm build says of a dump exactly what the x86-64 build says, which the other tests hold to the truth.
#include "tests/support/test.h"

#define FIXTURE(name) "tests/fixtures/" name ".core.zst"

static Ran batch_of(const char *binary, const char *const *target, const char *const *commands) {
  AUTO_FREE VEC(const char *) arguments = {0};
  const char *const first[] = {binary, "--batch", SOURCE_MAP};
  for (size_t at = 0; at < COUNT_OF(first); at++) VEC_PUSH(arguments, first[at]);
  for (; *commands; commands++) {
    VEC_PUSH(arguments, "-ex");
    VEC_PUSH(arguments, *commands);
  }
  for (; *target; target++) VEC_PUSH(arguments, *target);
  VEC_PUSH(arguments, NULL);
  return run("", arguments.items);
}

static void assert_same_lines(const char *on_x86, const char *on_arm) {
  char *x86_rest = (char *)format("%s", on_x86), *arm_rest = (char *)format("%s", on_arm);
  for (;;) {
    const char *x86 = next_line(&x86_rest), *arm = next_line(&arm_rest);
    if (!x86 && !arm) return;
    if (!same_text(x86, arm))
      FAIL_TEST("x86-64 says\n%.3000s\nbut Arm says\n%.3000s", x86 ? x86 : "no more", arm ? arm : "no more");
  }
}

// `target` is the rest of the command line. The status is given, so that two like failures are no success.
static void assert_same(int status, const char *const *target, const char *const *commands) {
  const char *x86_binary = getenv("GPUTUI_X86");
  if (!x86_binary) FAIL_TEST("GPUTUI_X86 is not set; `make test-arm` runs this");
  const Ran x86 = batch_of(x86_binary, target, commands), arm = batch_of(gputui(), target, commands);
  const char *failure = strstr(x86.out, "\"ok\": false");
  if (x86.status != status)
    FAIL_TEST("x86-64 ended with %d: %.300s", x86.status, failure ? failure : x86.err);
  assert_same_lines(x86.err, arm.err);
  assert_same_lines(x86.out, arm.out);
  assert_int_equal(arm.status, status);
}

#define SAME_JSON(dump, ...) assert_same(0, SETUP("--json", dump), SETUP(__VA_ARGS__))

static void assert_same_survey(const char *dump) {
  SAME_JSON(dump, "info program", "cuda", "groups", "backtrace", "info cuda devices", "info cuda kernels",
            "info cuda warps", "info cuda lanes", "info args", "info locals", "info registers", "stacks all",
            "explain");
}

TEST(faults_are_explained_alike) {
  static const char *const dumps[] = {CORE("fault_address"),        CORE("fault_address.lite"),
                                      CORE("fault_assert"),         CORE("fault_misaligned.opt"),
                                      CORE("fault_shared"),         CORE("triton_fault"),
                                      FIXTURE("bugs/bug_negative"), FIXTURE("bugs/bug_gather.opt"),
                                      FIXTURE("causes/embedding"),  FIXTURE("made_up/halo.sm_120")};
  for (size_t at = 0; at < COUNT_OF(dumps); at++) assert_same_survey(dumps[at]);
}

TEST(hangs_are_explained_alike) {
  static const char *const dumps[] = {CORE("stuck_barrier"), FIXTURE("bugs/hang_locked.opt"),
                                      FIXTURE("bugs/hang_mbarrier.opt")};
  for (size_t at = 0; at < COUNT_OF(dumps); at++) assert_same_survey(dumps[at]);
}

TEST(values_of_every_type_are_alike) {
  SAME_JSON(CORE("typed_values"), "cuda thread 37", "info locals", "up", "info locals", "down", "print ray",
            "print/x wide", "print/c 200", "print (char)200", "print '\\377'", "lanes weight", "ptype ray",
            "warps ray.bounces", "x/4fw gains", "x/8db &frame_number", "x/8cb gains", "memory gains",
            "printf \"%d %s %.9g %c\\n\", -1, \"é\", weight, 65", "list", "disassemble");
  SAME_JSON(CORE("rich_values"), "cuda thread 17", "info locals", "backtrace", "print *to_shared",
            "print limits", "frame 6", "info args", "x/s settings.name");
}

TEST(whole_grids_and_arrays_are_alike) {
  SAME_JSON(CORE("tiled_matmul"), "cuda block 1,2 thread 3,4", "lanes &c[row * side + col]",
            "lanes threadIdx.x * 0.1 + 0.7", "access global", "memory a_tile", "stats a_tile",
            "which total > 7230 && total < 7240", "colour total", "odd");
  SAME_JSON("tui/tour/transpose.core.zst", "access shared");
  SAME_JSON(FIXTURE("causes/triton_nan"), "stats *(half *)a_ptr@65536", "cuda block 0,0", "tile");
  SAME_JSON("tui/tour/directions.core.zst", "which isnan(east)", "cuda block 9 thread 82", "why east");
}

// Where the two processors, left to themselves, disagree.
TEST(the_edges_of_arithmetic_are_alike) {
  SAME_JSON(CORE("partial_warp"), "print (int)1e30", "print (unsigned)-1.5", "print (long)(0.0 / 0)",
            "print copysign(1, 0.0 / 0)", "print copysign(1, 1.0f / 0 - 1.0f / 0)",
            "print copysign(1, sqrt(-1))", "print copysign(1, log(-1))", "print copysign(1, fmod(1, 0))",
            "print 1 / fmin(0.0, -0.0)", "print 1 / fmin(-0.0, 0.0)", "print 1 / fmax(0.0, -0.0)",
            "print 1 / fmax(-0.0, 0.0)", "print 0.1 * 10 - 1", "print 1e-320 / 3",
            "stats {1e308, 1.7e308, 1.0 / 0}",
            "stats {6917529027641082369, 6917529027641082368, 6917529027641082368}");
  assert_values(CORE("partial_warp"), SETUP("cuda thread 3"),
                VALUES({"1 / fmin(-0.0, 0.0)", "-inf"}, {"1 / fmax(0.0, -0.0)", "inf"}));
}

TEST(text_ranks_and_exit_statuses_are_alike) {
  assert_same(3, SETUP("--fail-on-fault", CORE("fault_address"), CORE("stuck_barrier")),
              SETUP("info ranks", "rank apply all groups", "explain"));
  assert_same(1, SETUP(CORE("partial_warp")), SETUP("print größe", "nonsense", "continue", "lanes slot"));
  assert_same(2, SETUP("missing.core"), SETUP("groups"));
  assert_same(2, SETUP(scratch_file("notes.core", "no dump")), SETUP("groups"));
}

// Elsewhere the Arm build finds the SASS that the other has just cached.
TEST(the_arm_build_runs_nvdisasm_itself) {
  NEED_NVDISASM();
  BATCH(FIXTURE("bugs/bug_null.opt"), "disassemble");
  assert_field(0, "ok", "true");
  assert_contains(field_text(0, "instructions"), "EXIT");
}

RUN_TESTS(T(faults_are_explained_alike), T(hangs_are_explained_alike), T(values_of_every_type_are_alike),
          T(whole_grids_and_arrays_are_alike), T(the_edges_of_arithmetic_are_alike),
          T(text_ranks_and_exit_statuses_are_alike), T(the_arm_build_runs_nvdisasm_itself))
