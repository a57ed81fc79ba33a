#include "backend/base/reader.h"

Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (!bytes.data || offset > bytes.size || size > bytes.size - offset) return (Bytes){0};
  return (Bytes){bytes.data + offset, size};
}

bool bytes_copy(Bytes bytes, uint64_t offset, void *copy, size_t size) {
  const Bytes part = bytes_slice(bytes, offset, size);
  if (part.data)
    memcpy(copy, part.data, size);
  else
    memset(copy, 0, size);
  return part.data;
}

const char *bytes_string(Bytes bytes, uint64_t offset) {
  if (offset >= bytes.size || !memchr(bytes.data + offset, 0, bytes.size - offset)) return NULL;
  return (const char *)bytes.data + offset;
}

uint64_t bytes_hash(Bytes bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < bytes.size; i++) hash = (hash ^ bytes.data[i]) * 0x100000001b3;
  return hash;
}

Bytes read_bytes(Reader *reader, uint64_t size) {
  const Bytes bytes = reader->failed ? (Bytes){0} : bytes_slice(reader->bytes, reader->at, size);
  if (bytes.size != size) reader->failed = true;
  reader->at += bytes.size;
  return bytes;
}

uint64_t read_unsigned(Reader *reader, size_t size) {
  const Bytes bytes = read_bytes(reader, size);
  uint64_t value = 0;
  if (bytes.size) memcpy(&value, bytes.data, MIN(bytes.size, sizeof value));
  return value;
}

static uint64_t read_leb(Reader *reader, bool is_signed) {
  uint64_t value = 0;
  for (size_t shift = 0;; shift += 7) {
    const uint8_t byte = read_u8(reader);
    if (shift < 64) value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte & 0x80) continue;
    if (is_signed && byte & 0x40 && shift + 7 < 64) value |= UINT64_MAX << (shift + 7);
    return value;
  }
}

uint64_t read_uleb(Reader *reader) { return read_leb(reader, false); }
int64_t read_sleb(Reader *reader) { return (int64_t)read_leb(reader, true); }

const char *read_string(Reader *reader) {
  const char *text = reader->failed ? NULL : bytes_string(reader->bytes, reader->at);
  if (!text) {
    reader->failed = true;
    return "";
  }
  reader->at += strlen(text) + 1;
  return text;
}

Bytes read_dwarf_unit(Reader *reader, size_t *offset_size) {
  const uint32_t length = read_u32(reader);
  *offset_size = length == UINT32_MAX ? 8 : 4;
  return read_bytes(reader, length == UINT32_MAX ? read_u64(reader) : length);
}
