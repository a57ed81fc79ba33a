#include "backend/target/host/launch_check.h"

#include <unistd.h>

#include "backend/base/file.h"

bool launch_check(const char *program, Error *error) {
  AUTO_FREE char *path = path_find_program(program);
  if (path) return true;
  if (!strchr(program, '/') && access(program, F_OK) != 0)
    return FAIL(error, "There is no program or file named %s.", program);
  AUTO_CLOSE const int descriptor = file_open_regular(program, error);
  if (descriptor < 0) return false;
  if (access(program, X_OK) == 0) return FAIL(error, "%s is not on the PATH; write ./%s.", program, program);
  if (lseek(descriptor, 0, SEEK_END) == 0) return FAIL(error, "%s is empty.", program);
  return FAIL(error, "%s is neither an executable program nor a GPU core dump.", program);
}
