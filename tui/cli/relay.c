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
    const bool can_go_away = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (!isatty(destination) && !(launch->on_fault && can_go_away)) continue;
    // Two streams to one place share a channel, or their lines would change order.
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

// In UTF-8 a C1 control is two bytes, and a read may end between them. So their first is held back until the
// second shows what it is.
static void add_if_safe(Channel *channel, unsigned char byte, Text *safe) {
  enum { C1_LEAD = 0xc2, C1_END = 0xa0, DELETE = 0x7f };
  const unsigned char held = channel->held;
  channel->held = byte == C1_LEAD ? byte : 0;
  if (escape_swallows(&channel->escape, byte) || channel->held) return;
  const bool is_layout = byte == '\n' || byte == '\t' || byte == '\r' || byte == '\b';
  const bool is_c0 = (byte < ' ' && !is_layout) || byte == DELETE;
  const bool is_c1 = held && byte > DELETE && byte < C1_END;
  if (is_c0 || is_c1) return;
  if (held) text_append(safe, (const char *)&held, 1);
  text_append(safe, (const char *)&byte, 1);
}

static void pass_on(Channel *channel, const unsigned char *bytes, size_t size) {
  if (!channel->is_to_terminal) {
    write_all(channel->to, bytes, size);
    return;
  }
  AUTO_FREE Text safe = {0};
  for (size_t at = 0; at < size; at++) add_if_safe(channel, bytes[at], &safe);
  write_all(channel->to, safe.data, safe.length);
}

void relay_flush(Relay *relay) {
  // Bounded, so that a program that never stops printing cannot keep a signal from being seen.
  enum { MOST_CHUNKS = 64 };
  unsigned char bytes[16384];
  for (Channel *channel = relay->channels; channel < relay->channels + relay->count; channel++) {
    for (int chunk = 0; chunk < MOST_CHUNKS; chunk++) {
      const ssize_t size = read(channel->from, bytes, sizeof bytes);
      if (size <= 0) break;
      pass_on(channel, bytes, (size_t)size);
    }
  }
}
