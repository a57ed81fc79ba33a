#include "backend/control/dump_damage.h"

#include "backend/control/focus.h"
#include "backend/values/variables.h"

enum { MOST_MODULES_TOLD = 10 };

static void amend_stop(Inferior *inferior, TargetLoss loss) {
  Stop *stop = arena_copy(inferior->stop->arena, inferior->stop, 1, sizeof *stop);
  // With threads missing, neither "no fault" nor "the warp has exited" can be claimed.
  if (loss.lacks_threads && stop->reason == STOP_INTERRUPT) stop_set_kind(stop, STOPPED_WITH_NO_FAULT_LEFT);
  if (loss.lacks_threads && stop->reason == STOP_FAULT && !stop->has_thread) {
    stop->remark = "The warp that faulted is not in what is left.";
    inferior_set_conclusion(inferior, NULL);
  }
  stop->remark = arena_format(stop->arena, "%s%s%s", loss.remark, stop->remark ? " " : "",
                              stop->remark ? stop->remark : "");
  inferior->stop = stop;
}

// Debug information is read on first use, so damage shows only once something has asked for it.
static void read_focused_variables(Inferior *inferior) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return;
  free(frame_variables(&focused.context).items);
}

void report_dump_damage(Inferior *inferior) {
  const TargetLoss loss = inferior->target->loss;
  if (loss.remark) {
    amend_stop(inferior, loss);
    inferior_notice(inferior, "%s", loss.remark);
  }
  read_focused_variables(inferior);
  report_module_damage(inferior);
}

void report_module_damage(Inferior *inferior) {
  Error damage;
  for (int told = 0; told < MOST_MODULES_TOLD && program_next_damage(&inferior->program, &damage); told++)
    inferior_notice(inferior, "%s", damage.message);
}
