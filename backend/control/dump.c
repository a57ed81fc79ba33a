#include "backend/control/dump.h"

#include <jansson.h>

#include "backend/analysis/catches/stored_checks.h"
#include "backend/analysis/records/stored.h"
#include "backend/base/file.h"
#include "backend/control/dump_damage.h"
#include "backend/control/stop_report.h"
#include "backend/target/core/core.h"

// The driver has written the warps' real pcs, which may lie in a check's new code.
static void hide_checks(Inferior *inferior, Catches *catches) {
  Detours *detours = &inferior->target->detours;
  json_auto_t *packed = records_load_checks(inferior->target->file);
  checks_unpack(packed, detours, catches);
  if (detours->list.count) inferior->gpu = detours_hide_all(detours, inferior->gpu);
}

bool dump_open(Inferior *inferior, const char *path, Error *error) {
  inferior->target = core_open(path, inferior->progress, error);
  if (!inferior->target) return false;
  inferior->is_core = true;

  AUTO_FREE char *directory = path_directory(path);
  inferior->saved_sass = xformat("%s/sass", directory);
  sources_look_beside(inferior->sources, path);

  program_update(&inferior->program, inferior->target);
  inferior->gpu = inferior->target->reads->state(inferior->target, error);
  AUTO_FREE Catches catches = {0};
  hide_checks(inferior, &catches);
  if (!catches.count) inferior_mark_own_faults(inferior, false);
  if (catches.count && gpu_state_find(inferior->gpu, catches.items->thread).warp)
    report_catches(inferior, NULL, &catches);
  else
    report_dump(inferior);
  report_dump_damage(inferior);
  return true;
}
