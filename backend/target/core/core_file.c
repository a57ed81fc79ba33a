#include "backend/target/core/core_file.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "backend/base/file.h"

enum { CHUNK_SIZE = 1 << 18, SPARE_DISK_MB = 256 };

typedef enum { PACKING_NONE, PACKING_GZIP, PACKING_ZSTD } Packing;

// The temporary file that a compressed dump unpacks into.
typedef struct {
  const char *path;
  Progress *progress;
  int descriptor;
  off_t size;
  uint8_t *chunk;
} Sink;

static Packing packing_of(Bytes start) {
  if (start.size >= 4 && memcmp(start.data, "\x28\xb5\x2f\xfd", 4) == 0) return PACKING_ZSTD;
  return start.size >= 2 && memcmp(start.data, "\x1f\x8b", 2) == 0 ? PACKING_GZIP : PACKING_NONE;
}

bool core_file_looks_like_dump(const char *path) {
  Error ignored;
  AUTO_CLOSE const int descriptor = file_open_regular(path, &ignored);
  Elf64_Ehdr header = {0};
  if (descriptor < 0 || read(descriptor, &header, sizeof header) <= 0) return false;
  return packing_of((Bytes){header.e_ident, EI_NIDENT}) != PACKING_NONE ||
         (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE);
}

static bool sink_write(Sink *sink, size_t size, Error *error) {
  if (progress_cancelled(sink->progress)) return FAIL(error, "Unpacking %s was cancelled.", sink->path);
  if (sink->size == 0 && size >= SELFMAG && memcmp(sink->chunk, ELFMAG, SELFMAG) != 0)
    return FAIL(error, "%s is compressed, but what it holds is not a GPU core dump.", sink->path);
  const off_t at = sink->size;
  sink->size += (off_t)size;
  // Most of a dump's global memory is zeros, which stay holes in the file.
  if (size == 0 || (sink->chunk[0] == 0 && memcmp(sink->chunk, sink->chunk + 1, size - 1) == 0)) return true;
  struct statvfs disk;
  const bool full =
      fstatvfs(sink->descriptor, &disk) == 0 && disk.f_bavail * disk.f_frsize < (uint64_t)SPARE_DISK_MB << 20;
  if (full || pwrite(sink->descriptor, sink->chunk, size, at) != (ssize_t)size)
    return FAIL(error, "There is no room to unpack %s; point TMPDIR at a larger disk.", sink->path);
  return true;
}

static bool unpack_zstd(Bytes packed, Sink *sink, Error *error) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  ZSTD_inBuffer input = {packed.data, packed.size, 0};
  bool ok = true;
  for (size_t wanted = 1; ok && (wanted || input.pos < input.size);) {
    ZSTD_outBuffer output = {sink->chunk, CHUNK_SIZE, 0};
    wanted = ZSTD_decompressStream(context, &output, &input);
    if (ZSTD_isError(wanted))
      ok = FAIL(error, "%s is damaged: %s.", sink->path, ZSTD_getErrorName(wanted));
    else if (wanted && !output.pos && input.pos == input.size)
      ok = FAIL(error, "%s is cut off: its compressed data ends early.", sink->path);
    else
      ok = sink_write(sink, output.pos, error);
  }
  ZSTD_freeDCtx(context);
  return ok;
}

static bool unpack_gzip(Bytes packed, Sink *sink, Error *error) {
  enum { GZIP_WINDOW = 16 + MAX_WBITS };
  z_stream stream = {.next_in = packed.data};
  if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) return FAIL(error, "Cannot start zlib.");
  bool ok = true;
  while (ok) {
    stream.avail_in = (uInt)MIN(packed.size - (size_t)(stream.next_in - packed.data), 1U << 30);
    stream.next_out = sink->chunk;
    stream.avail_out = CHUNK_SIZE;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR)
      ok = FAIL(error, "%s is cut off: its compressed data ends early.", sink->path);
    else if (status != Z_OK && status != Z_STREAM_END)
      ok = FAIL(error, "%s is damaged: %s.", sink->path, stream.msg ? stream.msg : "bad gzip data");
    else
      ok = sink_write(sink, CHUNK_SIZE - stream.avail_out, error);
    if (status != Z_STREAM_END) continue;
    if (packing_of((Bytes){stream.next_in, stream.avail_in}) != PACKING_GZIP) break;
    inflateReset(&stream);
  }
  inflateEnd(&stream);
  return ok;
}

static bool map_descriptor(int descriptor, const char *path, Bytes *contents, Error *error) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || status.st_size == 0) return FAIL(error, "%s is empty.", path);
  const uint8_t *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED) return FAIL(error, "Cannot map %s: %s.", path, strerror(errno));
  *contents = (Bytes){data, (size_t)status.st_size};
  return true;
}

static bool map_unpacked(Bytes packed, const char *path, Progress *progress, Bytes *contents, Error *error) {
  AUTO_CLOSE const int descriptor = file_create_temporary(error);
  if (descriptor < 0) return false;
  AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE, 1);
  Sink sink = {path, progress, descriptor, 0, chunk};
  if (!(packing_of(packed) == PACKING_ZSTD ? unpack_zstd : unpack_gzip)(packed, &sink, error)) return false;
  if (ftruncate(descriptor, sink.size) != 0)
    return FAIL(error, "Cannot unpack %s: %s.", path, strerror(errno));
  return map_descriptor(descriptor, path, contents, error);
}

bool core_file_map(const char *path, Progress *progress, Bytes *contents, Error *error) {
  AUTO_CLOSE const int descriptor = file_open_regular(path, error);
  Bytes stored;
  if (descriptor < 0 || !map_descriptor(descriptor, path, &stored, error)) return false;
  if (packing_of(stored) == PACKING_NONE) {
    *contents = stored;
    return true;
  }
  const char *before = progress_set(progress, "unpacking the dump");
  const bool ok = map_unpacked(stored, path, progress, contents, error);
  progress_set(progress, before);
  core_file_unmap(stored);
  return ok;
}

void core_file_unmap(Bytes contents) {
  if (contents.data) munmap((void *)contents.data, contents.size);
}
