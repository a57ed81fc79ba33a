#include "backend/commands/written_files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/commands/output.h"
#include "backend/target/core/core_sniff.h"

// A dump that could not be read may look like anything.
static bool is_lost_rank(const Ranks *ranks, const char *path) {
  if (!ranks) return false;
  VEC_EACH (rank, ranks->lost)
    if (file_is_same(rank->path, path)) return true;
  return false;
}

int open_for_writing(const Call *call, const char *path, WriteMode mode) {
  const Label writer = label_format("\"%s\"", call->name);
  if (!core_check_not_dump(path, writer.text, call->error)) return -1;
  if (is_lost_rank(call->debugger->ranks, path)) {
    error_set(call->error, "%s is named as a core dump, and %s would overwrite it; name another file.", path,
              writer.text);
    return -1;
  }
  if (access(path, F_OK) == 0 && !file_is_regular(path) && !file_is_same(path, "/dev/null")) {
    error_set(call->error, "Cannot write %s: it is not a regular file.", path);
    return -1;
  }
  const int descriptor =
      open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (mode == WRITE_ANEW ? O_TRUNC : O_APPEND), 0666);
  if (descriptor < 0) error_set(call->error, "Cannot write %s: %s.", path, strerror(errno));
  return descriptor;
}

bool write_whole_file(const Call *call, const char *path, const void *bytes, size_t size) {
  AUTO_CLOSE const int descriptor = open_for_writing(call, path, WRITE_ANEW);
  if (descriptor < 0) return false;
  if (!write_all(descriptor, bytes, size))
    return FAIL(call->error, "Cannot write %s: %s.", path, strerror(errno));
  json_put(call->fields, "file", json_of_text(path));
  json_put(call->fields, "bytes", json_of_count(size));
  text_printf(call->text, "Saved %s in %s.\n", size_label(size).text, path);
  return true;
}
