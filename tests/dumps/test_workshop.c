// The workshop's answers, on the tour's dumps.
#include "tests/support/workshop.h"

TEST(every_answer_holds_with_no_nvdisasm) {
  setenv("GPUTUI_NVDISASM", "/nowhere", 1);
  for (const Exercise *each = exercises; each < exercises + COUNT_OF(exercises); each++)
    assert_exercise(each, format("tui/tour/%s.core.zst", each->name), SETUP("groups"));
}

RUN_TESTS(T(every_answer_holds_with_no_nvdisasm))
