#include "tui/cli/relay.h"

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
    if (fstat(destination, &status) != 0) continue;
    if (!isatty(destination) && !(launch->on_fault && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))))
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
    launch->outlets[launch->outlet_count++] = ends[0];
    relay->channels[relay->count++] =
        (Channel){.from = ends[0], .to = destination, .is_to_terminal = isatty(destination)};
    last = status;
  }
  return true;
}

static void pass_on(Channel *channel, const unsigned char *bytes, size_t size) {
  enum { C1_LEAD = 0xc2, C1_END = 0xa0, DELETE = 0x7f };
  AUTO_FREE Text safe = {0};
  for (size_t at = 0; channel->is_to_terminal && at < size; at++) {
    const unsigned char byte = bytes[at], held = channel->held;
    channel->held = byte == C1_LEAD ? byte : 0;
    if (escape_swallows(&channel->escape, byte) || channel->held || (held && byte > DELETE && byte < C1_END))
      continue;
    if ((byte < ' ' && byte != '\n' && byte != '\t' && byte != '\r' && byte != '\b') || byte == DELETE)
      continue;
    text_append(&safe, (const char[]){(char)held, (char)byte} + !held, held ? 2 : 1);
  }
  write_all(channel->to, channel->is_to_terminal ? (const unsigned char *)safe.data : bytes,
            channel->is_to_terminal ? safe.length : size);
}

void relay_flush(Relay *relay) {
  // Bounded, so that a program that never stops printing cannot keep a signal from being seen.
  enum { MOST_CHUNKS = 64 };
  unsigned char bytes[16384];
  for (Channel *channel = relay->channels; channel < relay->channels + relay->count; channel++) {
    ssize_t size = 1;
    for (int chunk = 0; chunk < MOST_CHUNKS && size > 0; chunk++)
      if ((size = read(channel->from, bytes, sizeof bytes)) > 0) pass_on(channel, bytes, (size_t)size);
  }
}
