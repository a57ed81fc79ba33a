// Programs that run beside the test, and ways to wait for what they do.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "backend/base/progress.h"
#include "tests/support/test.h"

// Its standard output and error go together to a file. Any process may trace it. It dies with the test.
pid_t job_start(const char *const *arguments);
#define JOB(...) job_start((const char *const[]){__VA_ARGS__, NULL})
// What it has printed so far.
const char *job_output(pid_t job);
// Waits for it to end.
Ran job_finish(pid_t job);

// Empty if it cannot be read.
const char *file_text(const char *path);
// The number of the line that ends in the comment `mark`.
int line_marked(const char *path, const char *mark);
bool is_traced(pid_t pid);
// The process that traces it.
pid_t tracer_of(pid_t pid);
bool has_ended(pid_t pid);

int64_t patience_deadline(void);
#define AWAIT(condition)                                                             \
  for (const int64_t deadline = patience_deadline(); !(condition); poll(NULL, 0, 2)) \
    if (now_ms() > deadline) FAIL_TEST("%s:%d: this never came true: %s", __FILE__, __LINE__, #condition)
