// Whether a value is known, and if not, which kind of unknown it is.
#pragma once

typedef enum {
  KNOWN,
  UNKNOWN_NOT_LIVE,
  UNKNOWN_NOT_IN_DUMP,
  UNKNOWN_NO_DEBUG_INFO,
  UNKNOWN_READ_FAILED,
  UNKNOWN_OUT_OF_BOUNDS,
  UNKNOWN_NOT_IN_SCOPE,
  UNKNOWN_UNDEFINED,
  UNKNOWN_NO_THREAD,
  UNKNOWN_OPTIMISED_OUT,  // on the host
  UNKNOWN_UNSUPPORTED,
  UNKNOWN_SINCE_LAUNCH,
} Availability;

const char *availability_text(Availability availability);
