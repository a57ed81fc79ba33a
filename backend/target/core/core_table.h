// A dump's table of sections: its own or, if that is cut off, one worked out from the bytes that are there.
#pragma once

#include "backend/base/text.h"
#include "backend/target/core/core_file.h"

typedef struct {
  Bytes headers;   // ELF section headers
  uint32_t names;  // the section that holds their names, or 0
  void *rebuilt;   // `headers`, if they are not in the file
  Text loss;       // what is missing, as sentences; empty for a whole dump
  bool lacks_threads, lacks_sms;
} CoreTable;

// The table is to be deinitialised even if this fails.
bool core_table_init(CoreTable *table, const CoreFile *file, Progress *progress, Error *error);
void core_table_deinit(CoreTable *table);
