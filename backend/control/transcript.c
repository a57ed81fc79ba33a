#include "backend/control/transcript.h"

#include <errno.h>
#include <unistd.h>

#include "backend/base/file.h"

const char *transcript_path(const Transcript *transcript) {
  return transcript->path ? transcript->path : "gdb.txt";
}

void transcript_start(Transcript *transcript, int descriptor) {
  transcript_stop(transcript);
  transcript->descriptor = descriptor;
  transcript->is_on = true;
}

void transcript_stop(Transcript *transcript) {
  if (transcript->is_on) close(transcript->descriptor);
  transcript->is_on = false;
}

bool transcript_add(Transcript *transcript, const char *text, Error *error) {
  if (!transcript->is_on) return true;
  AUTO_FREE Text printable = {0};
  text_add_printable(&printable, text);
  if (write_all(transcript->descriptor, printable.data, printable.length)) return true;
  error_set(error, "Logging has stopped, since the log cannot be written: %s.", strerror(errno));
  transcript_stop(transcript);
  return false;
}

void transcript_deinit(Transcript *transcript) {
  transcript_stop(transcript);
  free(transcript->path);
}
