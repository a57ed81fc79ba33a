#include "tests/support/job.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/target/host/process.h"

int64_t patience_deadline(void) {
  const char *seconds = getenv("GPUTUI_TEST_PATIENCE");
  return now_ms() + 1000 * (seconds ? strtol(seconds, NULL, 10) : 40);
}

static const char *output_path(pid_t job) { return scratch_path(format("job-%d", job)); }

pid_t job_start(const char *const *arguments) {
  scratch_path("");
  const pid_t pid = fork();
  if (pid) return pid;
  const int output = open(output_path(getpid()), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execvp(arguments[0], (char *const *)arguments);
  _exit(127);
}

const char *file_text(const char *path) {
  AUTO_FREE Text text = {0};
  Error ignored;
  file_read_text(path, &text, &ignored);
  return format("%s", text_string(&text));
}

const char *job_output(pid_t job) { return file_text(output_path(job)); }

Ran job_finish(pid_t job) {
  int status = 0;
  for (const int64_t deadline = patience_deadline(); waitpid(job, &status, WNOHANG) == 0; poll(NULL, 0, 2)) {
    if (now_ms() <= deadline) continue;
    const char *state = file_text(format("/proc/%d/status", job));
    kill(job, SIGKILL);
    FAIL_TEST("the job did not end:\n%s\n%.200s", job_output(job), state);
  }
  return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), job_output(job), ""};
}

int line_marked(const char *path, const char *mark) {
  const char *text = file_text(path), *found = strstr(text, format(" %s\n", mark));
  if (!found) FAIL_TEST("%s has no line marked %s", path, mark);
  int line = 1;
  for (; text < found; text++) line += *text == '\n';
  return line;
}

bool is_traced(pid_t pid) { return process_status(pid, "TracerPid", 10); }

// Never 0, which kill would take for the whole process group.
pid_t tracer_of(pid_t pid) {
  pid_t tracer;
  AWAIT((tracer = (pid_t)process_status((pid_t)process_status(pid, "TracerPid", 10), "Tgid", 10)) > 0);
  return tracer;
}

bool has_ended(pid_t pid) {
  const char *status = file_text(format("/proc/%d/status", pid));
  return !*status || strstr(status, "State:\tZ");
}
