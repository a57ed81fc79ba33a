// Keeps the records in a dump. They follow the driver's last byte, where no reader of ELF files looks:
//
//   JSON | its size, 8 bytes | the format's version, 4 bytes | "gputui-notes"
//
// Numbers are little-endian. docs/commands.md has the JSON's fields.
#pragma once

#include "backend/analysis/records/records.h"

enum { STORED_RECORDS_VERSION = 1 };

typedef struct json_t json_t;

// Appends them to the file. Only launches of these kernels keep their parameters. It takes over `checks`,
// which may be NULL: see catches/stored_checks.h.
bool records_store(const Records *records, const Strings *symbols, json_t *checks, int file, Error *error);
// That alone, for the caller to release; or NULL.
json_t *records_load_checks(Bytes dump);
// NULL if the dump has none, and then the error's message is empty; or if they cannot be read, and then it is
// the end of a sentence.
Records *records_load(Bytes dump, Error *error);
