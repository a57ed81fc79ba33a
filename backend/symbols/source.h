// Finds and reads source files. A SourceText never changes, and lives as long as its arena is held.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/error.h"

// `file` is NULL and `line` 0 for code with no line information.
typedef struct {
  const char *file;
  uint32_t line;
} SourceLine;

typedef struct {
  Arena *arena;
  const char *path;          // as the debug information has it
  const char *const *lines;  // in UTF-8, without line ends
  size_t count;
  const char *problem;  // why there are no lines, or NULL
  const char *note;     // a sentence, if some of its bytes could not be decoded; else NULL
  // Of the file that was read.
  const char *found;
  uint64_t modified;
} SourceText;

typedef struct {
  char *from, *to;
} SourceMapping;

// What the user has said of a file or a folder: see owner.h.
typedef struct {
  char *path;
  bool is_library;
} OwnerRule;

// All zeros is an empty one.
typedef struct {
  VEC(SourceMapping) mappings;
  VEC(OwnerRule) owner_rules;
  Strings directories;   // where a file that has moved is looked for
  int process;           // if not 0, one whose files come first, since it may be in a container
  const char *encoding;  // of the files with no byte order mark, or NULL for UTF-8; not owned
  VEC(const SourceText *) loaded;
  // For control/stale_sources.c: how many of those it has seen, and what it has warned of.
  size_t checked;
  Strings doubted;
} Sources;

// Takes "OLD=NEW".
bool sources_add_mapping(Sources *sources, const char *rule, Error *error);
void sources_map(Sources *sources, const char *from, const char *to);
// Those from this folder, or for NULL all. Returns whether there were any.
bool sources_remove_mappings(Sources *sources, const char *from);
// Where the mapping puts the file, or NULL if it is for another folder. The caller frees it.
char *source_mapping_apply(const SourceMapping *mapping, const char *path);
// Has moved files looked for in the folder of this one.
void sources_look_beside(Sources *sources, const char *path);
void sources_look_first_in(Sources *sources, const char *directory);
// Never NULL; `sources` holds the result until sources_forget.
const SourceText *sources_load(Sources *sources, const char *path);
// The text of a line, or NULL.
const char *source_line_text(Sources *sources, SourceLine place);
void sources_forget(Sources *sources);
void sources_deinit(Sources *sources);
