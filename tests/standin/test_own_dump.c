// The dump that gputui writes itself when the driver will not. The stand-in serves one of the driver's as a
// live GPU, so the two must give the same answers.
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/target/core/core_sink.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define QUIRKS "dumpless reserves"

typedef struct {
  const char *name, *setup;
} Original;

static const Original originals[] = {{"fault_assert", "info breakpoints"},
                                     {"fault_misaligned.opt", "info breakpoints"},
                                     {"fault_shared", "info breakpoints"},
                                     {"../bugs/bug_stack", "info breakpoints"},
                                     {"triton_fault", "info breakpoints"},
                                     {"rich_values", "break rich_values.cu:75"},
                                     {"typed_values", "break typed_values.cu:24"},
                                     {"tiled_matmul", "break tiled_matmul.cu:21"},
                                     {"dynamic_shared", "break dynamic_shared.cu:15"}};

static const char *path_of(Original original) { return format(CORE("%s"), original.name); }

static const char *written_anew(Original original) {
  const char *path = scratch_path("own.core");
  unlink(path);
  serve(original.name, QUIRKS, "");
  const Ran ran = BATCH(TARGET, original.setup, "run", format("gcore %s", path));
  assert_field(2, "file", path);
  assert_contains(ran.err, "So gputui has written it from its own reads.");
  return path;
}

static const char *answers_of(const char *dump) {
  return BATCH_TEXT(dump, "explain", "groups", "info cuda kernels", "info cuda warps", "backtrace full",
                    "x/8xw (@shared int *)1024", "info registers");
}

TEST(it_gives_the_answers_of_the_drivers) {
  for (size_t at = 0; at < COUNT_OF(originals); at++) {
    const char *expected = answers_of(path_of(originals[at]));
    assert_contains(expected, "#0");
    assert_string_equal(answers_of(written_anew(originals[at])), expected);
  }
}

static const char *peers_answers_of(const char *dump) {
  const char *output =
      RUN("cuda-gdb", "-q", "-nx", "-batch", "-ex", format("target cudacore %s", dump), "-ex", "echo ANSWERS",
          "-ex", "backtrace full", "-ex", "info cuda threads", "-ex", "print $R1", "-ex", "print $P0")
          .out;
  assert_contains(output, "#0");
  return strstr(output, "ANSWERS");
}

TEST(cuda_gdb_reads_it_as_it_does_the_drivers) {
  if (!has_program("cuda-gdb")) SKIP("this needs cuda-gdb on the PATH");
  const char *unpacked = scratch_path("original.core");
  for (size_t at = 0; at < COUNT_OF(originals); at++) {
    assert_int_equal(RUN("zstd", "-qdf", path_of(originals[at]), "-o", unpacked).status, 0);
    assert_string_equal(peers_answers_of(written_anew(originals[at])), peers_answers_of(unpacked));
  }
}

TEST(it_can_have_more_sections_than_an_elf_header_counts) {
  enum { PAGES = 70000 };
  const char *path = scratch_path("many.core");
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  CoreSink sink;
  Progress progress = {.activity = NULL};
  Error error;
  assert_true(core_sink_open(&sink, file, &progress, &error));
  for (uint64_t page = 0; page < PAGES; page++)
    core_sink_memory(&sink, CORE_GLOBAL, (CoreParent){0}, page << 12,
                     (Bytes){(const uint8_t *)&page, sizeof page});
  const CoreDeviceRow device = {.name = core_sink_string(&sink, "Made up"), .sm_count = 1};
  core_sink_table(&sink, CORE_DEVICES, (CoreParent){0}, (Bytes){(const uint8_t *)&device, sizeof device},
                  sizeof device);
  assert_true(core_sink_close(&sink, &error));
  BATCH(path, "info cuda devices");
  assert_field(0, "devices.0.name", "Made up");
  assert_contains(RUN("readelf", "-h", path).out, "0 (70004)");
}

TEST(a_program_that_dies_meanwhile_leaves_no_dump) {
  const char *path = scratch_path("half.core");
  serve("fault_shared", QUIRKS, "block:read_uniform_predicates");
  const pid_t job = JOB(gputui(), "--batch", "-ex", "run", "-ex", format("gcore %s", path), PROGRAM, LIBRARY);
  struct stat status;
  AWAIT(stat(path, &status) == 0 && status.st_size);
  kill(program_pid(), SIGKILL);
  assert_contains(job_finish(job).out, "The program has ended during the dump.");
  assert_int_equal(access(path, F_OK), -1);
}

TEST(it_can_be_cancelled) {
  const char *path = scratch_path("slow.core");
  serve("tiled_matmul", QUIRKS, "crawl:read_predicates");
  START(160, 48, "-b", "tiled_matmul.cu:21", "-ex", "run", "-ex", format("gcore %s", path), PROGRAM, LIBRARY);
  see_together("writing the dump…", " MB, ");
  type(CANCEL);
  see("The dump was cancelled");
  assert_int_equal(access(path, F_OK), -1);
  terminal_quit();
}

RUN_TESTS(T(it_gives_the_answers_of_the_drivers), T(cuda_gdb_reads_it_as_it_does_the_drivers),
          T(it_can_have_more_sections_than_an_elf_header_counts),
          T(a_program_that_dies_meanwhile_leaves_no_dump), T(it_can_be_cancelled))
