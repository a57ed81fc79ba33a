#include "tui/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

// A terminal is stood in for by a terminal, so that the program buffers and colours as it would have.
static bool open_channel(int destination, int ends[2]) {
  struct termios modes;
  struct winsize size = {0};
  if (tcgetattr(destination, &modes) != 0) return pipe(ends) == 0;
  ioctl(destination, TIOCGWINSZ, &size);
  modes.c_oflag &= ~(tcflag_t)OPOST;
  return openpty(&ends[0], &ends[1], NULL, &modes, &size) == 0;
}

bool relay_open(Relay *relay, Launch *launch, Error *error) {
  struct stat last = {0};
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    const int destination = launch->descriptors[stream];
    struct stat status;
    if (fstat(destination, &status) != 0 || S_ISREG(status.st_mode) ||
        (S_ISCHR(status.st_mode) && !isatty(destination)))
      continue;
    if (relay->count && status.st_dev == last.st_dev && status.st_ino == last.st_ino) {
      launch->descriptors[stream] = launch->descriptors[STDOUT_FILENO];
      continue;
    }
    int ends[2];
    if (!open_channel(destination, ends))
      return FAIL(error, "Cannot take the program's output: %s.", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    launch->descriptors[stream] = ends[1];
    launch->outlets[launch->outlet_count++] = relay->from[relay->count] = ends[0];
    relay->to[relay->count++] = destination;
    last = status;
  }
  return true;
}

void relay_flush(const Relay *relay) {
  // Bounded, so that a program that never stops printing cannot keep a signal from being seen.
  enum { MOST_CHUNKS = 64 };
  char bytes[16384];
  for (size_t at = 0; at < relay->count; at++) {
    ssize_t size = 1;
    for (int chunk = 0; chunk < MOST_CHUNKS && size > 0; chunk++)
      if ((size = read(relay->from[at], bytes, sizeof bytes)) > 0)
        write_all(relay->to[at], bytes, (size_t)size);
  }
}
