#include "backend/target/core/core_unpack.h"

#include <errno.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "backend/base/disk_space.h"
#include "backend/base/text.h"
#include "backend/target/core/core_header.h"

enum {
  CHUNK_SIZE = 1 << 18,
  // Room for padding after the table of sections, which comes last.
  MOST_TRAILING_BYTES = 1 << 20,
  // 128 MB, which is what `zstd --long` and `--ultra` use.
  LARGEST_WINDOW_BITS = 27
};

typedef struct {
  const char *path;
  Progress *progress;
  int descriptor;
  uint8_t *chunk;
  size_t filled;
  uint64_t size, largest_size, stored, allowance;
  bool ends_early;
} Sink;

static bool is_zstd(Bytes start) { return start.size >= 4 && memcmp(start.data, "\x28\xb5\x2f\xfd", 4) == 0; }
static bool is_gzip(Bytes start) { return start.size >= 2 && memcmp(start.data, "\x1f\x8b", 2) == 0; }
bool core_is_packed(Bytes start) { return is_zstd(start) || is_gzip(start); }

// The first chunk tells whether the rest is worth unpacking, and how much of it there can be.
static bool check_start(Sink *sink, Error *error) {
  if (sink->ends_early && sink->filled < sizeof(Elf64_Ehdr))
    return FAIL(error, "%s is cut off: its compressed data ends early, before anything can be unpacked.",
                sink->path);
  if (sink->filled < SELFMAG || memcmp(sink->chunk, ELFMAG, SELFMAG) != 0)
    return FAIL(error, "%s is compressed, but what it holds is not a GPU core dump.", sink->path);
  Elf64_Ehdr header;
  if (!core_header_read((Bytes){sink->chunk, sink->filled}, sink->path, &header, error)) return false;
  sink->largest_size = core_header_largest_size(&header) + MOST_TRAILING_BYTES;
  return true;
}

static bool no_room(const Sink *sink, Error *error) {
  return FAIL(error, "There is no room to unpack %s past its first %s; point TMPDIR at a larger disk.",
              sink->path, size_label(sink->size).text);
}

static bool flush(Sink *sink, Error *error) {
  if (!sink->size && !check_start(sink, error)) return false;
  const size_t size = sink->filled;
  if (sink->size + size > sink->largest_size)
    return FAIL(error, "%s is damaged: it unpacks to more than its header says.", sink->path);
  if (sink->size + size > disk_space_largest_file()) return no_room(sink, error);
  // Most of a dump's global memory is zeros, which stay holes in the file.
  if (size && (sink->chunk[0] != 0 || memcmp(sink->chunk, sink->chunk + 1, size - 1) != 0)) {
    sink->stored += size;
    // Others may be writing to the same disk.
    if (sink->stored > sink->allowance || disk_space_left(sink->descriptor) < size ||
        pwrite(sink->descriptor, sink->chunk, size, (off_t)sink->size) != (ssize_t)size)
      return no_room(sink, error);
  }
  sink->size += size;
  sink->filled = 0;
  return true;
}

static bool sink_fill(Sink *sink, size_t filled, Error *error) {
  if (progress_cancelled(sink->progress)) return FAIL(error, "Unpacking %s was cancelled.", sink->path);
  sink->filled = filled;
  return filled < CHUNK_SIZE || flush(sink, error);
}

static bool unpack_zstd(Bytes packed, Sink *sink, Error *error) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  if (!context) return FAIL(error, "Cannot start zstd.");
  ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LARGEST_WINDOW_BITS);
  ZSTD_inBuffer input = {packed.data, packed.size, 0};
  bool ok = true;
  for (size_t wanted = 1; ok && !sink->ends_early && (wanted || input.pos < input.size);) {
    ZSTD_outBuffer output = {sink->chunk, CHUNK_SIZE, sink->filled};
    wanted = ZSTD_decompressStream(context, &output, &input);
    sink->ends_early = wanted && output.pos < output.size && input.pos == input.size;
    ok = ZSTD_isError(wanted) ? FAIL(error, "%s is damaged: %s.", sink->path, ZSTD_getErrorName(wanted))
                              : sink_fill(sink, output.pos, error);
  }
  ZSTD_freeDCtx(context);
  return ok;
}

static bool unpack_gzip(Bytes packed, Sink *sink, Error *error) {
  enum { GZIP_WINDOW = 16 + MAX_WBITS };
  z_stream stream = {.next_in = packed.data};
  if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) return FAIL(error, "Cannot start zlib.");
  bool ok = true;
  while (ok && !sink->ends_early) {
    stream.avail_in = (uInt)MIN(packed.size - (size_t)(stream.next_in - packed.data), 1U << 30);
    stream.next_out = sink->chunk + sink->filled;
    stream.avail_out = (uInt)(CHUNK_SIZE - sink->filled);
    const int status = inflate(&stream, Z_NO_FLUSH);
    sink->ends_early = status == Z_BUF_ERROR;
    ok = status == Z_OK || status == Z_STREAM_END || sink->ends_early
             ? sink_fill(sink, CHUNK_SIZE - stream.avail_out, error)
             : FAIL(error, "%s is damaged: %s.", sink->path, stream.msg ? stream.msg : "bad gzip data");
    if (status != Z_STREAM_END) continue;
    if (!is_gzip((Bytes){stream.next_in, packed.size - (size_t)(stream.next_in - packed.data)})) break;
    inflateReset(&stream);
  }
  inflateEnd(&stream);
  return ok;
}

bool core_unpack(Bytes packed, const char *path, int descriptor, Progress *progress, bool *ends_early,
                 Error *error) {
  AUTO_FREE uint8_t *chunk = xreallocarray(NULL, CHUNK_SIZE, 1);
  Sink sink = {path, progress, descriptor, chunk,
               .allowance = disk_space_allowance(disk_space_for(descriptor))};
  if (!(is_zstd(packed) ? unpack_zstd : unpack_gzip)(packed, &sink, error) || !flush(&sink, error))
    return false;
  *ends_early = sink.ends_early;
  return ftruncate(descriptor, (off_t)sink.size) == 0 ||
         FAIL(error, "Cannot unpack %s: %s.", path, strerror(errno));
}
