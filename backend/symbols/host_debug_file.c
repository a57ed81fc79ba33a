#include "backend/symbols/host_debug_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "backend/base/file.h"
#include "backend/target/host/library.h"

#define DEBUG_FOLDER "/usr/lib/debug"

Elf *host_elf_open(const char *path) {
  Error ignored;
  AUTO_CLOSE const int descriptor = path ? file_open_regular(path, &ignored) : -1;
  elf_version(EV_CURRENT);
  Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (elf) elf_cntl(elf, ELF_C_FDREAD);
  return elf;
}

static Bytes build_id_of(Elf *elf) {
  const void *id = NULL;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
  return size > 0 ? (Bytes){id, (size_t)size} : (Bytes){0};
}

// That of another build would give wrong lines and values with a straight face.
static bool is_same_build(Elf *candidate, Bytes id, GElf_Word checksum) {
  const Bytes other = build_id_of(candidate);
  if (id.size) return other.size == id.size && memcmp(other.data, id.data, id.size) == 0;
  size_t size = 0;
  const char *bytes = elf_rawfile(candidate, &size);
  return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static char *path_by_build_id(Bytes id) {
  Text path = {0};
  text_add(&path, DEBUG_FOLDER "/.build-id/");
  for (size_t at = 0; at < id.size; at++) text_printf(&path, at ? "%02x" : "%02x/", id.data[at]);
  text_add(&path, ".debug");
  return text_take(&path);
}

// The system's own libraries are left alone: every program has them, so each start would pay for unpacking
// their debug files, and their lines would pass for the user's.
static bool is_of_system(const char *name) {
  return starts_with(name, "/lib") || starts_with(name, "/usr/lib") ||
         library_is_of_c(&(Library){.name = name});
}

Elf *host_debug_file_open(Elf *stripped, const char *name) {
  if (is_of_system(name)) return NULL;
  const Bytes id = build_id_of(stripped);
  GElf_Word checksum = 0;
  const char *link = dwelf_elf_gnu_debuglink(stripped, &checksum);
  AUTO_FREE char *folder = path_directory(name);
  Strings paths = {0};
  if (link) {
    VEC_PUSH(paths, xformat("%s/%s", folder, link));
    VEC_PUSH(paths, xformat("%s/.debug/%s", folder, link));
    VEC_PUSH(paths, xformat(DEBUG_FOLDER "%s/%s", folder, link));
  }
  if (id.size) VEC_PUSH(paths, path_by_build_id(id));

  Elf *found = NULL;
  VEC_EACH (path, paths) {
    // A link may have the stripped file's own name, and mean the one in .debug.
    Elf *candidate = found || file_is_same(*path, name) ? NULL : host_elf_open(*path);
    if (candidate && is_same_build(candidate, id, checksum))
      found = candidate;
    else
      elf_end(candidate);
  }
  strings_free(&paths);
  return found;
}
