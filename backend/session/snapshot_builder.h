// Takes snapshots of a debugger, for what the screen has asked to see.
#pragma once

#include "backend/control/debugger.h"
#include "backend/session/history.h"
#include "backend/session/snapshot.h"

// All zeros is a new one.
typedef struct {
  History history;
  const Snapshot *last;
  // A section that could not be disassembled is not tried again until the next stop.
  const CodeSection *failed_section;
  uint64_t failed_at_stop;
  Error failure;
  size_t catalogued_modules;
} SnapshotBuilder;

// The caller releases the snapshot's arena. Unless `may_disassemble`, SASS that has yet to be made is left
// out.
const Snapshot *snapshot_build(SnapshotBuilder *builder, Debugger *debugger, const ViewRequest *request,
                               uint64_t served, bool may_disassemble);
// For snapshot_build. It reads all of the program's code, and is made again only when there is more.
void add_catalogue(SnapshotBuilder *builder, Inferior *inferior, Snapshot *snapshot);
bool snapshot_awaits_sass(const Snapshot *snapshot);
void snapshot_builder_deinit(SnapshotBuilder *builder);
