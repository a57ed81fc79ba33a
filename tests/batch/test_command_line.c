// Flags, files, exit statuses, and programs that need no GPU.
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/test.h"

TEST(a_wrong_flag_gets_one_sentence) {
  assert_refused(RUN(gputui()), "Name a program");
  assert_refused(RUN(gputui(), "--bach", "true"), "no option --bach");
  assert_refused(RUN(gputui(), "-ex"), "-ex needs a value");
  assert_refused(RUN(gputui(), "--json", "true"), "only with --batch");
  assert_refused(RUN(gputui(), "--batch", "--timeout", "soon", "true"), "number of seconds");
  assert_refused(RUN(gputui(), "--batch", "--source-map", "here", "true"), "OLD=NEW");
  assert_refused(RUN(gputui(), "--batch", "-b", "a.cu:x", "true"), "not a line number");
  assert_refused(RUN(gputui(), "--batch", "-x", "/nowhere", "true"), "Cannot open /nowhere");
  assert_refused(RUN(gputui(), "--batch", "--output", "/nowhere/x", "true"), "Cannot write /nowhere/x");
  assert_refused(RUN(gputui(), "--keymap", "/nowhere", "true"), "Cannot open /nowhere");
  assert_refused(RUN(gputui(), "true"), "use --batch");
  assert_contains(RUN(gputui(), "--help").out, "--source-map");
  assert_int_equal(RUN(gputui(), "--version").status, 0);
}

static const char *unpacked(const char *name, const char *then) {
  const char *path = scratch_path(name);
  assert_int_equal(
      RUN("sh", "-c", format("zstd -dc " CORE("partial_warp") " | %s > '%s'", then, path)).status, 0);
  return path;
}

TEST(a_wrong_file_gets_one_sentence) {
  assert_refused(RUN(gputui(), "--batch", "./nowhere"), "No such file");
  assert_refused(RUN(gputui(), "--batch", "no-such-program"), "no program or file named");
  assert_refused(RUN(gputui(), "--batch", "tests/"), "is a directory");
  assert_refused(RUN(gputui(), "--batch", scratch_file("empty", "")), "is empty");
  assert_refused(RUN(gputui(), "--batch", "./LICENSE"), "neither an executable program nor a GPU core dump");
  assert_refused(RUN(gputui(), "--batch", unpacked("cut", "head -c 100000")), "is cut off");
  assert_refused(RUN(gputui(), "--batch", unpacked("cut.gz", "gzip | head -c 5000")), "is cut off");
  assert_refused(RUN(gputui(), "--batch", unpacked("text.gz", "tail -c 999 | gzip")), "not a GPU core dump");
  const char *host = unpacked("host", "cat");
  AUTO_CLOSE const int file = open(host, O_WRONLY);
  assert_int_equal(pwrite(file, &(uint16_t){EM_X86_64}, 2, offsetof(Elf64_Ehdr, e_machine)), 2);
  assert_refused(RUN(gputui(), "--batch", host), "host core dump");
}

TEST(a_dump_is_told_by_its_content) {
  assert_values(unpacked("plain with spaces.gz", "cat"), SETUP("cuda thread 3"), VALUES({"before", "40"}));
  assert_values(unpacked("packed.txt", "gzip"), SETUP("cuda thread 3"), VALUES({"before", "40"}));
}

TEST(a_damaged_dump_never_crashes) {
  const char *path = scratch_path("damaged");
  for (int round = 0; round < 40; round++) {
    RUN("zstd", "-qdf", CORE("fault_address.lite"), "-o", path);
    AUTO_CLOSE const int file = open(path, O_WRONLY);
    const off_t size = lseek(file, 0, SEEK_END);
    for (int i = 0; i < 60; i++)
      assert_int_equal(pwrite(file, &(uint8_t){random_below(256)}, 1, size - 1 - (off_t)random_below(100000)),
                       1);
    assert_in_range(BATCH(path, "groups", "backtrace", "info locals", "info args", "lanes at",
                          "info registers", "break faults.cu:10", "info cuda threads")
                        .status,
                    0, 2);
  }
}

TEST(a_batch_goes_on_after_a_failure_and_says_so) {
  assert_int_equal(BATCH(CORE("partial_warp"), "frobnicate", "info cuda", "continue", "groups now", "BT",
                         "i r pc", "quit", "groups")
                       .status,
                   1);
  assert_field(0, "",
               "{\"command\":\"frobnicate\",\"ok\":false,\"error\":\"There is no command \\\"frobnicate\\\"; "
               "\\\"help\\\" lists them.\"}");
  assert_contains(field_text(1, "error"), "info cuda kernels");
  assert_contains(field_text(2, "error"), "core dump cannot be run");
  assert_contains(field_text(3, "error"), "takes no arguments");
  assert_field(4, "frames.0.function", "bump");
  assert_field(5, "ok", "true");
  assert_null(field(7, ""));
  assert_int_equal(BATCH("--fail-on-fault|" CORE("fault_address"), "groups").status, 3);
}

TEST(commands_come_from_files_and_results_go_to_one) {
  const char *commands =
      scratch_file("commands", "\xef\xbb\xbf# a comment\r\n\r\n  cuda thread 2 \r\nprint before");
  setenv("OMPI_COMM_WORLD_RANK", "7", 1);
  const Ran ran = RUN(gputui(), "--batch", "-x", commands, "--output", scratch_path("report-%r"),
                      CORE("partial_warp"), "-ex", "print slot");
  assert_int_equal(ran.status, 0);
  assert_string_equal(ran.out, "");
  assert_contains(RUN("cat", scratch_path("report-7")).out, "\nbefore = 30\nslot = 2\n");
}

TEST(the_programs_status_and_output_are_kept_apart_from_ours) {
  const Ran ran =
      BATCH("sh|-c|echo out; echo \"$1\" >&2; exit 7|sh|--json", "print threadIdx", "run", "continue", "run");
  assert_contains(field_text(0, "error"), "has not been started");
  assert_field(1, "reason", "exit");
  assert_field(1, "exit_code", "7");
  assert_field(1, "line", "null");
  assert_contains(field_text(2, "error"), "has ended");
  assert_string_equal(ran.err, "out\n--json\nout\n--json\n");
  assert_string_equal(run("fed\n", (const char *const[]){gputui(), "--batch", "-ex", "run", "cat", NULL}).out,
                      "fed\nThe program has ended: exit status 0\n");
}

TEST(a_timeout_interrupts_and_the_end_of_a_batch_leaves_no_process) {
  const Ran ran =
      BATCH("--timeout=0.5|sh|-c|sleep 100 & echo $! $$; wait", "run", "groups", "next", "continue");
  assert_field(0, "reason", "interrupt");
  assert_field(1, "groups", "[]");
  assert_contains(field_text(2, "error"), "Neither this code nor its callers have lines");
  assert_field(3, "reason", "interrupt");
  char *cursor = (char *)ran.err;
  for (const char *pid; (pid = next_word(&cursor));)
    assert_lacks(RUN("cat", format("/proc/%s/status", pid)).out, "(sleeping)");
}

TEST(signals_reach_the_program_and_a_crash_stops_it) {
  assert_string_equal(
      BATCH("sh|-c|trap 'echo caught' USR1; kill -USR1 $$; ulimit -c 0; kill -SEGV $$", "run", "continue")
          .err,
      "caught\n");
  assert_field(0, "reason", "signal");
  assert_field(1, "reason", "exit");
  assert_field(1, "signal", "SIGSEGV");
  assert_field(1, "exit_code", "null");
}

TEST(a_program_that_used_no_gpu_is_explained) {
  BATCH("-b|kernel.cu:3|true", "start");
  assert_contains(field_text(0, "note"), "no GPU code from kernel.cu has been loaded");
  assert_contains(field_text(0, "note"), "launched no kernel");
}

TEST(a_libcuda_with_no_debugger_is_not_a_normal_exit) {
  const char *library = scratch_path("libcuda.so.1"), *program = scratch_path("uses");
  assert_int_equal(
      RUN("cc", "-shared", "-fPIC", "-o", library, scratch_file("stub.c", "int cuInit(void) { return 5; }"))
          .status,
      0);
  const char *source = scratch_file("uses.c",
                                    "#include <dlfcn.h>\n#include <pthread.h>\n"
                                    "static void *work(void *path) { return (void *)(long)((int "
                                    "(*)(void))dlsym(dlopen(path, RTLD_NOW), \"cuInit\"))(); }\n"
                                    "int main(int c, char **v) { pthread_t t; void *r; pthread_create(&t, 0, "
                                    "work, v[1]); pthread_join(t, &r); return (long)r; }");
  assert_int_equal(RUN("cc", "-o", program, source, "-pthread", "-ldl").status, 0);
  assert_int_equal(BATCH(format("sh|-c|%s %s; exit $?", program, library), "run").status, 1);
  assert_contains(field_text(0, "error"), "ran with no GPU debugging");
  assert_contains(field_text(0, "error"), "has no debugger interface");
  assert_field(0, "exit_code", "5");
}

RUN_TESTS(T(a_wrong_flag_gets_one_sentence), T(a_wrong_file_gets_one_sentence),
          T(a_dump_is_told_by_its_content), T(a_damaged_dump_never_crashes),
          T(a_batch_goes_on_after_a_failure_and_says_so), T(commands_come_from_files_and_results_go_to_one),
          T(the_programs_status_and_output_are_kept_apart_from_ours),
          T(a_timeout_interrupts_and_the_end_of_a_batch_leaves_no_process),
          T(signals_reach_the_program_and_a_crash_stops_it), T(a_program_that_used_no_gpu_is_explained),
          T(a_libcuda_with_no_debugger_is_not_a_normal_exit))
