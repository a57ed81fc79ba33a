// Gathering facts from made-up trees of files, and diagnosing real processes.
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/doctor/diagnosis.h"
#include "backend/doctor/facts.h"
#include "tests/support/test.h"

#define ELF64 "\177ELF\2 and the rest of it"
#define ELF32 "\177ELF\1 and the rest of it"
#define AUTO_FACTS __attribute__((cleanup(facts_deinit)))

static const char *put(const char *path, const char *contents) {
  AUTO_FREE char *folder = path_directory(scratch_path(path));
  assert_int_equal(RUN("mkdir", "-p", folder).status, 0);
  return scratch_file(path, contents);
}

static Facts gather(const char *root) {
  Facts facts;
  facts_init(&facts, scratch_path(root));
  return facts;
}

TEST(an_empty_tree_has_nothing) {
  unsetenv("LD_LIBRARY_PATH");
  AUTO_FACTS Facts facts = gather("empty");
  assert_non_null(facts.kernel_release);
  assert_false(facts.cuda_path || facts.engine_path || facts.module_version || facts.has_device_node ||
               facts.is_jetson || facts.yama_scope || facts.mps_process || facts.has_task_limit);
}

TEST(the_machine_is_read_from_its_files) {
  put("a/proc/sys/kernel/osrelease", "5.15.1-microsoft-standard-WSL2\n");
  put("a/proc/sys/kernel/yama/ptrace_scope", "2\n");
  put("a/proc/self/status", "Name:\tx\nCapEff:\t0000000000080000\nSeccomp:\t2\n");
  put("a/proc/self/cgroup", "0::/job/step\n");
  put("a/sys/fs/cgroup/job/step/pids.max", "max\n");
  put("a/sys/fs/cgroup/job/step/pids.current", "3\n");
  put("a/sys/fs/cgroup/job/pids.max", "100\n");
  put("a/sys/fs/cgroup/job/pids.current", "95\n");
  put("a/proc/76/comm", "bash\n");
  put("a/proc/77/comm", "nvidia-cuda-mps\n");
  put("a/sys/module/nvidia/version", "580.1\n");
  put("a/dev/nvmap", "");
  put("a/.singularity.d/env", "");
  AUTO_FACTS Facts facts = gather("a");
  assert_true(facts.is_wsl && facts.is_jetson && facts.has_device_node && !facts.forbidden_node);
  assert_true(facts.has_ptrace_capability && facts.has_seccomp_filter && facts.has_task_limit);
  assert_int_equal(facts.container, CONTAINER_APPTAINER);
  assert_int_equal(facts.yama_scope, 2);
  assert_int_equal(facts.tasks_left, 5);
  assert_int_equal(facts.mps_process, 77);
  assert_string_equal(facts.module_version, "580.1");
}

TEST(libraries_are_found_as_the_loader_finds_them) {
  put("b/lib32/libcuda.so.1", ELF32);
  put("b/opt/libcuda.so.580.1", ELF64);
  put("b/opt/libcudadebugger.so.1", ELF64);
  assert_int_equal(symlink("libcuda.so.580.1", scratch_path("b/opt/libcuda.so.1")), 0);
  static const char cache[] = "header\0/lib32/libcuda.so.1\0/opt/libcuda.so.1";
  FILE *file = fopen(put("b/etc/ld.so.cache", ""), "w");
  assert_int_equal(fwrite(cache, sizeof cache, 1, file), 1);
  fclose(file);
  unsetenv("LD_LIBRARY_PATH");
  AUTO_FACTS Facts cached = gather("b");
  assert_contains(cached.cuda_path, "/b/opt/libcuda.so.580.1");
  assert_null(cached.engine_path);
  assert_contains(cached.stray_engine_folder, "/b/opt");

  put("mine/libcuda.so.1", ELF64);
  setenv("LD_LIBRARY_PATH", format("%s:%s", scratch_path("b/lib32"), scratch_path("mine")), 1);
  AUTO_FACTS Facts chosen = gather("b");
  unsetenv("LD_LIBRARY_PATH");
  assert_contains(chosen.cuda_path, "/mine/libcuda.so.1");
}

TEST(a_process_is_read_from_its_status) {
  put("c/proc/self/status", "Name:\tx\nTgid:\t5\nUid:\t10\t10\t10\t10\nGid:\t10\t10\t10\t10\nCapPrm:\t0\n");
  put("c/proc/6/status", "Name:\tx\nTgid:\t6\nPPid:\t5\nUid:\t10\t10\t10\t10\nGid:\t10\t10\t10\t10\n");
  put("c/proc/7/status", "Name:\tx\nTgid:\t7\nPPid:\t6\nTracerPid:\t9\nUid:\t10\t0\t0\t0\nCapPrm:\tff\n");
  put("c/proc/9/status", "Name:\tx\nState:\tZ (zombie)\nTgid:\t8\nPPid:\t9\n");
  put("c/proc/8/comm", "strace\n");
  AUTO_FACTS Facts facts = gather("c");
  const ProcessFacts *process = &facts.process;
  facts_add_process(&facts, scratch_path("c"), 6);
  assert_true(process->exists && !process->is_foreign && !process->is_privileged && !process->tracer);
  facts_add_process(&facts, scratch_path("c"), 7);
  assert_true(process->is_foreign && process->is_privileged && process->is_descendant);
  assert_int_equal(process->tracer, 8);
  assert_string_equal(process->tracer_name, "strace");
  facts_add_process(&facts, scratch_path("c"), 9);
  assert_true(process->is_zombie && !process->is_descendant);
  // Only its first thread has ended.
  put("c/proc/10/status", "Name:\tx\nState:\tZ (zombie)\nTgid:\t10\nThreads:\t2\n");
  facts_add_process(&facts, scratch_path("c"), 10);
  assert_false(process->is_zombie);
}

TEST(a_failed_start_names_problems_and_leaves_out_warnings) {
  setenv("CUDBG_INJECTION_PATH", "/no/such\033file", 1);
  setenv("CUDBG_USE_LEGACY_DEBUGGER", "1", 1);
  setenv("CUDBG_OTHER", "1", 1);
  AUTO_FREE char *text = diagnose_failed_start();
  unsetenv("CUDBG_INJECTION_PATH");
  unsetenv("CUDBG_USE_LEGACY_DEBUGGER");
  unsetenv("CUDBG_OTHER");
  assert_contains(text, "/no/such?file, which is not a file. Correct it, or unset it.");
  assert_contains(text, "removed in CUDA 13.0");
  assert_contains(text, "through CUDBG_OTHER.");
  assert_lacks(text, "nvdisasm");
  assert_lacks(text, "\n");
}

static const char *attach_text(pid_t pid) {
  AUTO_FREE char *text = diagnose_failed_attach(pid);
  return format("%s", text);
}

TEST(a_failed_attach_follows_a_real_process_to_its_end) {
  assert_contains(attach_text(getpid()), "gputui itself");
  const pid_t pid = fork();
  if (pid == 0) {
    execlp("sleep", "sleep", "100", NULL);
    _exit(127);
  }
  const bool is_traced = ptrace(PTRACE_SEIZE, pid, NULL, (long)PTRACE_O_EXITKILL) == 0;
  AUTO_FACTS Facts facts = gather("empty");
  facts_add_process(&facts, "", pid);
  const char *while_traced = attach_text(pid);
  kill(pid, SIGKILL);
  assert_true(is_traced && facts.process.is_traced_by_us && facts.process.is_descendant);
  assert_lacks(while_traced, "already traced");
  waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
  assert_string_equal(attach_text(pid),
                      format("Process %d has already ended. Launch the program again.", pid));
  assert_int_equal(waitpid(pid, NULL, 0), pid);
  assert_contains(attach_text(pid), format("There is no process %d.", pid));
}

RUN_TESTS(T(an_empty_tree_has_nothing), T(the_machine_is_read_from_its_files),
          T(libraries_are_found_as_the_loader_finds_them), T(a_process_is_read_from_its_status),
          T(a_failed_start_names_problems_and_leaves_out_warnings),
          T(a_failed_attach_follows_a_real_process_to_its_end))
