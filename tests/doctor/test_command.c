// The real binary: with no driver, with a fake one that misbehaves, and with one that lets it stop.
#include <sys/stat.h>
#include <unistd.h>

#include "backend/doctor/library_search.h"
#include "tests/support/test.h"

#define ALONE "LD_LIBRARY_PATH=build/doctor/alone:build/doctor"
// The warps of this dump stand where a kernel's first stop is.
#define STANDIN \
  "LD_LIBRARY_PATH=build/doctor/standin:build/doctor", "STANDIN_CORE=" CORE("idle_shared"), folder()

static const char *folder(void) {
  unlink(scratch_path("board"));
  return format("STANDIN_FOLDER=%s", scratch_path(""));
}

// Runs the doctor with these variables, and gives a line for each finding.
#define EXAMINE(status, timeout, ...) \
  findings(RUN("env", __VA_ARGS__, gputui(), "doctor", "--json", timeout), status)
#define PATIENT "--timeout=60"
#define HASTY "--timeout=4"

static const char *findings(Ran ran, int status) {
  json_auto_t *report = json_loads(ran.out, 0, NULL);
  if (!report || ran.status != status || *ran.err)
    FAIL_TEST("status %d:\n%s\n%s", ran.status, ran.out, ran.err);
  assert_int_equal(json_is_true(json_object_get(report, "ok")), status == 0);
  assert_int_equal(json_is_integer(json_object_get(report, "stop_ms")), status == 0);
  assert_int_equal(json_is_string(json_object_get(report, "error")), status != 0);
  const char *text = "";
  size_t at;
  json_t *check;
  json_array_foreach (json_object_get(report, "checks"), at, check) {
    const char *name, *level, *seen;
    assert_int_equal(json_unpack(check, "{ss ss ss}", "check", &name, "status", &level, "seen", &seen), 0);
    text = format("%s%s %s: %s\n", text, level, name, seen);
  }
  return text;
}

TEST(with_no_driver_it_says_so_and_fails) {
  AUTO_FREE char *driver = library_search("", "libcuda.so.1");
  if (driver) SKIP("this machine has a GPU driver");
  const char *text = EXAMINE(1, PATIENT, "TMPDIR=/no/such/folder", "GPUTUI_NVDISASM=/bin/true");
  assert_contains(text, "problem Driver: NVIDIA's driver library, libcuda.so.1, was not found.");
  assert_contains(text, "ok Tracing");
  assert_contains(text, "warning TMPDIR: Cannot make a temporary file in /no/such/folder");
  assert_contains(text, "ok nvdisasm: /bin/true");
  assert_contains(text, "skipped Real stop");
}

TEST(a_driver_that_blocks_or_crashes_costs_only_its_check) {
  assert_contains(EXAMINE(1, HASTY, ALONE, "FAKE_CUDA=block:load"), "libcuda.so.1 gave no answer in 4 s.");
  assert_contains(EXAMINE(1, HASTY, ALONE, "FAKE_CUDA=block:cuInit"), "no answer in 4 s while starting CUDA");
  assert_contains(EXAMINE(1, PATIENT, ALONE, "FAKE_CUDA=crash:load"), "libcuda.so.1 crashed with signal 6");
  const char *text = EXAMINE(1, PATIENT, ALONE, "FAKE_CUDA=crash:cuDeviceGetName");
  assert_contains(text, "crashed with signal 6 while listing the GPUs");
  assert_contains(text, "revision 163");
}

TEST(what_the_driver_reports_reaches_the_findings) {
  static const char *const cases[][2] = {
      {"FAKE_CUDA=no-device", "problem GPU: "},
      {"FAKE_CUDA=fail:cuInit", "CUDA does not start: error 999, CUDA_ERROR_UNKNOWN."},
      {"FAKE_CUDA=old", "problem Driver: The driver is too old: its debugger interface has revision 130"},
      {"FAKE_CUDA=pascal", "problem GPU: GPU 0: Fake?GPU, sm_60, is too old"},
      {"FAKE_CUDA=watchdog", "has a display watchdog"},
      {"FAKE_CUDA=mps", "problem MPS"},
      {"FAKE_NVML=vgpu", "problem vGPU"},
      {"FAKE_NVML=confidential", "problem Confidential"},
      {"WSL_DISTRO_NAME=Ubuntu", "problem WSL: This is WSL"},
      {"FAKE_CUDA=", "problem Real stop: The test failed at stopping in a kernel."}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_contains(EXAMINE(1, PATIENT, ALONE, cases[i][0]), cases[i][1]);
}

TEST(a_library_that_does_not_load_is_not_called_missing) {
  scratch_file("libcuda.so.1", "\177ELF\2 and nothing that makes sense");
  assert_contains(EXAMINE(1, PATIENT, format("LD_LIBRARY_PATH=%s", scratch_path(""))),
                  "libcuda.so.1 does not load: ");
}

TEST(a_stop_that_works_makes_it_succeed) {
  const char *text = EXAMINE(0, PATIENT, STANDIN, "WSL_DISTRO_NAME=Ubuntu");
  assert_contains(text, "ok Real stop: Stopped in a kernel on Fake?GPU after ");
  assert_contains(text, "ok Debug engine");
  assert_contains(text, "ok WSL");
  assert_lacks(text, "problem");
}

TEST(a_stop_can_go_wrong_at_each_stage) {
  assert_contains(EXAMINE(1, PATIENT, STANDIN, "STANDIN_FAULT=fail:start"), "could not start debugging");
  assert_contains(EXAMINE(1, PATIENT, STANDIN, "STANDIN_FAULT=fail:read_registers"), "failed at reading");
  assert_contains(EXAMINE(1, HASTY, STANDIN, "STANDIN_FAULT=freeze:start"),
                  "no answer in 4 s while stopping");
  assert_contains(EXAMINE(1, PATIENT, STANDIN, "FAKE_CUDA=miscompute"),
                  "Thread 1 of the kernel computed 1, not 2");
  assert_contains(EXAMINE(1, PATIENT, ALONE, "FAKE_CUDA=fail:cuModuleLoadData"), "could not compile PTX");
  assert_contains(EXAMINE(1, PATIENT, ALONE, "FAKE_CUDA=crash:cuLaunchKernel"), "SIGABRT");
}

TEST(the_kernel_assembles_for_old_and_new_gpus) {
  if (!has_program("ptxas")) SKIP("this needs ptxas");
  const char *ptx = scratch_path("kernel.ptx");
  assert_int_equal(
      RUN("env", ALONE, format("FAKE_CUDA_PTX=%s", ptx), gputui(), "--doctor-child=kernel").status, 0);
  assert_int_equal(RUN("ptxas", "-arch=sm_75", ptx, "-o", scratch_path("kernel.cubin")).status, 0);
  assert_int_equal(RUN("ptxas", "-arch=sm_90", ptx, "-o", scratch_path("kernel.cubin")).status, 0);
}

static void assert_plain(Ran ran) {
  assert_contains(ran.out, "/??[2J");
  assert_contains(ran.out, "\nproblem  Environment    CUDBG_INJECTION_PATH is");
  assert_contains(ran.out, "\n                        > Correct it, or unset it.\n");
  assert_false(starts_with(ran.out, "fake driver"));
  for (const char *at = ran.out; *at; at++) assert_true(*at == '\n' || (*at >= ' ' && *at <= '~'));
}

TEST(the_text_suits_the_terminal) {
  static const char odd[] = "CUDBG_INJECTION_PATH=/é\033[2J";
  assert_plain(RUN("env", ALONE, odd, "LC_ALL=C", gputui(), "doctor"));
  assert_plain(RUN("env", ALONE, odd, "LC_ALL=C.UTF-8", gputui(), "--ascii", "doctor"));
  const Ran ran = RUN("env", ALONE, odd, "LC_ALL=C.UTF-8", gputui(), "doctor");
  assert_contains(ran.out, "✖ problem  Environment    CUDBG_INJECTION_PATH is /é?[2J");
  assert_contains(ran.out, "does not work here");
}

TEST(bad_usage_and_programs_of_the_same_name) {
  assert_int_equal(RUN(gputui(), "doctor", "extra").status, 2);
  assert_int_equal(RUN(gputui(), "doctor", "--timeout").status, 2);
  assert_int_equal(RUN(gputui(), "doctor", "--timeout", "0").status, 2);
  assert_contains(RUN(gputui(), "doctor", "--help").out, "Usage: gputui doctor");
  assert_contains(RUN(gputui(), "--help").out, "gputui doctor");
  assert_contains(RUN(gputui(), "--doctor-child=driver").err, "gputui's own use");
  const char *program = scratch_file("doctor", "#!/bin/sh\necho the other doctor\n");
  assert_int_equal(chmod(program, 0700), 0);
  assert_contains(RUN(gputui(), "--batch", "-ex", "run", program).out, "the other doctor");
  const char *path = format("PATH=%s", scratch_path(""));
  assert_contains(RUN("env", path, gputui(), "--batch", "-ex", "run", "--", "doctor").out,
                  "the other doctor");
  assert_contains(RUN("env", "PATH=/no/such/folder", gputui(), "--", "doctor").err,
                  "no program or file named doctor");
}

RUN_TESTS(T(with_no_driver_it_says_so_and_fails), T(a_driver_that_blocks_or_crashes_costs_only_its_check),
          T(what_the_driver_reports_reaches_the_findings),
          T(a_library_that_does_not_load_is_not_called_missing), T(a_stop_that_works_makes_it_succeed),
          T(a_stop_can_go_wrong_at_each_stage), T(the_kernel_assembles_for_old_and_new_gpus),
          T(the_text_suits_the_terminal), T(bad_usage_and_programs_of_the_same_name))
