// Writes sections one after another, and then the ELF tables that make a dump of them.
#pragma once

#include <elf.h>
#include <stdio.h>

#include "backend/base/progress.h"
#include "backend/target/core/core_index.h"

typedef struct {
  FILE *file;
  Progress *progress;
  uint64_t size;
  int cause;  // of the first write that failed
  VEC(Elf64_Shdr) headers;
  Text names, strings;
  uint32_t name_of[CORE_KIND_COUNT];
} CoreSink;

// A row of a table, from which other sections hang.
typedef struct {
  SectionNumber table;
  uint32_t row;
} CoreParent;

// For an empty regular file, which stays open. A sink that has been opened must be closed.
bool core_sink_open(CoreSink *sink, int file, Progress *progress, Error *error);
bool core_sink_close(CoreSink *sink, Error *error);
// Whether there is any point in going on: nothing has failed, and the user has not cancelled.
bool core_sink_is_sound(const CoreSink *sink);

SectionNumber core_sink_table(CoreSink *sink, CoreKind kind, CoreParent parent, Bytes rows, size_t row_size);
#define CORE_SINK_ROWS(sink, kind, parent, vec)                                             \
  core_sink_table(sink, kind, parent,                                                       \
                  (Bytes){(const uint8_t *)(vec).items, (vec).count * sizeof *(vec).items}, \
                  sizeof *(vec).items)
// Global memory that follows on from the last section becomes part of it.
void core_sink_memory(CoreSink *sink, CoreKind kind, CoreParent parent, uint64_t address, Bytes bytes);
// Its place among the strings that rows refer to.
uint64_t core_sink_string(CoreSink *sink, const char *string);
