// The workshop's answers and mends, and students side by side, on a real GPU.
#include "tests/gpu/gpu.h"
#include "tests/support/workshop.h"

static const char *built(const Exercise *exercise, bool is_mended) {
  return scratch_path(format("%s/%s", is_mended ? "mended" : "given", exercise->name));
}

TEST(every_answer_holds_and_every_mend_works) {
  NEED_GPU();
  pid_t builds[2 * COUNT_OF(exercises)];
  for (size_t at = 0; at < COUNT_OF(builds); at++) {
    const Exercise *each = &exercises[at / 2];
    builds[at] =
        JOB("sh", "-c",
            "mkdir -p \"${1%/*}\" && sed \"$2\" \"$3\" > \"$1.cu\" && nvcc -g -G -arch=native \"$1.cu\" -o "
            "\"$1\"",
            "sh", built(each, at % 2), at % 2 ? each->mend : "", format("docs/exercises/%s.cu", each->name));
  }
  for (size_t at = 0; at < COUNT_OF(builds); at++) assert_int_equal(job_finish(builds[at]).status, 0);
  for (const Exercise *each = exercises; each < exercises + COUNT_OF(exercises); each++) {
    const char *target = format("--timeout=%d|%s", strcmp(each->name, "relay") ? 30 : 6, built(each, false));
    assert_exercise(
        each, target,
        SETUP(each->breakpoint ? format("break %s", each->breakpoint) : "info breakpoints", "run"));
    const char *output = RUN(built(each, true)).out;
    assert_contains(output, each->mended_output);
    assert_lacks(output, "nan");
  }
  BATCH(format("--timeout=30|%s", built(&exercises[3], true)), "break transpose.cu:9", "run", "access");
  assert_field(2, "ways", "1");
}

// The conditions pin the thread, which could be anywhere near a line when another warp reaches it.
static const char stepping_commands[] =
    "break tiled_matmul.cu:10 if blockIdx.x == 1 && blockIdx.y == 2\n"
    "run\ndelete\nnext\nnext\nnext\nnext\nnext\n"
    "break tiled_matmul.cu:21 if row == 36 && col == 19\ncontinue\nprint total\ndelete\ncontinue\n";

static bool has_every_stop(const char *output) {
  static const int lines[] = {10, 11, 12, 13, 14, 15, 21};
  for (size_t at = 0; output && at < COUNT_OF(lines); at++)
    output = strstr(output, format("tiled_matmul.cu:%d, block 1,2", lines[at]));
  return output && strstr(output, "total = 7238") && strstr(output, "exit status 0");
}

static bool has_last_wave(const char *output) {
  return strstr(output, "cell = 1024007") && strstr(output, "cudaSuccess");
}

static bool has_outlasted_hang(const char *output) {
  return strstr(output, "Stopped") && strstr(output, "cudaSuccess");
}

typedef struct {
  const char *program, *argument, *commands;
  bool (*is_right)(const char *output);
} Student;

// Most step. Two stop a kernel that fills the GPU, and two wait for one that spins.
static Student student_at(int seat) {
  if (seat < 2)
    return (Student){CUDA_PROGRAM("full_gpu"), "",
                     "break full_gpu.cu:10 if blockIdx.x == 4000 && threadIdx.x == 7\n"
                     "run\nprint cell\ndelete\ncontinue\n",
                     has_last_wave};
  if (seat < 4) return (Student){CUDA_PROGRAM("stuck_barrier"), "3", "start\ncontinue\n", has_outlasted_hang};
  return (Student){CUDA_PROGRAM("tiled_matmul"), "", stepping_commands, has_every_stop};
}

TEST(a_class_of_thirty_debugs_on_one_gpu) {
  NEED_GPU();
  enum { SEATS = 30 };
  pid_t jobs[SEATS];
  for (int seat = 0; seat < SEATS; seat++) {
    const Student student = student_at(seat);
    jobs[seat] =
        JOB("env", format("GPUTUI_TRACE=%s", scratch_path(format("trace-%d", seat))), gputui(), "--batch",
            "--timeout=40", "-x", scratch_file(format("commands-%d", seat), student.commands),
            student.program, student.argument);
  }
  // The slowest come last, since each has only so long from when it is waited for.
  for (int seat = SEATS; seat--;) {
    const Ran ran = job_finish(jobs[seat]);
    if (!student_at(seat).is_right(ran.out))
      FAIL_TEST("seat %d:\n%s\n%s", seat, ran.out,
                RUN("tail", "-n", "15", scratch_path(format("trace-%d", seat))).out);
  }
}

RUN_TESTS(T(every_answer_holds_and_every_mend_works), T(a_class_of_thirty_debugs_on_one_gpu))
