#include "tui/terminal/clipboard.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/file.h"

static void add_base64(Text *output, const char *text) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const size_t length = strlen(text);
  for (size_t at = 0; at < length; at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++) group = group << 8 | (at + i < length ? (uint8_t)text[at + i] : 0U);
    for (size_t i = 0; i < 4; i++)
      text_append(output, at + i <= length ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
  }
}

char *clipboard_request(const char *text, bool passes_screen) {
  // GNU screen drops a string that is much longer.
  enum { PIECE = 76 };
  AUTO_FREE Text request = {0};
  text_add(&request, "\033]52;c;");
  add_base64(&request, text);
  text_add(&request, "\007");
  if (!passes_screen) return text_take(&request);
  Text wrapped = {0};
  for (size_t at = 0; at < request.length; at += PIECE)
    text_printf(&wrapped, "\033P%.*s\033\\", PIECE, request.data + at);
  return text_take(&wrapped);
}

void clipboard_tell_tmux(const char *text) {
  static pid_t last;
  const char *server = getenv("TMUX");
  if (!server || !*server) return;
  // One that is still at it would only bring older text.
  if (last && waitpid(last, NULL, WNOHANG) == 0) {
    kill(last, SIGKILL);
    waitpid(last, NULL, 0);
  }
  last = 0;
  AUTO_CLOSE const int file = memfd_create("clipboard", MFD_CLOEXEC);
  if (file < 0 || pwrite(file, text, strlen(text), 0) < 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
  spawn_close_from(&actions, STDERR_FILENO + 1);
  // What it complains of appears in the log.
  if (posix_spawnp(&last, "tmux", &actions, NULL, (char *const[]){"tmux", "load-buffer", "-w", "-", NULL},
                   environ))
    last = 0;
  posix_spawn_file_actions_destroy(&actions);
}
