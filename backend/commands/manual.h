// What there is to know about each command beyond its summary. `help`, docs/commands.md and the man page are
// all made from this.
#pragma once

#include "backend/commands/command_table.h"

typedef struct {
  const char *name;     // as in the command table, in full
  const char *details;  // sentences, with `code` in backquotes
  const char *example;
  const char *fields;  // of its JSON, in the same notation
} ManualEntry;

typedef struct {
  const char *title;
  const ManualEntry *entries;
  size_t count;
} ManualChapter;

extern const ManualChapter manual[];
extern const size_t manual_chapter_count;

const Command *manual_command(const ManualEntry *entry);
// The summary as a sentence, and the details. The caller frees it.
char *manual_description(const ManualEntry *entry);
