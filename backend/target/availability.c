#include "backend/target/availability.h"

const char *availability_text(Availability availability) {
  static const char *const texts[] = {
      [KNOWN] = "known",
      [UNKNOWN_NOT_LIVE] = "not live here",
      [UNKNOWN_NOT_IN_DUMP] = "not in this dump",
      [UNKNOWN_NO_DEBUG_INFO] = "no debug info",
      [UNKNOWN_READ_FAILED] = "read failed",
      [UNKNOWN_OUT_OF_BOUNDS] = "out of bounds",
      [UNKNOWN_NOT_IN_SCOPE] = "not in scope",
      [UNKNOWN_UNDEFINED] = "division by zero",
      [UNKNOWN_NO_THREAD] = "no thread",
      [UNKNOWN_OPTIMISED_OUT] = "optimised out",
      [UNKNOWN_UNSUPPORTED] = "not supported",
      [UNKNOWN_SINCE_LAUNCH] = "may have changed; NAME@entry is the launch's",
  };
  return texts[availability];
}
