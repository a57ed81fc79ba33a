#include "backend/control/dump.h"

#include "backend/base/file.h"
#include "backend/control/dump_damage.h"
#include "backend/control/stop_report.h"
#include "backend/target/core/core.h"

bool dump_open(Inferior *inferior, const char *path, Error *error) {
  inferior->target = core_open(path, inferior->progress, error);
  if (!inferior->target) return false;
  inferior->is_core = true;

  AUTO_FREE char *directory = path_directory(path);
  inferior->saved_sass = xformat("%s/sass", directory);
  sources_look_beside(inferior->sources, path);

  program_update(&inferior->program, inferior->target);
  inferior->gpu = inferior->target->reads->state(inferior->target, error);
  inferior_mark_own_faults(inferior, false);
  report_dump(inferior);
  report_dump_damage(inferior);
  return true;
}
