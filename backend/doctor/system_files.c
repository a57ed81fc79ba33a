#include "backend/doctor/system_files.h"

#include <unistd.h>

#include "backend/base/file.h"

const char *system_path(SystemFiles files, const char *path) {
  return arena_format(files.arena, "%s%s", files.root, path);
}

bool system_has(SystemFiles files, const char *path) { return access(system_path(files, path), F_OK) == 0; }

const char *system_read(SystemFiles files, const char *path) {
  AUTO_FREE Text text = {0};
  Error ignored;
  if (!file_read_text(system_path(files, path), &text, &ignored)) return NULL;
  return arena_strdup(files.arena, trim(text.data));
}
