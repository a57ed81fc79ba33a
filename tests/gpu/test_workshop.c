// The workshop's answers and mends, on a real GPU.
#include "tests/gpu/gpu.h"
#include "tests/support/workshop.h"

static const char *built(const Exercise *exercise, bool is_mended) {
  return scratch_path(format("%s/%s", is_mended ? "mended" : "given", exercise->name));
}

TEST(every_answer_holds_and_every_mend_works) {
  NEED_GPU();
  pid_t builds[2 * COUNT_OF(exercises)];
  for (size_t at = 0; at < COUNT_OF(builds); at++) {
    const Exercise *each = &exercises[at / 2];
    builds[at] =
        JOB("sh", "-c",
            "mkdir -p \"${1%/*}\" && sed \"$2\" \"$3\" > \"$1.cu\" && nvcc -g -G -arch=native \"$1.cu\" -o "
            "\"$1\"",
            "sh", built(each, at % 2), at % 2 ? each->mend : "", format("docs/exercises/%s.cu", each->name));
  }
  for (size_t at = 0; at < COUNT_OF(builds); at++) assert_int_equal(job_finish(builds[at]).status, 0);
  for (const Exercise *each = exercises; each < exercises + COUNT_OF(exercises); each++) {
    const char *target = format("--timeout=%d|%s", strcmp(each->name, "relay") ? 30 : 6, built(each, false));
    assert_exercise(
        each, target,
        SETUP(each->breakpoint ? format("break %s", each->breakpoint) : "info breakpoints", "run"));
    const char *output = RUN(built(each, true)).out;
    assert_contains(output, each->mended_output);
    assert_lacks(output, "nan");
  }
  BATCH(format("--timeout=30|%s", built(&exercises[3], true)), "break transpose.cu:9", "run", "access");
  assert_field(2, "ways", "1");
}

RUN_TESTS(T(every_answer_holds_and_every_mend_works))
