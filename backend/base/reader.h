// A bounded little-endian cursor over untrusted bytes. Past the end it gives zeros and sets `failed`.
#pragma once

#include "backend/base/memory.h"

// A view of bytes that someone else owns.
typedef struct {
  const uint8_t *data;
  size_t size;
} Bytes;

typedef struct {
  Bytes bytes;
  size_t at;
  bool failed;
} Reader;

// The part at [offset, offset + size), or no bytes if that is out of bounds.
Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size);
// Copies `size` bytes from `offset`, or gives zeros and false if they are not all there.
bool bytes_copy(Bytes bytes, uint64_t offset, void *copy, size_t size);
// The terminated string at `offset`, or NULL.
const char *bytes_string(Bytes bytes, uint64_t offset);
// FNV-1a. Names of stored files are made from it, so it must not change.
uint64_t bytes_hash(Bytes bytes);

// Without the terminator.
static inline Bytes bytes_of_text(const char *text) { return (Bytes){(const uint8_t *)text, strlen(text)}; }
static inline Reader reader_of(Bytes bytes) { return (Reader){.bytes = bytes}; }
static inline bool reader_more(const Reader *reader) {
  return !reader->failed && reader->at < reader->bytes.size;
}
Bytes read_bytes(Reader *reader, uint64_t size);
uint64_t read_unsigned(Reader *reader, size_t size);
static inline uint8_t read_u8(Reader *reader) { return (uint8_t)read_unsigned(reader, 1); }
static inline uint16_t read_u16(Reader *reader) { return (uint16_t)read_unsigned(reader, 2); }
static inline uint32_t read_u32(Reader *reader) { return (uint32_t)read_unsigned(reader, 4); }
static inline uint64_t read_u64(Reader *reader) { return read_unsigned(reader, 8); }
uint64_t read_uleb(Reader *reader);
int64_t read_sleb(Reader *reader);
const char *read_string(Reader *reader);  // "" on failure
// The body of a DWARF unit that starts with a 32- or 64-bit length; `offset_size` becomes 4 or 8.
Bytes read_dwarf_unit(Reader *reader, size_t *offset_size);
