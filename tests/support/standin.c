#include "tests/support/standin.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/job.h"

void serve(const char *core, const char *quirk, const char *fault) {
  static const char *const files[] = {"board", "pid", "go", "start", "unblock", "gone"};
  for (size_t i = 0; i < COUNT_OF(files); i++) unlink(scratch_path(files[i]));
  unsetenv("STANDIN_REVISION");
  AUTO_FREE char *path = realpath(format(CORE("%s"), core), NULL);
  setenv("STANDIN_FOLDER", scratch_path(""), 1);
  setenv("STANDIN_CORE", path, 1);
  setenv("STANDIN_QUIRK", quirk, 1);
  setenv("STANDIN_FAULT", fault, 1);
}

void allow(const char *name) { scratch_file(name, ""); }

Board *read_board(void) {
  static Board copy;
  AUTO_CLOSE const int file = open(scratch_path("board"), O_RDONLY | O_CLOEXEC);
  if (file < 0 || read(file, &copy, sizeof copy) != sizeof copy) memset(&copy, 0, sizeof copy);
  return &copy;
}

pid_t program_pid(void) {
  AWAIT(*file_text(scratch_path("pid")));
  return (pid_t)strtol(file_text(scratch_path("pid")), NULL, 10);
}

void assert_program_is_gone(void) { assert_int_equal(kill(program_pid(), 0), -1); }

int program_line(const char *mark) { return line_marked("tests/standin/program.c", mark); }

pid_t start_standin_job(const char *mode) {
  const pid_t job = JOB(PROGRAM, LIBRARY, mode);
  if (strcmp(mode, "late") == 0)
    program_pid();
  else
    AWAIT(read_board()->launch_depth);
  return job;
}

void assert_standin_job_finishes(pid_t job) {
  allow("start");
  allow("go");
  const Ran ran = job_finish(job);
  assert_string_equal(ran.out, "kernel done\n");
  assert_int_equal(ran.status, 0);
}
