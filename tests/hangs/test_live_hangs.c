// Hangs in a running program, through the stand-in driver, which serves an H100's dump.
#include "tests/support/job.h"
#include "tests/support/standin.h"

TEST(an_mbarrier_that_stays_short_while_it_is_watched_is_certain) {
  NEED_NVDISASM();
  static const char *const dumps[] = {"../hangs/staged_tiles", "../hangs/staged_tiles.opt"};
  for (size_t i = 0; i < COUNT_OF(dumps); i++) {
    serve(dumps[i], "gated spin", "");
    const pid_t job = start_standin_job("");
    const char *target = format("--timeout=30|-p|%d", job);
    BATCH(target, "explain", "info cuda barriers");
    assert_contains(field_text(0, "text"), "`filled`, which lacks 32 arrivals from threads 0 to 31");
    assert_field(0, "certain", "true");
    assert_field(1, "barriers.1.name", "drained");
    assert_standin_job_finishes(job);
  }
}

RUN_TESTS(T(an_mbarrier_that_stays_short_while_it_is_watched_is_certain))
