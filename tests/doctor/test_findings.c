// Each cause, on made-up facts.
#include <errno.h>

#include "tests/support/test.h"
#include "tui/cli/doctor_report.h"

static const ChildRun finished = {CHILD_FINISHED, 0, 30}, timed_out = {CHILD_TIMED_OUT, 0, 30},
                      crashed = {CHILD_DIED, 11, 30};

// A sound machine, as a failed start sees it: by its files alone.
static Facts unprobed(void) {
  return (Facts){.kernel_release = "6.8.0",
                 .cuda_path = "/lib/libcuda.so.580.1",
                 .engine_path = "/lib/libcudadebugger.so.580.1",
                 .module_version = "580.1",
                 .has_device_node = true,
                 .descriptor_limit = 1024,
                 .nvdisasm = "/bin/nvdisasm",
                 .start_has_failed = true};
}

// The same as the doctor sees it, before the real stop.
static Facts probed(void) {
  Facts facts = unprobed();
  facts.start_has_failed = false;
  facts.trace_run = facts.driver_run = finished;
  facts.driver = (DriverFacts){.step = STEP_DONE,
                               .cuda_version = 13000,
                               .revision = 163,
                               .gpu_count = 1,
                               .gpus = {{.name = "H100", .major = 9}}};
  return facts;
}

static Facts stopped(Facts facts) {
  facts.stop_run = finished;
  facts.stop = (StopFacts){.stage = STAGE_DONE, .stop_ms = 1240};
  return facts;
}

static Facts attaching(void) {
  Facts facts = unprobed();
  facts.process = (ProcessFacts){.pid = 42, .exists = true, .owner = 1001};
  return facts;
}

// What is said at one level. Every case also goes through the layout.
static const char *said(const Facts *facts, Level level) {
  Findings findings = findings_of(facts);
  const char *text = "";
  VEC_EACH (finding, findings) {
    assert_true(finding->level < LEVEL_WARNING || finding->remedy);
    if (finding->level == level)
      text = format("%s%s %s\n", text, finding->seen, finding->remedy ? finding->remedy : "");
  }
  AUTO_FREE char *page = doctor_text(&findings, false, true);
  char *cursor = page;
  for (const char *line; (line = next_line(&cursor));) assert_in_range(strlen(line), 0, 79);
  findings_free(&findings);
  return text;
}

static void expect(const Facts *facts, Level level, const char *seen, const char *remedy) {
  assert_contains(said(facts, level), seen);
  assert_contains(said(facts, level), remedy);
  if (level != LEVEL_PROBLEM) assert_string_equal(said(facts, LEVEL_PROBLEM), "");
}

// The base facts, with the changes that follow, which call them `f`.
#define CASE(base, level, seen, remedy, ...) \
  do {                                       \
    Facts f = base;                          \
    __VA_ARGS__;                             \
    expect(&f, LEVEL_##level, seen, remedy); \
  } while (0)

TEST(a_sound_machine_has_no_complaints) {
  const Facts all[] = {unprobed(), probed(), stopped(probed()), attaching()};
  for (size_t i = 0; i < COUNT_OF(all); i++) {
    assert_string_equal(said(&all[i], LEVEL_PROBLEM), "");
    assert_string_equal(said(&all[i], LEVEL_WARNING), "");
    assert_int_equal(facts_prove_debugging(&all[i]), i == 2);
  }
  assert_contains(said(&all[2], LEVEL_OK), "on H100 after 1.2 s");
  assert_contains(said(&all[2], LEVEL_OK), "CUDA 13.x or older");
}

TEST(a_missing_or_broken_driver) {
  CASE(unprobed(), PROBLEM, "was not found", "Install NVIDIA's driver", f.cuda_path = NULL);
  CASE(unprobed(), PROBLEM, "was not found", "--gpus all", f.cuda_path = NULL,
       f.container = CONTAINER_DOCKER);
  CASE(unprobed(), PROBLEM, "was not found", "--nv", f.cuda_path = NULL, f.container = CONTAINER_APPTAINER);
  CASE(unprobed(), PROBLEM, "was not found", "not in WSL", f.cuda_path = NULL, f.is_wsl = true);
  CASE(unprobed(), PROBLEM, "stub", "LD_LIBRARY_PATH", f.cuda_path = "/cuda/stubs/libcuda.so");
  CASE(probed(), PROBLEM, "no debugger interface", "stubs", f.driver.revision = 0);
  CASE(probed(), PROBLEM, "revision 144", "555", f.driver.revision = 144);
  CASE(probed(), OK, "revision 145", "", f.driver.revision = 145);
  CASE(probed(), OK, "revision 200", "", f.driver.revision = 200);
  CASE(unprobed(), PROBLEM, "too old: it is version 535.2", "555", f.cuda_path = "/lib/libcuda.so.535.2");
  CASE(unprobed(), OK, "libcuda.so.1.1", "", f.cuda_path = "/usr/lib/wsl/lib/libcuda.so.1.1");
  CASE(probed(), PROBLEM, "load: bad", "Reinstall", f.driver = (DriverFacts){.cuda_error = "bad"});
  CASE(probed(), PROBLEM, "no answer in 30 s", "Reinstall", f.driver.step = STEP_LOAD,
       f.driver_run = timed_out);
  CASE(probed(), PROBLEM, "signal 11 while starting", "dmesg", f.driver.step = STEP_INIT,
       f.driver_run = crashed);
  CASE(probed(), PROBLEM, "not be started", "ulimit", f.driver_run.end = CHILD_UNSTARTED);
  CASE(probed(), PROBLEM, "module (570.1)", "Reboot", f.module_version = "570.1", f.driver.init_result = 803);
  CASE(unprobed(), PROBLEM, "module (570.1)", "Reboot", f.module_version = "570.1");
  CASE(probed(), OK, "580.1", "", f.module_version = "570.1");
}

TEST(the_debug_engine) {
  CASE(unprobed(), PROBLEM, "libcudadebugger.so.1", "libcudadebugger1", f.engine_path = NULL);
  CASE(probed(), PROBLEM, "engine", "nvliblist.conf", f.engine_path = NULL,
       f.container = CONTAINER_APPTAINER);
  CASE(probed(), PROBLEM, "engine", "Container Toolkit", f.engine_path = NULL,
       f.container = CONTAINER_DOCKER);
  CASE(probed(), PROBLEM, "engine", "Add /tegra to", f.engine_path = NULL, f.stray_engine_folder = "/tegra");
  CASE(probed(), PROBLEM, "570.2, but libcuda is 580.1", "one driver",
       f.engine_path = "/libcudadebugger.so.570.2");
  CASE(probed(), PROBLEM, "load: x", "Reinstall", *f.driver.engine_error = 'x');
  CASE(probed(), PROBLEM, "debugger.so.1 crashed", "Reinstall", f.driver.step = STEP_ENGINE,
       f.driver_run = crashed);
}

TEST(gpus_that_are_absent_hidden_or_unfit) {
  CASE(unprobed(), PROBLEM, "under /dev", "scheduler", f.has_device_node = false);
  CASE(unprobed(), PROBLEM, "set to \"\"", "Unset", f.visible_devices = "");
  CASE(unprobed(), PROBLEM, "set to \"-1\"", "Unset", f.visible_devices = "-1");
  CASE(unprobed(), OK, "", "", f.visible_devices = "1");
  CASE(probed(), PROBLEM, "finds no GPU", "scheduler", f.driver.gpu_count = 0, f.driver.init_result = 100);
  CASE(probed(), PROBLEM, "set to \"7\"", "Unset", f.driver.gpu_count = 0, f.visible_devices = "7");
  CASE(probed(), PROBLEM, "error 802", "nvidia-smi", f.driver.gpu_count = 0, f.driver.init_result = 802);
  CASE(probed(), PROBLEM, "sm_70, is too old", "Turing", f.driver.gpus[0].major = 7);
  CASE(probed(), OK, "sm_75", "", f.driver.gpus[0].major = 7, f.driver.gpus[0].minor = 5);
  CASE(probed(), WARNING, "GPU 1: P4", "Turing", f.driver.gpu_count = 2,
       f.driver.gpus[1] = (GpuFacts){.name = "P4", .major = 6});
  CASE(probed(), WARNING, "GPU 15:", "Turing", f.driver.gpu_count = 1000);
  CASE(probed(), PROBLEM, "prohibits", "-c DEFAULT", f.driver.gpus[0].forbids_compute = 1);
  CASE(probed(), WARNING, "watchdog", "console", f.driver.gpus[0].has_watchdog = 1);
  CASE(unprobed(), PROBLEM, "/dev/nvidiactl", "group", f.forbidden_node = "/dev/nvidiactl");
  CASE(unprobed(), PROBLEM, "/dev/nvmap", "debug and video", f.forbidden_node = "/dev/nvmap",
       f.is_jetson = true);
}

TEST(shared_virtual_and_confidential_gpus) {
  CASE(probed(), WARNING, "through MPS", "outside MPS", f.driver.gpus[0].uses_mps = 1);
  CASE(attaching(), PROBLEM, "process 7", "outside MPS", f.mps_process = 7);
  CASE(unprobed(), PROBLEM, "CUDA_MPS_PIPE_DIRECTORY", "Unset", f.mps_directory = "/mps");
  CASE(probed(), WARNING, "virtual GPU", "administrator", f.driver.is_vgpu = 1);
  CASE(probed(), PROBLEM, "locks debuggers out", "devtools", f.driver.is_confidential = 1);
  CASE(probed(), WARNING, "unstable", "core dump", f.driver.is_confidential = f.driver.has_devtools_mode = 1);
}

TEST(wsl_and_gvisor) {
  static const char key[] = "HKEY_LOCAL_MACHINE\\SOFTWARE\\NVIDIA Corporation\\GPUDebugger\\EnableInterface";
  CASE(probed(), WARNING, "This is WSL", key, f.is_wsl = true);
  CASE(probed(), PROBLEM, "This is WSL", key, f.is_wsl = true, f.stop_run = finished);
  CASE(unprobed(), PROBLEM, "This is WSL", key, f.is_wsl = true);
  CASE(stopped(probed()), OK, "interface on", "", f.is_wsl = true);
  CASE(stopped(probed()), WARNING, "reset", "TdrDelay", f.is_wsl = true);
  CASE(attaching(), PROBLEM, "cannot attach", "Launch", f.is_wsl = true);
  CASE(unprobed(), PROBLEM, "WSL 1", "--set-version", f.is_wsl = true,
       f.kernel_release = "4.4.0-19041-Microsoft");
  CASE(unprobed(), PROBLEM, "gVisor", "--nvproxy-allowed", f.kernel_release = "4.4.0");
  CASE(unprobed(), OK, "4.4.0-210-generic", "", f.kernel_release = "4.4.0-210-generic");

  Facts facts = unprobed();
  facts.is_wsl = true;
  Findings findings = findings_of(&facts);
  AUTO_FREE char *page = doctor_text(&findings, false, false), *paragraph = findings_problem_text(&findings);
  findings_free(&findings);
  assert_contains(page, format(" %s\n", key));
  assert_contains(paragraph, format("registry value %s to the DWORD 1.", key));
  assert_lacks(paragraph, "TdrDelay");
}

TEST(permission_to_trace) {
  CASE(unprobed(), WARNING, "is 1", "PR_SET_PTRACER", f.yama_scope = 1);
  CASE(unprobed(), PROBLEM, "even a launch", "sysctl", f.yama_scope = 2);
  CASE(probed(), OK, "can trace", "", f.yama_scope = 2, f.has_ptrace_capability = true);
  CASE(unprobed(), PROBLEM, "is 3", "reboot", f.yama_scope = 3, f.has_ptrace_capability = true);
  CASE(probed(), PROBLEM, "own child", "--cap-add", f.trace.trace_errno = EPERM,
       f.container = CONTAINER_DOCKER);
  CASE(probed(), PROBLEM, "own child", "another tracer", f.trace.trace_errno = EPERM);
  CASE(probed(), PROBLEM, "ptrace crashed", "sandbox", f.trace_run = crashed, f.has_seccomp_filter = true);
  CASE(probed(), PROBLEM, "cannot start a process", "ulimit -u", f.trace.fork_errno = EAGAIN);
}

TEST(permission_to_attach) {
  CASE(attaching(), PROBLEM, "no process 42", "ps", f.process.exists = false);
  CASE(attaching(), PROBLEM, "already ended", "again", f.process.is_zombie = true);
  CASE(attaching(), PROBLEM, "gputui itself", "another", f.process.is_self = true);
  CASE(attaching(), PROBLEM, "by gdb (process 9)", "Detach", f.process.tracer = 9,
       f.process.tracer_name = "gdb");
  CASE(attaching(), OK, "", "", f.process.tracer = 9, f.process.is_traced_by_us = true, f.yama_scope = 1);
  CASE(attaching(), PROBLEM, "uid 1001", "as that user", f.process.is_foreign = true);
  CASE(attaching(), PROBLEM, "uid 1001", "--cap-add", f.process.is_foreign = true,
       f.container = CONTAINER_DOCKER);
  CASE(attaching(), OK, "", "", f.process.is_foreign = f.has_ptrace_capability = true, f.yama_scope = 1);
  CASE(attaching(), PROBLEM, "not dumpable", "root", f.process.is_privileged = true);
  CASE(attaching(), PROBLEM, "is 1", "ptrace_scope=0", f.yama_scope = 1);
  CASE(attaching(), OK, "", "", f.yama_scope = 1, f.process.is_descendant = true);
}

TEST(variables_limits_and_tools) {
  CASE(probed(), WARNING, "LEGACY", "Unset", f.wants_legacy_engine = true);
  CASE(probed(), PROBLEM, "/x, which is not", "unset", f.injection_path = "/x",
       f.injection_is_missing = true);
  CASE(probed(), WARNING, "load /x", "Unset", f.injection_path = "/x");
  CASE(probed(), WARNING, "CUDBG_X", "Unset", f.other_engine_variables = "CUDBG_X");
  CASE(unprobed(), PROBLEM, "64 files", "ulimit -n", f.descriptor_limit = 64);
  CASE(probed(), WARNING, "20 processes", "ulimit -u", f.process_limit = 20);
  CASE(probed(), WARNING, "only 0 more", "pids.max", f.has_task_limit = true);
  CASE(unprobed(), WARNING, "Full.", "compressed dumps", f.temporary_error = "Full.");
  CASE(unprobed(), WARNING, "no SASS", "cuda-nvdisasm", f.nvdisasm = NULL);
  CASE(probed(), WARNING, "a?[2J b c", "", f.injection_path = format("a\033[2J\nb\tc%0200d", 0));
}

TEST(the_real_stop_has_the_last_word) {
  CASE(stopped(probed()), WARNING, "gVisor", "", f.kernel_release = "4.4.0");
  CASE(probed(), SKIPPED, "Not tried", "", f.stop_run.end = CHILD_NOT_RUN);
  CASE(probed(), PROBLEM, "30 s while stopping", "GPUTUI_TRACE", f.stop_run = timed_out);
  CASE(probed(), PROBLEM, "signal 11 while reading", "", f.stop_run = crashed, f.stop.stage = STAGE_READING);
  CASE(probed(), PROBLEM, "watchdog", "problems above", f.stop_run = finished,
       f.driver.gpus[0].has_watchdog = 1);
}

RUN_TESTS(T(a_sound_machine_has_no_complaints), T(a_missing_or_broken_driver), T(the_debug_engine),
          T(gpus_that_are_absent_hidden_or_unfit), T(shared_virtual_and_confidential_gpus), T(wsl_and_gvisor),
          T(permission_to_trace), T(permission_to_attach), T(variables_limits_and_tools),
          T(the_real_stop_has_the_last_word))
