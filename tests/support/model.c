#include "tests/support/model.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/job.h"

void model_start(void) {
  const char *folder = scratch_path("model");
  if (mkdir(folder, 0700) != 0) return;
  AUTO_FREE char *library = realpath("build/model", NULL);
  setenv("MODEL_FOLDER", folder, 1);
  JOB("build/model/server");
  setenv("LD_LIBRARY_PATH", library, 1);
  AWAIT(access(scratch_path("model/socket"), F_OK) == 0);
}

void assert_model_is_content(void) {
  const char *path = scratch_path("model/complaints"), *complaints = file_text(path);
  unlink(path);
  assert_string_equal(complaints, "");
}
