#include "tui/tour/material.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

// X(identifier, folder in the checkout, name). The sources come first, so that they are no newer than the
// dumps.
#define MATERIAL(X)                                         \
  X(ages_source, "docs/exercises", "ages.cu")               \
  X(directions_source, "docs/exercises", "directions.cu")   \
  X(relay_source, "docs/exercises", "relay.cu")             \
  X(transpose_source, "docs/exercises", "transpose.cu")     \
  X(ages_dump, "tui/tour", "ages.core.zst")                 \
  X(directions_dump, "tui/tour", "directions.core.zst")     \
  X(relay_dump, "tui/tour", "relay.core.zst")               \
  X(transpose_dump, "tui/tour", "transpose.core.zst")       \
  X(sass_1, "tui/tour", "sass/sm_90-6b22aa6db85249d7.sass") \
  X(sass_2, "tui/tour", "sass/sm_90-803db843591dabfb.sass") \
  X(sass_3, "tui/tour", "sass/sm_90-afa0e7933691d365.sass") \
  X(sass_4, "tui/tour", "sass/sm_90-e2a4fe67e39572fe.sass") \
  X(sass_5, "tui/tour", "sass/sm_90-e7ecb59bbedcd843.sass")

#define INCLUDE(identifier, folder, name)                \
  __asm__(                                               \
      ".pushsection .rodata\n"                           \
      "tour_" #identifier ": .incbin \"" folder "/" name \
      "\"\n"                                             \
      "tour_" #identifier                                \
      "_end:\n"                                          \
      ".popsection");                                    \
  extern const char tour_##identifier[], tour_##identifier##_end[];
MATERIAL(INCLUDE)

#define LIST(identifier, folder, name) {name, tour_##identifier, tour_##identifier##_end},
static const struct { const char *name, *start, *end; } files[] = {MATERIAL(LIST)};

static bool write_files(const char *folder) {
  AUTO_FREE char *sass = path_join(folder, "sass");
  if (mkdir(sass, 0700) != 0) return false;
  for (size_t at = 0; at < COUNT_OF(files); at++) {
    AUTO_FREE char *path = path_join(folder, files[at].name);
    AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 || !write_all(file, files[at].start, (uintptr_t)files[at].end - (uintptr_t)files[at].start))
      return false;
  }
  return true;
}

char *material_unpack(Error *error) {
  const char *parent = path_temporary_folder();
  char *folder = xformat("%s/gputui-tour-XXXXXX", parent);
  const bool exists = mkdtemp(folder);
  if (exists && write_files(folder)) return folder;
  error_set(error, "Cannot put the tour's dumps in %s: %s. TMPDIR names another place.", parent,
            strerror(errno));
  if (exists) material_remove(folder);
  if (!exists) free(folder);
  return NULL;
}

void material_remove(char *folder) {
  for (size_t at = 0; folder && at <= COUNT_OF(files); at++) {
    AUTO_FREE char *path = path_join(folder, at < COUNT_OF(files) ? files[at].name : "sass");
    remove(path);
  }
  if (folder) rmdir(folder);
  free(folder);
}
