// The GPU images that a host program or shared library carries in its .nv_fatbin section.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/error.h"
#include "backend/base/reader.h"

enum { MOST_FATBIN_IMAGES = 1 << 20 };

typedef enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 } FatbinKind;
typedef enum { FATBIN_PLAIN, FATBIN_LZ4, FATBIN_ZSTD } FatbinPacking;

typedef struct {
  FatbinKind kind;
  uint32_t sm_version;
  char variant;  // 'a' or 'f' as in sm_90a, or 0
  FatbinPacking packing;
  Bytes stored;
  uint64_t size;  // unpacked
} FatbinImage;

// All zeros is an empty one.
typedef struct {
  Bytes file;  // mapped by fatbin_open
  VEC(FatbinImage) images;
} Fatbin;

// A program with no GPU code gives no images. The fatbin is to be closed even if these fail.
bool fatbin_open(Fatbin *fatbin, const char *path, Error *error);
// The same for a file's bytes, which must outlive the fatbin. `path` names it in errors.
bool fatbin_read(Fatbin *fatbin, Bytes file, const char *path, Error *error);
void fatbin_close(Fatbin *fatbin);
#define AUTO_FATBIN __attribute__((cleanup(fatbin_close)))

// An image's bytes, which live as long as both the arena and the fatbin. The error ends a sentence about it.
bool fatbin_unpack(const FatbinImage *image, Arena *arena, Bytes *contents, Error *error);
