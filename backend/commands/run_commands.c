// Commands that move the program, and the stop that they report.
#include "backend/base/file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/run/lifetime.h"
#include "backend/control/run/run_control.h"
#include "backend/target/live/live.h"

// This comes before any complaint about the dump or the arguments, since mending those would not help.
static bool host_can_run(const Call *call) {
  return !live_refusal() || FAIL(call->error, "%s", live_refusal());
}

bool handle_run(const Call *call) {
  return host_can_run(call) && (!*call->arguments || set_arguments(call)) &&
         lifetime_run(call->debugger->inferior, call->variant == RUN_TO_FIRST_KERNEL, call->error);
}
bool handle_continue(const Call *call) { return run_continue(call->debugger->inferior, call->error); }

bool handle_interrupt(const Call *call) { return run_interrupt(call->debugger->inferior, call->error); }
bool handle_kill(const Call *call) { return lifetime_kill(call->debugger->inferior, call->error); }

// Its trait does the work.
bool handle_quit(const Call *call) { return call; }

bool handle_attach(const Call *call) {
  if (!host_can_run(call)) return false;
  const Stop *stop = call->debugger->inferior->stop;
  uint64_t pid = stop && stop->reason == STOP_DETACH ? (uint64_t)stop->process : 0;
  if ((*call->arguments && !parse_number(call->arguments, &pid)) || !pid || pid > INT32_MAX)
    return FAIL(call->error, "Give the number of a process.");
  return lifetime_attach(call->debugger->inferior, (pid_t)pid, call->error);
}

bool handle_detach(const Call *call) { return lifetime_detach(call->debugger->inferior, call->error); }

bool handle_save_dump(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name the file to write.");
  AUTO_FREE char *path = path_for_this_rank(call->arguments);
  if (!run_save_dump(call->debugger->inferior, path, call->error)) return false;
  json_put(call->fields, "file", json_of_text(path));
  text_printf(call->text, "Saved %s.\n", path);
  return true;
}

static void put_stop(json_t *fields, const Stop *stop) {
  static const char *const reasons[] = {"breakpoint", "step",   "fault", "signal", "interrupt",
                                        "exit",       "detach", "catch", "watch"};
  json_put(fields, "reason", json_string(reasons[stop->reason]));
  json_put_place(fields, stop->function, stop->place);
  json_put(fields, "stopped_line", json_of_line(stop->stopped_line));
  json_put(fields, "block", stop->has_thread ? json_of_dim3(stop->thread.block) : json_null());
  json_put(fields, "thread", stop->has_thread ? json_of_dim3(stop->thread.thread) : json_null());
  json_put(fields, "exit_code",
           stop->reason == STOP_EXIT && !stop->signal ? json_integer(stop->exit_code) : json_null());
  json_put(fields, "signal", json_of_text(stop->signal ? signal_label(stop->signal).text : NULL));
  json_put(fields, "breakpoint", stop->breakpoint ? json_of_count(stop->breakpoint) : json_null());
  json_put(fields, "fault", json_of_text(stop->reason == STOP_FAULT ? stop->headline : NULL));
  json_put(fields, "host_thread",
           stop->host_thread ? json_of_count((uint64_t)stop->host_thread) : json_null());
  if (stop->returned) json_put(fields, "returned", json_of_text(stop->returned));
  if (stop->reason == STOP_WATCH) {
    json_put(fields, "old", json_of_text(stop->old_value));
    json_put(fields, "new", json_of_text(stop->new_value));
  }
  json_put(fields, "note", json_of_text(stop->remark));
}

bool describe_stop(const Call *call) {
  Debugger *debugger = call->debugger;
  const Stop *stop = debugger->inferior->stop;
  AUTO_ARENA Arena *arena = arena_create();
  put_stop(call->fields, stop);
  text_printf(call->text, "%s: %s",
              stop->reason == STOP_EXIT     ? "The program has ended"
              : stop->reason == STOP_DETACH ? "Detached"
              : stop->reason == STOP_FAULT  ? "Fault"
              : stop->reason == STOP_CATCH  ? "Caught"
                                            : "Stopped",
              stop->headline);
  if (stop->function) text_printf(call->text, ", in %s", function_text(arena, stop->function));
  if (stop->place.file) text_printf(call->text, " at %s", place_text(arena, stop->place));
  if (stop_is_failure(stop) && stop->stopped_line && stop->stopped_line != stop->place.line)
    text_printf(call->text, " (stopped on line %u)", stop->stopped_line);
  if (stop->host_thread && !stop->has_thread) text_add(call->text, ", on the host");
  if (stop->has_thread) {
    text_add(call->text, ", ");
    text_add_rank(call->text, debugger);
    text_add_thread(call->text, gpu_state_grid(debugger->inferior->gpu, stop->thread), stop->thread);
  }
  text_add(call->text, "\n");
  describe_source_line(call, stop->place);
  if (stop->remark && !stop->failed) text_printf(call->text, "%s\n", stop->remark);
  if (stop->has_thread || stop->host_thread) describe_displays(call);
  return !stop->failed || FAIL(call->error, "%s", stop->remark);
}

bool handle_info_program(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  if (inferior->state != RUN_EXITED && !inferior_need_stop(inferior, call->error)) return false;
  describe_stop(call);
  return true;
}
