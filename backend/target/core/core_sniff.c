#include "backend/target/core/core_sniff.h"

#include <elf.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "backend/base/file.h"

// zstd gives nothing until it has a whole block, of up to 128 kB.
enum { PACKED_START_SIZE = 1 << 18, GZIP_WINDOW = MAX_WBITS + 16 };

typedef struct {
  uint8_t identity[EI_NIDENT];
  Elf64_Half type;
} ElfStart;

static bool has_magic(Bytes start, const char *magic) {
  return start.size >= strlen(magic) && memcmp(start.data, magic, strlen(magic)) == 0;
}

static Sniffed sniff_plain(Bytes start) {
  ElfStart elf;
  if (!has_magic(start, ELFMAG)) return SNIFFED_OTHER;
  if (!bytes_copy(start, 0, &elf, sizeof elf)) return SNIFFED_MAYBE_DUMP;
  return elf.type == ET_CORE ? SNIFFED_DUMP : SNIFFED_OTHER;
}

static Sniffed sniff_unpacked(Bytes start, bool is_whole) {
  return is_whole || start.size >= SELFMAG ? sniff_plain(start) : SNIFFED_MAYBE_DUMP;
}

static Sniffed sniff_zstd(Bytes packed) {
  uint8_t start[sizeof(ElfStart)];
  ZSTD_inBuffer in = {.src = packed.data, .size = packed.size};
  ZSTD_outBuffer out = {.dst = start, .size = sizeof start};
  ZSTD_DCtx *context = ZSTD_createDCtx();
  size_t result = 1;
  while (context && !ZSTD_isError(result) && in.pos < in.size && out.pos < out.size)
    result = ZSTD_decompressStream(context, &out, &in);
  ZSTD_freeDCtx(context);
  return sniff_unpacked((Bytes){start, out.pos}, result == 0);
}

static Sniffed sniff_gzip(Bytes packed) {
  uint8_t start[sizeof(ElfStart)];
  z_stream stream = {
      .next_in = packed.data, .avail_in = (uInt)packed.size, .next_out = start, .avail_out = sizeof start};
  if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) return SNIFFED_MAYBE_DUMP;
  const bool is_whole = inflate(&stream, Z_SYNC_FLUSH) == Z_STREAM_END;
  inflateEnd(&stream);
  return sniff_unpacked((Bytes){start, sizeof start - stream.avail_out}, is_whole);
}

Sniffed core_sniff(const char *path) {
  // xz, bzip2, lz4, and the frame that pzstd puts first.
  static const char *const other_packers[] = {"\3757zXZ", "BZh", "\x04\x22\x4d\x18", "\x50\x2a\x4d\x18"};
  if (!file_is_regular(path) || file_is_empty(path)) return SNIFFED_OTHER;
  Error ignored;
  AUTO_CLOSE const int file = file_open_regular(path, &ignored);
  AUTO_FREE uint8_t *bytes = xcalloc(PACKED_START_SIZE, 1);
  const ssize_t size = file < 0 ? 0 : read(file, bytes, PACKED_START_SIZE);
  const Bytes start = {bytes, (size_t)MAX(size, 0)};
  if (has_magic(start, "\x28\xb5\x2f\xfd")) return sniff_zstd(start);
  if (has_magic(start, "\x1f\x8b")) return sniff_gzip(start);
  for (size_t at = 0; at < COUNT_OF(other_packers); at++)
    if (has_magic(start, other_packers[at])) return SNIFFED_MAYBE_DUMP;
  return sniff_plain(start);
}

bool core_check_not_dump(const char *path, const char *writer, Error *error) {
  const Sniffed sniffed = core_sniff(path);
  return sniffed == SNIFFED_OTHER ||
         FAIL(error, "%s %s a core dump, and %s would overwrite it; name another file.", path,
              sniffed == SNIFFED_DUMP ? "is" : "may be", writer);
}
