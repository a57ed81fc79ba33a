#include "tests/support/pythons.h"

#include <signal.h>

#include "backend/target/host/python/layout.h"

typedef struct {
  bool is_sought;
  const char *path;  // NULL if there is none
  int minor;
} Found;

static Found found[NEWEST_PYTHON + 1];

// What is on the PATH may be a version manager's script, and one that has no such version.
static Found ask(const char *program) {
  const Ran ran =
      RUN("env", program, "-Sc", "import sys; print(sys.version_info[1], sys.executable, end='')");
  char *rest;
  const int minor = (int)strtol(ran.out, &rest, 10);
  const bool is_usable = ran.status == 0 && minor >= OLDEST_PYTHON && minor <= NEWEST_PYTHON;
  return (Found){.is_sought = true, .path = is_usable ? skip_spaces(rest) : NULL, .minor = minor};
}

static const char *find_python(int minor) {
  Found *python = &found[minor];
  const char *folder = getenv("GPUTUI_PYTHONS");
  if (python->is_sought) return python->path;
  if (minor == SYSTEM_PYTHON)
    *python = ask("/usr/bin/python3");
  else if (folder)
    *python = ask(format("%s/3.%d/bin/python3.%d", folder, minor, minor));
  if (!python->path && minor != SYSTEM_PYTHON) *python = ask(format("python3.%d", minor));
  return python->path;
}

const char *need_python(int minor) {
  const char *python = find_python(minor);
  if (python) return python;
  if (minor == SYSTEM_PYTHON)
    print_message("skipped: /usr/bin/python3 is missing, or of a version that gputui does not read\n");
  else
    print_message("skipped: there is no python3.%d on the PATH or under GPUTUI_PYTHONS\n", minor);
  skip();
  abort();
}

const char *need_any_python(void) {
  for (int minor = NEWEST_PYTHON; minor >= OLDEST_PYTHON; minor--)
    if (find_python(minor)) return find_python(minor);
  return need_python(SYSTEM_PYTHON);
}

int python_minor(const char *python) {
  for (size_t at = 0; at < COUNT_OF(found); at++)
    if (same_text(found[at].path, python)) return found[at].minor;
  FAIL_TEST("%s is none of the interpreters that were found", python);
}

void scene_await(pid_t job) {
  AWAIT(strstr(job_output(job), "ready\n") || has_ended(job));
  if (has_ended(job)) FAIL_TEST("the scene has ended: %s", job_output(job));
}

pid_t scene_start(const char *python, const char *scene) {
  const pid_t job = JOB(python, "-BS", SCENES, scene, scratch_path(""));
  scene_await(job);
  return job;
}

void scene_end(pid_t job) {
  kill(job, SIGKILL);
  job_finish(job);
}

const char *attached_to(pid_t job) { return format("--timeout=60|-p|%d", job); }
