#include "backend/base/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

enum { LARGEST_MB = 4, LOCK_TRIES = 200, LOCK_WAIT_MS = 10 };

static bool check_owner(const struct stat *status, const char *path, Error *error) {
  if (status->st_uid != geteuid()) return FAIL(error, "%s belongs to another user.", path);
  return !(status->st_mode & (S_IWGRP | S_IWOTH)) || FAIL(error, "Other users can write to %s.", path);
}

// Under sudo, HOME may still be another user's, who must not be left with a folder of root's.
static bool make_folders(const char *path, Error *error) {
  struct stat status;
  if (stat(path, &status) == 0)
    return status.st_uid == geteuid() || status.st_uid == 0 ||
           FAIL(error, "%s belongs to another user.", path);
  AUTO_FREE char *parent = path_directory(path);
  if (strcmp(parent, path) != 0 && !make_folders(parent, error)) return false;
  return mkdir(path, 0700) == 0 || errno == EEXIST ||
         FAIL(error, "Cannot make %s: %s.", path, strerror(errno));
}

// A debugger that has been suspended must not hold the others up for good. Some file systems have no locks;
// there a change can be missed, but the file is still whole.
static bool lock(const StateFile *file, Error *error) {
  for (int tries = 0; flock(file->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++) {
    if (tries == LOCK_TRIES) return FAIL(error, "Another gputui is holding %s.", file->path);
    poll(NULL, 0, LOCK_WAIT_MS);
  }
  return true;
}

bool state_file_open(StateFile *file, const char *folder, const char *name, bool will_change, Error *error) {
  *file = (StateFile){.folder = -1};
  AUTO_FREE char *root = path_xdg("XDG_STATE_HOME", ".local/state");
  if (!root) return !will_change || FAIL(error, "Neither XDG_STATE_HOME nor HOME is set.");
  AUTO_FREE char *path = xformat("%s/gputui/%s", root, folder);
  file->path = xformat("%s/%s", path, name);
  if (will_change && !make_folders(path, error)) return false;
  file->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file->folder < 0 && !will_change && (errno == ENOENT || errno == ENOTDIR)) return true;
  struct stat status;
  if (file->folder < 0 || fstat(file->folder, &status) != 0)
    return FAIL(error, "Cannot open %s: %s.", path, strerror(errno));
  return check_owner(&status, path, error) && (!will_change || lock(file, error));
}

void state_file_close(StateFile *file) {
  if (file->path) close_pointee(&file->folder);
  free(file->path);
  file->path = NULL;
}

bool state_file_read(const StateFile *file, Text *contents, Error *error) {
  struct stat status;
  if (file->folder < 0) return true;
  if (stat(file->path, &status) != 0)
    return errno == ENOENT || FAIL(error, "Cannot open %s: %s.", file->path, strerror(errno));
  if (!S_ISREG(status.st_mode)) return FAIL(error, "%s is not a regular file.", file->path);
  return check_owner(&status, file->path, error) &&
         file_read_short_text(file->path, LARGEST_MB, contents, error);
}

bool state_file_write(const StateFile *file, const char *contents, Error *error) {
  AUTO_FREE char *draft = xformat("%s.XXXXXX", file->path);
  AUTO_CLOSE const int descriptor = mkostemp(draft, O_CLOEXEC);
  if (descriptor >= 0 && write_all(descriptor, contents, strlen(contents)) && fsync(descriptor) == 0 &&
      rename(draft, file->path) == 0)
    return true;
  error_set(error, "Cannot write %s: %s.", file->path, strerror(errno));
  if (descriptor >= 0) unlink(draft);
  return false;
}

bool state_file_remove(const StateFile *file, Error *error) {
  return unlink(file->path) == 0 || errno == ENOENT ||
         FAIL(error, "Cannot remove %s: %s.", file->path, strerror(errno));
}
