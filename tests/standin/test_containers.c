// A job's own files are used, wherever they are and whatever has become of them.
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/control/identity.h"
#include "backend/target/host/library.h"
#include "backend/target/host/process.h"
#include "tests/support/container.h"
#include "tests/support/standin.h"

// As root, gputui could open any mapping's file. This takes that right away.
static Ran visit_as_user(pid_t job) {
  const char *const words[] = {"setpriv", "--bounding-set=-all,+sys_ptrace,+dac_override",
                               gputui(),  "--batch",
                               "-ex",     "thread apply all bt",
                               "-p",      format("%d", job),
                               NULL};
  return run("", geteuid() == 0 ? words : words + 2);
}

static void assert_visits(pid_t job) {
  AWAIT(read_board()->launch_depth);
  const Ran visits[] = {RUN(gputui(), "--batch", "-ex", "thread apply all bt", "-p", format("%d", job)),
                        visit_as_user(job)};
  for (size_t at = 0; at < COUNT_OF(visits); at++) {
    assert_int_equal(visits[at].status, 0);
    assert_contains(visits[at].out, "nanosleep in libc.so.6");
    assert_contains(visits[at].out, "cuCtxSynchronize");
    assert_contains(visits[at].out, "__libc_start_main");
  }
  assert_int_equal(read_board()->detaches, 2);
}

static const char *copy_of(const char *file, const char *name) {
  assert_int_equal(RUN("cp", file, scratch_path(name)).status, 0);
  return scratch_path(name);
}

TEST(a_job_with_another_c_library_at_the_usual_path) {
  NEED_NAMESPACES();
  AUTO_ARENA Arena *arena = arena_create();
  serve("partial_warp", "gated", "");
  const pid_t job = JOB_WITH_MOUNT(make_other_libc(scratch_path("other")), usual_libc(), PROGRAM, LIBRARY);
  assert_visits(job);
  AUTO_FREE char *driver = realpath(LIBRARY, NULL);
  assert_string_equal(library_lookup(job, "libcuda.so", arena).path, driver);
  assert_standin_job_finishes(job);
}

TEST(a_program_and_its_source_are_the_jobs_own) {
  NEED_NAMESPACES();
  const char *inside = scratch_path("inside"), *outside = scratch_path("outside"),
             *program = scratch_path("outside/app");
  assert_int_equal(mkdir(inside, 0700) || mkdir(outside, 0700), 0);
  const char *source =
      scratch_file("outside/app.c",
                   "#include <unistd.h>\nvoid again(void) {\n  usleep(999);\n}\nint main(void) { write(1, "
                   "\"on\", 2); for (int i = 0; i < 60000; i++) again(); }\n");
  assert_int_equal(RUN("cc", "-g", "-o", program, source).status, 0);
  assert_int_equal(RUN("mv", program, source, inside).status, 0);
  scratch_file("outside/app.c", "not\nthe\nsource\n");
  const pid_t job = JOB_WITH_MOUNT(inside, outside, program);
  AWAIT(*job_output(job));
  Identity identity = identity_of_process(job);
  assert_string_equal(identity.program, program);
  identity_deinit(&identity);
  copy_of("/bin/true", "outside/app");
  const Ran ran = RUN(gputui(), "--batch", "-ex", "break app.c:3", "-ex", "continue", "-ex", "kill", "-p",
                      format("%d", job));
  assert_contains(ran.out, "in again at app.c:3");
  assert_contains(ran.out, "usleep(999)");
  job_finish(job);
}

TEST(a_job_in_a_chroot) {
  NEED_NAMESPACES();
  serve("partial_warp", "gated", "");
  assert_int_equal(mkdir(scratch_path("jail"), 0700), 0);
  const pid_t job = JOB(
      "unshare", "-m", "sh", "-c",
      "mount --rbind / \"$0\" && mount --bind \"$1\" \"$0$2\" && exec chroot \"$0\" \"$PWD/$3\" \"$PWD/$4\"",
      scratch_path("jail"), make_other_libc(scratch_path("other")), usual_libc(), PROGRAM, LIBRARY);
  assert_visits(job);
  assert_standin_job_finishes(job);
}

TEST(a_c_library_that_was_replaced_and_a_program_that_was_deleted) {
  serve("partial_warp", "gated", "");
  assert_int_equal(mkdir(scratch_path("lib"), 0700), 0);
  const char *libc = make_other_libc(scratch_path("lib/libc.so.6")), *program = copy_of(PROGRAM, "program");
  const pid_t job = JOB("env", format("LD_LIBRARY_PATH=%s", scratch_path("lib")), program, LIBRARY);
  AWAIT(read_board()->launch_depth);
  assert_int_equal(rename(copy_of(usual_libc(), "new"), libc) || unlink(program), 0);
  assert_visits(job);
  assert_contains(visit_as_user(job).out, format("run_kernel at program.c:%d", program_line("LAUNCH")));
  assert_standin_job_finishes(job);
}

TEST(a_driver_that_cannot_be_had_is_refused_and_the_job_runs_on) {
  serve("partial_warp", "gated", "");
  const char *driver = copy_of(LIBRARY, "libcuda.so.1");
  const pid_t job = JOB(PROGRAM, driver);
  AWAIT(read_board()->launch_depth);
  assert_int_equal(rename(copy_of(LIBRARY, "new"), driver), 0);
  const Ran ran = visit_as_user(job);
  assert_int_equal(ran.status, 2);
  assert_contains(ran.err, "has been deleted or replaced");
  assert_contains(ran.err, "Nothing in process");
  assert_int_equal(read_board()->attaches, 0);
  assert_standin_job_finishes(job);
}

RUN_TESTS(T(a_job_with_another_c_library_at_the_usual_path), T(a_program_and_its_source_are_the_jobs_own),
          T(a_job_in_a_chroot), T(a_c_library_that_was_replaced_and_a_program_that_was_deleted),
          T(a_driver_that_cannot_be_had_is_refused_and_the_job_runs_on))
