#include "backend/doctor/library_search.h"

#include <elf.h>
#include <unistd.h>

#include "backend/base/file.h"

enum { MOST_CACHE_BYTES = 16 << 20 };

// The loader passes over the 32-bit copy that often comes with a driver.
static char *resolve_library(const char *path) {
  Error ignored;
  AUTO_CLOSE const int file = file_open_regular(path, &ignored);
  unsigned char identity[EI_NIDENT];
  if (file < 0 || read(file, identity, sizeof identity) != sizeof identity) return NULL;
  return memcmp(identity, ELFMAG, SELFMAG) == 0 && identity[EI_CLASS] == ELFCLASS64 ? realpath(path, NULL)
                                                                                    : NULL;
}

static char *search_folders(const char *root, const char *folders, const char *name) {
  AUTO_FREE char *copy = xstrdup(folders);
  char *rest = *copy ? copy : NULL, *found = NULL;
  for (const char *folder; !found && (folder = strsep(&rest, ":;"));) {
    AUTO_FREE char *path = xformat("%s%s/%s", root, *folder ? folder : ".", name);
    found = resolve_library(path);
  }
  return found;
}

// Every version of the cache holds its paths as terminated strings, so its tables need not be understood.
static char *search_cache(const char *root, const char *name) {
  AUTO_FREE char *cache_path = xformat("%s/etc/ld.so.cache", root);
  Error ignored;
  AUTO_CLOSE const int file = file_open_regular(cache_path, &ignored);
  const off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
  if (size <= 0 || size > MOST_CACHE_BYTES) return NULL;
  AUTO_FREE char *cache = xcalloc((size_t)size + 1, 1);
  if (pread(file, cache, (size_t)size, 0) != size) return NULL;
  char *found = NULL;
  for (const char *entry = cache; !found && entry < cache + size; entry += strlen(entry) + 1) {
    if (*entry != '/' || !path_ends_with(entry, name)) continue;
    AUTO_FREE char *path = xformat("%s%s", root, entry);
    found = resolve_library(path);
  }
  return found;
}

char *library_search(const char *root, const char *name) {
  static const char standard[] = "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/usr/lib";
  const char *chosen = getenv("LD_LIBRARY_PATH");
  char *found = chosen ? search_folders("", chosen, name) : NULL;
  if (!found) found = search_cache(root, name);
  return found ? found : search_folders(root, standard, name);
}
