// The rows of the pane of launches.
#include "backend/analysis/records/launch_match.h"
#include "backend/control/focus.h"
#include "backend/control/recording.h"
#include "backend/session/tables.h"
#include "backend/symbols/demangle.h"

enum { MOST_ROWS = 500 };

static LaunchRow row_of(Sources *sources, const RecordedLaunch *launch, Arena *arena) {
  const CallSite site = call_site(sources, &launch->event);
  AUTO_FREE char *name = launch->symbol ? demangle_name(launch->symbol) : NULL;
  AUTO_FREE Text origin = {0};
  if (site.frame) call_site_add_place(&origin, site.frame);
  const SourceLine place = site.frame ? site.frame->place : (SourceLine){0};
  return (LaunchRow){.kind = launch->kind,
                     .function = arena_strdup(arena, name),
                     .grid_dim = launch->grid_dim,
                     .block_dim = launch->block_dim,
                     .origin = arena_strdup(arena, site.frame ? origin.data : "?"),
                     .site = site.kind,
                     .place = {arena_strdup(arena, place.file), place.line}};
}

static LaunchMatch match_focus(Inferior *inferior, const Records *records) {
  Thread thread = {0};
  Error ignored;
  const bool has_thread = inferior_focused_thread(inferior, &thread, &ignored);
  const Function *kernel =
      has_thread ? program_locate(&inferior->program, thread.grid->entry).function : NULL;
  return launch_match(records, inferior_inspector(inferior), kernel, thread);
}

void add_launch_rows(Inferior *inferior, Detail *detail) {
  const Records *records = recording_read(inferior);
  LaunchTable *table = ARENA_NEW(detail->arena, LaunchTable, 1);
  detail->launches = table;
  if (!records) {
    table->problem =
        arena_format(detail->arena, "There are no records: %s.", inferior->recording.absence.message);
    return;
  }

  // The host may be far ahead of the GPU, and the kernel in focus must be among the rows.
  AUTO_LAUNCH_MATCH LaunchMatch match = match_focus(inferior, records);
  size_t first = records->launches.count - MIN(records->launches.count, MOST_ROWS);
  if (match.count) first = MIN(first, (size_t)(match.launches[0] - records->launches.items));
  LaunchRow *rows = ARENA_NEW(detail->arena, LaunchRow, records->launches.count - first);
  for (size_t at = first; at < records->launches.count; at++) {
    const RecordedLaunch *launch = &records->launches.items[at];
    LaunchRow *row = &rows[table->count++];
    *row = row_of(inferior->sources, launch, detail->arena);
    for (size_t which = 0; which < match.count; which++) row->fits_focus |= match.launches[which] == launch;
  }
  table->rows = rows;
  table->earlier = first + records->lost.launches + records->lost.captures;
}
