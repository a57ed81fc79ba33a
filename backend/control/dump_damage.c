#include "backend/control/dump_damage.h"

#include "backend/target/core/core.h"
#include "backend/values/variables.h"

enum { MOST_MODULES_TOLD = 10 };

static void amend_stop(Debugger *debugger, CoreLoss loss) {
  Stop *stop = arena_copy(debugger->stop->arena, debugger->stop, 1, sizeof *stop);
  // With threads missing, neither "no fault" nor "the warp has exited" can be claimed.
  if (loss.lacks_threads && stop->reason == STOP_INTERRUPT) stop->headline = "no fault in what is left";
  if (loss.lacks_threads && stop->reason == STOP_FAULT && !stop->has_thread)
    stop->remark = "The warp that faulted is not in what is left.";
  stop->remark = arena_format(stop->arena, "%s%s%s", loss.remark, stop->remark ? " " : "",
                              stop->remark ? stop->remark : "");
  debugger->stop = stop;
}

// Debug information is read on first use, so damage shows only once something has asked for it.
static void read_focused_variables(Debugger *debugger) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, debugger, &ignored)) return;
  free(frame_variables(&focused.context).items);
}

void report_dump_damage(Debugger *debugger) {
  const CoreLoss loss = core_loss(debugger->target);
  if (loss.remark) {
    amend_stop(debugger, loss);
    debugger_notice(debugger, "%s", loss.remark);
  }
  read_focused_variables(debugger);
  report_module_damage(debugger);
}

void report_module_damage(Debugger *debugger) {
  Error damage;
  for (int told = 0; told < MOST_MODULES_TOLD && program_next_damage(&debugger->program, &damage); told++)
    debugger_notice(debugger, "%s", damage.message);
}
