// Checks from end to end, on the model GPU.
#include "tests/support/model.h"

static const char launcher[] = "build/model/launches", architecture[] = "90";
#define assert_gpu_is_content assert_model_is_content
#define NEED_CHECKS() \
  do {                \
    NEED_TOOLKIT();   \
    model_start();    \
  } while (0)

#include "tests/checks/condition_scenes.h"
#include "tests/checks/scenes.h"

TEST(where_new_code_never_runs_the_trial_fails_and_traps_take_over) {
  NEED_CHECKS();
  scratch_file("model/keeps-old-code", "");
  const char *text = BATCH_TEXT(scene("", true, OVERRUN), "catch overrun", "run");
  const Ran doctor = RUN(gputui(), "doctor"),
            refused = BATCH(scene("--on-fault|--catch|nan|", true, OVERRUN), "run");
  unlink(scratch_path("model/keeps-old-code"));
  assert_contains(text, "very slow, since the trial of patching has failed");
  assert_contains(text, "Block 7, thread 104");
  assert_contains(doctor.out, "The trial failed at catching a NaN.");
  assert_int_equal(doctor.status, 0);
  assert_refused(refused, "Under --on-fault, checks must be written into the kernels");
}

TEST(with_no_recorder_a_nan_is_still_caught_and_an_overrun_is_refused) {
  NEED_CHECKS();
  BATCH(scene("--no-record|", true, SOFTMAX), "catch overrun", "catch nan", "run", "info checks");
  assert_contains(field_text(0, "error"), "without --no-record");
  assert_stopped(2, "catch", 3, 0, "subtracts the largest");
  assert_field(3, "slow_because", "the program has no recorder");
}

TEST(a_helper_that_cannot_load_the_recorder_does_not_slow_the_checks) {
  NEED_CHECKS();
  const char *helper = scratch_path("helper");
  assert_int_equal(
      run("int main(void) {}", (const char *const[]){"cc", "-static", "-x", "c", "-", "-o", helper, NULL})
          .status,
      0);
  BATCH(format("--timeout=60|--catch|overrun|sh|-c|%s; exec \"$@\"|sh|%s|%s|" OVERRUN, helper, launcher,
               cubin(true)),
        "run", "info checks");
  assert_stopped(0, "catch", 7, 104, "fills");
  assert_field(1, "checks.0.trapped", "0");
}

TEST(bad_requests_name_their_cause) {
  NEED_CHECKS();
  BATCH(CORE("fault_address"), "catch nan", "watch -l $R0");
  assert_contains(field_text(0, "error"), "needs a live program");
  assert_contains(field_text(1, "error"), "needs a live program");
  BATCH(scene("", false, "new a 128|shared 256|run stage 1 64 a 3"), "set patching off", "catch throw",
        "watch -l out[0]", break_at("stages"), "run", "watch -l staged[1]", "watch -l");
  assert_contains(field_text(1, "error"), "catches \"nan\" and \"overrun\"");
  assert_contains(field_text(2, "error"), "has not been started");
  assert_contains(field_text(5, "error"), "in shared memory");
  assert_contains(field_text(6, "error"), "Give an expression");
  assert_refused(RUN(gputui(), "--batch", "--catch", "inf", launcher), "--catch inf");
}

// The model has no room for such a block, so the launch stays queued.
TEST(a_kernel_that_has_not_started_is_no_all_clear) {
  NEED_CHECKS();
  BATCH(scene("--timeout=1|", true, "new a 1024|run copy 1 1024 a a"), "run", "explain");
  assert_contains(field_text(1, "text"),
                  "waiting in cuCtxSynchronize, with no kernel on the GPU; one may be yet to start");
}

RUN_TESTS(SCENES, CONDITION_SCENES, T(a_kernel_that_has_not_started_is_no_all_clear),
          T(a_helper_that_cannot_load_the_recorder_does_not_slow_the_checks),
          T(where_new_code_never_runs_the_trial_fails_and_traps_take_over),
          T(with_no_recorder_a_nan_is_still_caught_and_an_overrun_is_refused),
          T(bad_requests_name_their_cause))
