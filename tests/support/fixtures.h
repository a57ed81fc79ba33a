// The bundled files as bytes, and ways to find their parts, for tests that damage them.
#pragma once

#include <elf.h>

#include "backend/base/arena.h"
#include "backend/base/reader.h"
#include "backend/target/core/core_format.h"

// Bytes that may be changed.
typedef struct {
  uint8_t *data;
  size_t size;
} Blob;

static inline Bytes blob_bytes(Blob blob) { return (Bytes){blob.data, blob.size}; }
// Reads a file, and unpacks it if its name ends in .zst. These abort if they cannot do it.
Blob blob_load(Arena *arena, const char *path);
const char *blob_save(Bytes bytes, const char *path);

size_t blob_section_count(Blob elf);
Elf64_Shdr blob_header(Blob elf, size_t number);
void blob_set_header(Blob elf, size_t number, Elf64_Shdr header);
// The number of the last section with this name, or with this type.
size_t blob_section_named(Blob elf, const char *name);
size_t blob_section_typed(Blob elf, uint32_t type);
uint64_t blob_offset_of(Blob core, CoreKind kind);
Blob blob_section(Blob elf, size_t number);
// In the bundled dumps, the program's own cubin is the last.
Blob blob_last_cubin(Blob core);
// A copy in which the section has these contents, at the very end so that a sanitizer sees any overrun.
Blob blob_with_section(Arena *arena, Blob elf, size_t number, Bytes contents);
