// The doctor on a real GPU.
#include "tests/gpu/gpu.h"

TEST(it_stops_in_a_kernel_with_no_toolkit_on_the_path) {
  NEED_GPU();
  const Ran ran = RUN("env", "PATH=/no/such/folder", "CUDA_CACHE_DISABLE=1", gputui(), "doctor", "--json");
  json_auto_t *report = json_loads(ran.out, 0, NULL);
  if (!report || ran.status != 0) FAIL_TEST("status %d:\n%s\n%s", ran.status, ran.out, ran.err);
  assert_true(json_integer_value(json_object_get(report, "stop_ms")) > 0);
  const char *gpu = json_string_value(json_object_get(report, "gpu"));
  assert_non_null(gpu);
  assert_contains(RUN("nvidia-smi", "-L").out, gpu);
  assert_contains(ran.out, format("Stopped in a kernel on %s", gpu));
  assert_contains(ran.out, "\"check\":\"Debug engine\",\"status\":\"ok\"");
  assert_string_equal(ran.err, "");
}

TEST(it_notices_a_hidden_gpu) {
  NEED_GPU();
  const Ran ran = RUN("env", "CUDA_VISIBLE_DEVICES=", gputui(), "doctor", "--json");
  assert_int_equal(ran.status, 1);
  assert_contains(ran.out, "CUDA sees no GPU, with CUDA_VISIBLE_DEVICES");
}

RUN_TESTS(T(it_stops_in_a_kernel_with_no_toolkit_on_the_path), T(it_notices_a_hidden_gpu))
