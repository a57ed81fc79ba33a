#include "tests/support/fixtures.h"

#include <fcntl.h>
#include <stdio.h>
#include <zstd.h>

#include "backend/base/file.h"
#include "backend/target/core/core_format.h"

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "A fixture cannot be used: %s\n", what);
  abort();
}

static void unpack(Bytes packed, Text *contents, const char *path) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  char chunk[1 << 16];
  ZSTD_inBuffer input = {packed.data, packed.size, 0};
  for (size_t wanted = 1; wanted;) {
    ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
    wanted = ZSTD_decompressStream(context, &output, &input);
    require(!ZSTD_isError(wanted), path);
    text_append(contents, chunk, output.pos);
  }
  ZSTD_freeDCtx(context);
}

Blob blob_load(Arena *arena, const char *path) {
  Error error;
  Bytes file = {0};
  AUTO_CLOSE const int descriptor = file_open_regular(path, &error);
  require(descriptor >= 0 && file_map(descriptor, path, &file, &error), error.message);
  AUTO_FREE Text contents = {0};
  if (same_text(strrchr(path, '.'), ".zst"))
    unpack(file, &contents, path);
  else
    text_append(&contents, (const char *)file.data, file.size);
  file_unmap(file);
  return (Blob){arena_copy(arena, contents.data, contents.length, 1), contents.length};
}

const char *blob_save(Bytes bytes, const char *path) {
  AUTO_CLOSE const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
  require(descriptor >= 0 && write_all(descriptor, bytes.data, bytes.size), path);
  return path;
}

static Elf64_Ehdr file_header(Blob elf) {
  Elf64_Ehdr header;
  require(bytes_copy(blob_bytes(elf), 0, &header, sizeof header), "no header");
  return header;
}

Elf64_Shdr blob_header(Blob elf, size_t number) {
  Elf64_Shdr header;
  require(
      bytes_copy(blob_bytes(elf), file_header(elf).e_shoff + number * sizeof header, &header, sizeof header),
      "no such section");
  return header;
}

void blob_set_header(Blob elf, size_t number, Elf64_Shdr header) {
  memcpy(elf.data + file_header(elf).e_shoff + number * sizeof header, &header, sizeof header);
}

size_t blob_section_count(Blob elf) {
  return file_header(elf).e_shnum ? file_header(elf).e_shnum : blob_header(elf, 0).sh_size;
}

Blob blob_section(Blob elf, size_t number) {
  const Elf64_Shdr header = blob_header(elf, number);
  return (Blob){elf.data + header.sh_offset, header.sh_size};
}

size_t blob_section_named(Blob elf, const char *name) {
  const Bytes names = blob_bytes(blob_section(elf, file_header(elf).e_shstrndx));
  size_t number = blob_section_count(elf) - 1;
  while (number && !same_text(bytes_string(names, blob_header(elf, number).sh_name), name)) number--;
  require(number, name);
  return number;
}

size_t blob_section_typed(Blob elf, uint32_t type) {
  size_t number = blob_section_count(elf) - 1;
  while (number && blob_header(elf, number).sh_type != type) number--;
  require(number, "no section of that type");
  return number;
}

Blob blob_last_cubin(Blob core) {
  return blob_section(core, blob_section_typed(core, CORE_SECTION_BASE + CORE_IMAGE));
}

Blob blob_with_section(Arena *arena, Blob elf, size_t number, Bytes contents) {
  const Blob copy = {arena_alloc(arena, elf.size + contents.size, 1), elf.size + contents.size};
  memcpy(copy.data, elf.data, elf.size);
  if (contents.size) memcpy(copy.data + elf.size, contents.data, contents.size);
  Elf64_Shdr header = blob_header(elf, number);
  header.sh_offset = elf.size;
  header.sh_size = contents.size;
  blob_set_header(copy, number, header);
  return copy;
}

uint64_t blob_offset_of(Blob core, CoreKind kind) {
  return blob_header(core, blob_section_typed(core, CORE_SECTION_BASE + kind)).sh_offset;
}
