// Commands that move the program, and the stop that they report.
#include "backend/base/file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/run_control.h"
#include "backend/control/stop_report.h"

bool handle_run(const Call *call) {
  return run_start(call->debugger, call->variant == RUN_TO_FIRST_KERNEL, call->error);
}
bool handle_continue(const Call *call) { return run_continue(call->debugger, call->error); }
bool handle_step(const Call *call) { return run_step(call->debugger, (StepKind)call->variant, call->error); }
bool handle_interrupt(const Call *call) { return run_interrupt(call->debugger, call->error); }
bool handle_kill(const Call *call) { return run_kill(call->debugger, call->error); }

bool handle_save_dump(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name the file to write.");
  AUTO_FREE char *path = path_for_this_rank(call->arguments);
  if (!run_save_dump(call->debugger, path, call->error)) return false;
  json_put(call->fields, "file", json_of_text(path));
  text_printf(call->text, "Saved %s.\n", path);
  return true;
}

static void put_stop(json_t *fields, const Stop *stop) {
  static const char *const reasons[] = {"breakpoint", "step", "fault", "signal", "interrupt", "exit"};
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
  json_put(fields, "note", json_of_text(stop->remark));
}

bool describe_stop(const Call *call) {
  Debugger *debugger = call->debugger;
  const Stop *stop = debugger->stop;
  AUTO_ARENA Arena *arena = arena_create();
  put_stop(call->fields, stop);
  text_printf(call->text, "%s: %s",
              stop->reason == STOP_EXIT    ? "The program has ended"
              : stop->reason == STOP_FAULT ? "Fault"
                                           : "Stopped",
              stop->headline);
  if (stop->function) text_printf(call->text, ", in %s", stop->function);
  if (stop->place.file) text_printf(call->text, " at %s", place_text(arena, stop->place));
  if (stop->reason == STOP_FAULT && stop->stopped_line && stop->stopped_line != stop->place.line)
    text_printf(call->text, " (stopped on line %u)", stop->stopped_line);
  if (stop->has_thread) {
    text_add(call->text, ", ");
    text_add_thread(call->text, gpu_state_grid(debugger->gpu, stop->thread), stop->thread);
  }
  text_add(call->text, "\n");
  describe_source_line(call, stop->place);
  if (stop->remark && !stop->failed) text_printf(call->text, "%s\n", stop->remark);
  if (stop->has_thread) describe_displays(call);
  return !stop->failed || FAIL(call->error, "%s", stop->remark);
}

bool handle_info_program(const Call *call) {
  const Debugger *debugger = call->debugger;
  if (debugger->state != RUN_EXITED && !debugger_need_stop(debugger, call->error)) return false;
  describe_stop(call);
  return true;
}
