// Findings about permission to use ptrace: on a child, and on a process that is running already.
#include "backend/doctor/judge.h"

static const char *how_to_get_capability(const Facts *facts) {
  return facts->container ? "Start the container with --cap-add=SYS_PTRACE, and run gputui as root in it."
                          : "Run gputui as root, or launch the program under gputui.";
}

static void judge_own_child(const Judge *judge) {
  static const char check[] = "Tracing";
  const Facts *facts = judge->facts;
  const ChildRun *run = &facts->trace_run;
  const char *remedy = facts->container || facts->has_seccomp_filter
                           ? "Allow ptrace in the container or sandbox: in Docker, pass --cap-add=SYS_PTRACE."
                           : "Do not run gputui under another tracer. Otherwise, look for a security policy, "
                             "such as SELinux's deny_ptrace.";
  if (facts->yama_scope >= 3)
    judge_add(judge, check, LEVEL_PROBLEM, "Set it lower under /etc/sysctl.d, and reboot.",
              "kernel.yama.ptrace_scope is %d, which forbids all tracing.", facts->yama_scope);
  else if (facts->yama_scope == 2 && !facts->has_ptrace_capability)
    judge_add(judge, check, LEVEL_PROBLEM,
              facts->container ? how_to_get_capability(facts)
                               : "Run gputui as root, or run `sudo sysctl kernel.yama.ptrace_scope=0`.",
              "kernel.yama.ptrace_scope is 2, so even a launch needs CAP_SYS_PTRACE, which gputui lacks.");
  else if (run->end == CHILD_UNSTARTED || facts->trace.fork_errno)
    judge_add(judge, check, LEVEL_PROBLEM,
              "See that /proc is mounted, and raise `ulimit -u` and `ulimit -n`.",
              "gputui cannot start a process: %s.",
              strerror(run->end == CHILD_UNSTARTED ? run->code : facts->trace.fork_errno));
  else if (facts->trace.trace_errno)
    judge_add(judge, check, LEVEL_PROBLEM, remedy, "gputui cannot trace its own child: %s.",
              strerror(facts->trace.trace_errno));
  else if (run->end == CHILD_FINISHED)
    judge_add(judge, check, LEVEL_OK, NULL, "gputui can trace a program that it launches.");
  else if (run->end != CHILD_NOT_RUN)
    judge_add(judge, check, LEVEL_PROBLEM, remedy, "The test of ptrace %s.", child_end_label(run).text);
}

void judge_tracing(const Judge *judge) {
  const Facts *facts = judge->facts;
  const ProcessFacts *process = &facts->process;
  judge_own_child(judge);
  if (facts->yama_scope == 1 && !facts->has_ptrace_capability && !process->is_descendant &&
      !process->is_traced_by_us)
    judge_add(
        judge, "Attaching", process->pid ? LEVEL_PROBLEM : LEVEL_WARNING,
        facts->container
            ? how_to_get_capability(facts)
            : "Launch the program under gputui, have it call prctl(PR_SET_PTRACER), run gputui as root, "
              "or run `sudo sysctl kernel.yama.ptrace_scope=0`.",
        "kernel.yama.ptrace_scope is 1, so attaching needs CAP_SYS_PTRACE, which gputui lacks.");
}

void judge_process(const Judge *judge) {
  static const char check[] = "Process";
  const Facts *facts = judge->facts;
  const ProcessFacts *process = &facts->process;
  const pid_t pid = process->pid;
  if (!process->exists)
    judge_add(judge, check, LEVEL_PROBLEM,
              facts->container
                  ? "Find its number with `ps` in this container; the host numbers it differently."
                  : "Find its number with `ps`.",
              "There is no process %d.", pid);
  else if (process->is_zombie)
    judge_add(judge, check, LEVEL_PROBLEM, "Launch the program again.", "Process %d has already ended.", pid);
  else if (process->is_self)
    judge_add(judge, check, LEVEL_PROBLEM, "Name another process.", "Process %d is gputui itself.", pid);
  else if (process->tracer && !process->is_traced_by_us)
    judge_add(judge, check, LEVEL_PROBLEM, "Detach that tool first: a process can have only one tracer.",
              "Process %d is already traced by %s (process %d).", pid,
              process->tracer_name ? process->tracer_name : "another tool", process->tracer);
  else if (facts->has_ptrace_capability || process->is_traced_by_us)
    return;
  else if (process->is_foreign)
    judge_add(judge, check, LEVEL_PROBLEM,
              facts->container ? how_to_get_capability(facts) : "Run gputui as that user, or as root.",
              "Process %d belongs to another user or group (uid %u), and gputui lacks CAP_SYS_PTRACE.", pid,
              process->owner);
  else if (process->is_privileged)
    judge_add(judge, check, LEVEL_PROBLEM, how_to_get_capability(facts),
              "Process %d is privileged or not dumpable, and gputui lacks CAP_SYS_PTRACE.", pid);
}
