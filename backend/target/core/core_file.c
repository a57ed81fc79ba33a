#include "backend/target/core/core_file.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/core/core_unpack.h"

bool core_file_looks_like_dump(const char *path) {
  Error ignored;
  AUTO_CLOSE const int descriptor = file_open_regular(path, &ignored);
  Elf64_Ehdr header = {0};
  if (descriptor < 0 || read(descriptor, &header, sizeof header) <= 0) return false;
  return core_is_packed((Bytes){header.e_ident, EI_NIDENT}) ||
         (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE);
}

bool core_file_open(CoreFile *file, const char *path, Progress *progress, Error *error) {
  *file = (CoreFile){.path = xstrdup(path), .descriptor = file_open_regular(path, error)};
  if (file->descriptor < 0 || !file_map(file->descriptor, path, &file->bytes, error)) return false;
  if (!core_is_packed(file->bytes)) return true;
  const Bytes packed = file->bytes;
  close(file->descriptor);
  file->bytes = (Bytes){0};
  file->descriptor = file_create_temporary(error);
  const char *before = progress_set(progress, "unpacking the dump");
  const bool ok = file->descriptor >= 0 &&
                  core_unpack(packed, path, file->descriptor, progress, &file->ends_early, error) &&
                  file_map(file->descriptor, path, &file->bytes, error);
  progress_set(progress, before);
  file_unmap(packed);
  return ok;
}

void core_file_close(CoreFile *file) {
  file_unmap(file->bytes);
  close_pointee(&file->descriptor);
  free(file->path);
}

bool core_file_is_hole(const CoreFile *file, uint64_t offset, uint64_t size) {
  const off_t data = lseek(file->descriptor, (off_t)offset, SEEK_DATA);
  return data < 0 ? errno == ENXIO : (uint64_t)data - offset >= size;
}
