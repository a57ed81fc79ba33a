#include "backend/base/error.h"

#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  // Formatted aside, so that an argument may be the old message.
  AUTO_FREE char *message = xvformat(format, arguments);
  va_end(arguments);
  snprintf(error->message, sizeof error->message, "%s", message);
  error->column = 0;
}
