#include "backend/base/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

// No entry may take more than this share of the cache.
enum { LARGEST_SHARE = 4 };

// The key and the value follow.
typedef struct {
  uint64_t key_size, value_size, value_hash;
} EntryHeader;

// Creates at most the last component. -1 unless it is this user's, with none of the `forbidden` permissions.
static int open_own(int parent, const char *path, bool creates, mode_t forbidden) {
  if (creates) mkdirat(parent, path, 0700);
  const int folder = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status;
  if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
      !(status.st_mode & forbidden))
    return folder;
  close_pointee(&folder);
  return -1;
}

static int open_folder(Cache cache, bool creates) {
  AUTO_FREE char *path = path_xdg("XDG_CACHE_HOME", ".cache");
  // Under sudo, HOME may still be another user's, who must not be left with a folder of root's.
  AUTO_FREE char *above = path && !same_text(path, getenv("XDG_CACHE_HOME")) ? path_directory(path) : NULL;
  AUTO_CLOSE const int own_home = above ? open_own(AT_FDCWD, above, false, 0) : -1;
  AUTO_CLOSE const int root = path && (!above || own_home >= 0) ? open_own(AT_FDCWD, path, creates, 0) : -1;
  AUTO_CLOSE const int ours = root < 0 ? -1 : open_own(root, "gputui", creates, S_IWGRP | S_IWOTH);
  return ours < 0 ? -1 : open_own(ours, cache.name, creates, S_IRWXG | S_IRWXO);
}

static Label entry_name(Bytes key) { return label_format("%016" PRIx64, bytes_hash(key)); }

bool cache_find(Cache cache, Bytes key, Text *value) {
  AUTO_CLOSE const int folder = open_folder(cache, false);
  AUTO_CLOSE const int file =
      folder < 0 ? -1 : openat(folder, entry_name(key).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
      (uint64_t)status.st_size > cache.most_bytes / LARGEST_SHARE)
    return false;
  const size_t size = (size_t)status.st_size;
  AUTO_FREE uint8_t *contents = xcalloc(size, 1);
  if (read(file, contents, size) != status.st_size) return false;
  Reader reader = reader_of((Bytes){contents, size});
  EntryHeader header;
  bytes_copy(read_bytes(&reader, sizeof header), 0, &header, sizeof header);
  const Bytes own_key = read_bytes(&reader, header.key_size), found = read_bytes(&reader, header.value_size);
  if (reader.failed || own_key.size != key.size || memcmp(own_key.data, key.data, key.size) != 0 ||
      bytes_hash(found) != header.value_hash)
    return false;
  text_append(value, (const char *)found.data, found.size);
  futimens(file, NULL);
  return true;
}

typedef struct {
  Label name;
  uint64_t size;
  struct timespec used;
} Entry;

static int newest_first(const void *left, const void *right) {
  const struct timespec a = ((const Entry *)left)->used, b = ((const Entry *)right)->used;
  return a.tv_sec != b.tv_sec ? COMPARE(b.tv_sec, a.tv_sec) : COMPARE(b.tv_nsec, a.tv_nsec);
}

// What a killed writer left behind goes the same way as an old entry.
static void shrink_to(int folder, uint64_t most_bytes) {
  const int copy = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *directory = copy < 0 ? NULL : fdopendir(copy);
  if (!directory) {
    close_pointee(&copy);
    return;
  }
  AUTO_FREE VEC(Entry) entries = {0};
  struct stat status;
  for (const struct dirent *file; (file = readdir(directory));)
    if (fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode))
      VEC_PUSH(entries, (Entry){label_format("%s", file->d_name), (uint64_t)status.st_size, status.st_mtim});
  closedir(directory);
  VEC_SORT(entries, newest_first);
  uint64_t total = 0;
  VEC_EACH (entry, entries) {
    total += entry->size;
    if (total > most_bytes) unlinkat(folder, entry->name.text, 0);
  }
}

void cache_store(Cache cache, Bytes key, Bytes value) {
  const EntryHeader header = {key.size, value.size, bytes_hash(value)};
  const uint64_t size = sizeof header + key.size + value.size;
  AUTO_CLOSE const int folder = size > cache.most_bytes / LARGEST_SHARE ? -1 : open_folder(cache, true);
  if (folder < 0) return;
  shrink_to(folder, cache.most_bytes - size);
  // Readers see the whole entry or none of it.
  const Label name = entry_name(key), draft = label_format("%.16s.%d", name.text, gettid());
  AUTO_CLOSE const int file = openat(folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;
  if (!write_all(file, &header, sizeof header) || !write_all(file, key.data, key.size) ||
      !write_all(file, value.data, value.size) || renameat(folder, draft.text, folder, name.text) != 0)
    unlinkat(folder, draft.text, 0);
}
