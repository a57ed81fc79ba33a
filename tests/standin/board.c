#include "tests/standin/board.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"

static char *path_of(const char *name) { return xformat("%s/%s", getenv("STANDIN_FOLDER"), name); }

Board *board(void) {
  static Board *mapped;
  if (mapped) return mapped;
  AUTO_FREE char *path = path_of("board");
  AUTO_CLOSE const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || ftruncate(file, sizeof *mapped) != 0) abort();
  return mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

bool board_has_breakpoints(void) {
  for (size_t at = 0; at < MOST_BREAKPOINTS; at++)
    if (board()->breakpoints[at]) return true;
  return false;
}

bool has_quirk(const char *quirk) {
  const char *quirks = getenv("STANDIN_QUIRK");
  return quirks && strstr(quirks, quirk);
}

bool is_told_to(const char *what, const char *call) {
  return same_text(getenv("STANDIN_FAULT"), label_format("%s:%s", what, call).text);
}

bool test_has_made(const char *name) {
  AUTO_FREE char *path = path_of(name);
  return access(path, F_OK) == 0;
}

// A zombie's command line is empty.
static bool program_lives(void) {
  char first;
  AUTO_CLOSE const int file =
      open(label_format("/proc/%d/cmdline", board()->program).text, O_RDONLY | O_CLOEXEC);
  return file >= 0 && read(file, &first, 1) == 1;
}

bool misbehave(const char *call) {
  for (int waited = 0; waited < PATIENCE_MS; waited++) {
    if (!is_told_to("freeze", call) && !(is_told_to("block", call) && program_lives()) &&
        !(is_told_to("slow", call) && !test_has_made("unblock")))
      break;
    usleep(1000);
  }
  const int ticks = board()->ticks;
  for (int waited = 0; is_told_to("converse", call) && board()->ticks < ticks + 2 && waited < PATIENCE_MS;
       waited++)
    usleep(1000);
  if (is_told_to("crawl", call) && !test_has_made("unblock")) usleep(5000);
  if (is_told_to("die", call) && board()->program > 0) kill(board()->program, SIGKILL);
  return is_told_to("fail", call) || (is_told_to("refuse", call) && !test_has_made("unblock")) ||
         is_told_to("die", call) || is_told_to("block", call);
}
