// Facts about a process that is to be attached to.
#include <sys/stat.h>

#include "backend/base/text.h"
#include "backend/doctor/facts.h"
#include "backend/doctor/system_files.h"
#include "backend/target/host/process.h"

enum { MOST_ANCESTORS = 1024 };

static const char *status_of(SystemFiles files, pid_t pid) {
  return system_read(files, label_format("/proc/%d/status", pid).text);
}

// Tracing needs the real, effective and saved ids all to be the tracer's real one.
static bool ids_differ(const char *ours, const char *theirs, const char *name) {
  const char *at = status_field(theirs, name);
  for (int i = 0; i < 3; i++) {
    char *end;
    if (strtoull(at, &end, 10) != status_number(ours, name, 10)) return true;
    at = end;
  }
  return false;
}

static bool descends_from(SystemFiles files, const char *status, pid_t ancestor) {
  for (int depth = 0; status && depth < MOST_ANCESTORS; depth++) {
    const pid_t parent = (pid_t)status_number(status, "PPid", 10);
    if (parent == ancestor) return true;
    status = parent ? status_of(files, parent) : NULL;
  }
  return false;
}

// The files of a process that is not dumpable belong to root, whoever runs it.
static bool is_undumpable(SystemFiles files, pid_t pid, uid_t owner) {
  struct stat memory;
  return stat(system_path(files, label_format("/proc/%d/mem", pid).text), &memory) == 0 &&
         memory.st_uid != owner;
}

void facts_add_process(Facts *facts, const char *root, pid_t pid) {
  const SystemFiles files = {facts->arena, root};
  const char *ours = system_read(files, "/proc/self/status"), *theirs = status_of(files, pid);
  ProcessFacts *process = &facts->process;
  *process = (ProcessFacts){.pid = pid, .exists = theirs};
  if (!theirs) return;
  const pid_t self = (pid_t)status_number(ours, "Tgid", 10);
  process->is_zombie = *status_field(theirs, "State") == 'Z' && status_number(theirs, "Threads", 10) <= 1;
  process->is_self = (pid_t)status_number(theirs, "Tgid", 10) == self;
  process->is_descendant = descends_from(files, theirs, self);
  process->owner = (uid_t)status_number(theirs, "Uid", 10);
  process->is_foreign = ids_differ(ours, theirs, "Uid") || ids_differ(ours, theirs, "Gid");
  process->is_privileged = (status_number(theirs, "CapPrm", 16) & ~status_number(ours, "CapPrm", 16)) ||
                           is_undumpable(files, pid, process->owner);
  // The kernel names the tracing thread, but it is a process that the user can end.
  const pid_t thread = (pid_t)status_number(theirs, "TracerPid", 10);
  if (!thread) return;
  const pid_t tracer = (pid_t)status_number(status_of(files, thread), "Tgid", 10);
  process->tracer = tracer ? tracer : thread;
  process->is_traced_by_us = tracer == self;
  process->tracer_name = system_read(files, label_format("/proc/%d/comm", process->tracer).text);
}
