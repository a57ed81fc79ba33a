#include "backend/target/host/mapped_file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/memory_image.h"

// The first page has the file's layout and its build ID, and is never relocated.
static bool starts_like_mapping(const Library *library, const char *path) {
  enum { PAGE = 4096 };
  uint8_t in_file[PAGE], in_memory[PAGE];
  Error ignored;
  AUTO_CLOSE const int file = file_is_regular(path) ? file_open_regular(path, &ignored) : -1;
  const ssize_t size = file < 0 ? 0 : read(file, in_file, sizeof in_file);
  return size > 0 && process_read(library->process, library->base, in_memory, (size_t)size) &&
         memcmp(in_file, in_memory, (size_t)size) == 0;
}

// On overlayfs and btrfs, stat gives another device than the map does, and may add high bits to the inode.
static bool has_mapped_inode(const Library *library, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) return false;
  if (status.st_ino == library->inode && status.st_dev == library->device) return true;
  return (uint32_t)status.st_ino == (uint32_t)library->inode && starts_like_mapping(library, path);
}

// The map gives a path from the root of the mount namespace, which after a chroot is not the process's own.
static const char *path_through_root(const Library *library, Arena *arena) {
  const Label link = label_format("/proc/%d/root", library->process);
  char root[PATH_MAX] = "";
  const ssize_t length = readlink(link.text, root, sizeof root - 1);
  const bool is_below = length > 1 && starts_with(library->name, root) && library->name[length] == '/';
  return arena_format(arena, "%s%s", link.text, library->name + (is_below ? length : 0));
}

static const char *find_file(const Library *library, Arena *arena) {
  if (has_mapped_inode(library, library->name)) return library->name;
  const char *inside = path_through_root(library, arena);
  if (has_mapped_inode(library, inside)) return inside;
  const char *program = arena_format(arena, "/proc/%d/exe", library->process);
  if (has_mapped_inode(library, program)) return program;
  // This is the mapping's own file, even a deleted one, but only the privileged may open it.
  const char *exact =
      arena_format(arena, "/proc/%d/map_files/%lx-%lx", library->process, library->base, library->first_end);
  AUTO_CLOSE const int file = file_is_regular(exact) ? open(exact, O_RDONLY | O_CLOEXEC) : -1;
  if (file >= 0) return file_is_same(exact, library->name) ? library->name : exact;
  // Some file systems have no stable inode numbers.
  if (library->is_deleted || !starts_like_mapping(library, inside)) return NULL;
  return file_is_same(inside, library->name) ? library->name : inside;
}

const char *mapped_file_locate(Library *library, Arena *arena) {
  if (library->path) return library->path;
  library->path = find_file(library, arena);
  if (library->path) return library->path;
  const int image = memory_image_of(library);
  library->is_copy = image >= 0;
  if (library->is_copy) library->path = arena_format(arena, "/proc/self/fd/%d", image);
  return library->path;
}
