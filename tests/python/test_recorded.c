// From a fault to the Python line and the tensors, in real interpreters with the stand-in for the driver.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/pythons.h"
#include "tests/support/standin.h"

#define SCRIPT "tests/python/launching.py"

static const char *torch_library(void) {
  static const char source[] =
      "#include <pthread.h>\n#include <sys/prctl.h>\n"
      "static int (*launch)(void *, int, int, int, int, int, int, int, void *, void *, void *);\n"
      "static void *run(void *kernel) { prctl(PR_SET_NAME, \"pt_autograd_0\"); launch(kernel, 40, 1, 1, 32, "
      "1, 1, 0, 0, 0, 0); return 0; }\n"
      "void launch_from_own_thread(void *call, void *kernel) {\n"
      "  pthread_t thread; launch = call; pthread_create(&thread, 0, run, kernel); pthread_join(thread, 0); "
      "}";
  const char *path = scratch_path("libtorch_python.so");
  if (access(path, F_OK) != 0)
    assert_int_equal(run(source, (const char *const[]){"cc", "-x", "c", "-", "-shared", "-fPIC", "-pthread",
                                                       "-o", path, NULL})
                         .status,
                     0);
  return path;
}

static void serve_embedding(void) {
  serve("fault_address", "faults", "");
  const char *dump = scratch_path("embedding.core");
  assert_int_equal(RUN("zstd", "-qdf", "tests/fixtures/causes/embedding.core.zst", "-o", dump).status, 0);
  setenv("STANDIN_CORE", dump, 1);
}

static const char *scene(const char *python, const char *name) {
  serve_embedding();
  return format("--timeout=60|%s|-BS|" SCRIPT "|%s|%s", python, name, torch_library());
}

static const char *line_of(const char *mark) { return format("%d", line_marked(SCRIPT, mark)); }

static void assert_traced(size_t command) {
  assert_true(starts_with(field_text(command, "text"),
                          format("launching.py:%s, `exec(*of_torch(\"nn/functional.py\", LOOK_UP))`: the "
                                 "index `batch['ids'][2, 1]` is "
                                 "1234, but `tok.weight` has 1,000 rows. Block 17, thread 0 failed",
                                 line_of("LOOKS UP"))));
  assert_field(command, "launch.function", "main");
  assert_field(command, "launch.language", "python");
  assert_field(command, "allocation.name", "tok.weight");
  assert_field(command, "allocation.shape", "[1000,64]");
  assert_field(command, "allocation.dtype", "float32");
  assert_field(command, "allocation.size", "256000");
  assert_field(command, "index.element", "[2,1]");
  assert_field(command, "line", "16");
}

// The framework's code has been freed by then, and a hundred others have come and gone in its place.
TEST_EACH_PYTHON(a_fault_has_its_python_line_and_its_tensors) {
  NEED_NVDISASM();
  const char *dump = scratch_path("versions.core");
  const Ran ran =
      BATCH(scene(python, "plain"), "run", "explain", format("generate-core-file %s", dump), "continue");
  assert_traced(1);
  assert_contains(ran.err, "error 710");
  BATCH(dump, "info cuda launch", "info cuda launches 101");
  unlink(dump);
  assert_field(0, "frames.0.function", "embedding");
  assert_field(0, "frames.0.file", "/lib/site-packages/torch/nn/functional.py");
  assert_field(0, "frames.0.line", "3");
  assert_field(0, "frames.1.line", "4");
  assert_field(1, "launches.100.kind", "graph");
}

TEST(a_python_that_keeps_its_gil_costs_only_the_names) {
  NEED_NVDISASM();
  const Ran ran = BATCH(scene(need_any_python(), "gil"), "run", "explain", "continue");
  assert_field(1, "launch.line", line_of("LOOKS UP"));
  assert_contains(field_text(1, "text"), "Tensors have no names here: Python did not answer in time");
  assert_field(2, "exit_code", "0");
  assert_contains(ran.err, "error 710");
}

TEST(a_kernel_of_backward_has_the_line_that_called_that) {
  BATCH(scene(need_any_python(), "backward"), "run", "explain");
  assert_field(1, "launch.origin", "backward");
  assert_field(1, "launch.line", line_of("BACKWARD"));
  assert_contains(field_text(1, "text"), "launched by backward() at launching.py:");
}

static const char *write_dump(const char *name, const char *rank) {
  const char *dump = scratch_path(name);
  setenv("RANK", rank, 1);
  BATCH(scene(need_any_python(), "plain"), "run", format("generate-core-file %s", dump));
  unsetenv("RANK");
  assert_field(1, "ok", "true");
  return dump;
}

TEST(a_dump_keeps_the_records) {
  NEED_NVDISASM();
  BATCH(write_dump("kept.core", "3"), "explain", "up", "info cuda allocations");
  assert_traced(0);
  assert_field(0, "rank", "3");
  assert_contains(field_text(0, "text"), "This is rank 3.");
  assert_field(1, "line", line_of("LOOKS UP"));
  assert_field(2, "allocations.0.name", "tok.weight");
  assert_field(2, "allocations.1.name", "batch['ids']");
}

TEST(a_tensor_is_summed_up_and_saved_by_its_name) {
  const char *file = scratch_path("turned.npy");
  BATCH(scene(need_any_python(), "plain"), "run", "stats batch['ids']", "stats tok.weight",
        format("dump npy %s batch['turned']", file), "stats nothing");
  assert_field(1, "shape", "[5,8]");
  assert_field(1, "max", "1234");
  assert_field(2, "count", "64000");
  assert_field(3, "shape", "[8,3]");
  assert_contains(field_text(4, "error"), "Nor has a tensor that name");

  // The tokens count from 0, but for the one at 17.
  enum { HEADER = 128 };
  int64_t saved[6];
  AUTO_CLOSE const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
  assert_int_equal(pread(descriptor, saved, sizeof saved, HEADER), sizeof saved);
  assert_memory_equal(saved, ((int64_t[]){0, 16, 32, 1, 1234, 33}), sizeof saved);
}

TEST(of_several_dumps_the_first_to_fault_is_named) {
  const char *first = write_dump("rank1.core", "1"), *second = write_dump("rank0.core", "0");
  BATCH(format("%s|%s", second, first), "info ranks");
  assert_field(0, "first_to_fault", "1");
}

static void overwrite_from_end(const char *path, off_t distance, const char *bytes) {
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CLOEXEC);
  assert_int_equal(pwrite(file, bytes, strlen(bytes), lseek(file, -distance, SEEK_END)), strlen(bytes));
}

TEST(records_that_cannot_be_read_leave_the_dump_whole) {
  const char *dump = write_dump("damaged.core", "0");
  overwrite_from_end(dump, 25, "?");
  BATCH(dump, "explain");
  assert_field(0, "cause", "assert");
  assert_contains(field_text(0, "text"), "that part of the dump is damaged");
  overwrite_from_end(dump, 16, "\2");
  BATCH(dump, "info cuda launches");
  assert_contains(field_text(0, "error"), "in format 2, and this gputui reads only 1");
}

TEST(the_first_screen_has_the_users_line) {
  NEED_NVDISASM();
  START(80, 24, write_dump("screen.core", "0"));
  see_together("FAULT", format("launching.py:%s", line_of("LOOKS UP")));
  see("is 1234");
  see_together("▶", "exec(*of_torch(\"nn/functional.py\", LOOK_UP))");
  type("d");
  see("5 SASS");
  see_no("LOOK_UP))  #");
  terminal_quit();
}

RUN_TESTS(T_EACH_PYTHON(a_fault_has_its_python_line_and_its_tensors),
          T(a_python_that_keeps_its_gil_costs_only_the_names),
          T(a_kernel_of_backward_has_the_line_that_called_that), T(a_dump_keeps_the_records),
          T(a_tensor_is_summed_up_and_saved_by_its_name), T(of_several_dumps_the_first_to_fault_is_named),
          T(records_that_cannot_be_read_leave_the_dump_whole), T(the_first_screen_has_the_users_line))
