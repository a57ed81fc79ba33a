#include "tui/screen/question.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/process/signals.h"
#include "tui/terminal/terminal.h"

enum { WIDEST = 72, MARGIN = 2, KEYS_WIDTH = 10 };

static void draw(const Strings *dumps, const char *program) {
  const bool is_one = dumps->count == 1;
  const char *const choices[][2] = {{"y Enter", is_one ? "open the dump" : "open the dumps"},
                                    {"n", "run the program, with its arguments as they are"},
                                    {"q", "leave"}};
  AUTO_FREE char *text = xformat(
      "%s is a core dump, but after %s it is only an argument of that program. A dump is opened by itself, "
      "and needs no program.",
      path_base(dumps->items[0]), path_base(program));
  AUTO_FREE const Canvas screen = terminal_canvas();
  const int width = MIN(screen.width, WIDEST), inner = width - 2 * MARGIN;
  const int rows = canvas_paragraph((Canvas){.width = inner}, text, PLAIN(ROLE_TEXT));
  const int height = rows + (int)COUNT_OF(choices) + 3;
  const Canvas box = canvas_part(
      screen, (Rect){(screen.width - width) / 2, MAX(0, (screen.height - height) / 2), width, height});
  canvas_frame(box, ROLE_WARNING);
  canvas_text(box, MARGIN, 0, " Did you mean to open the dump? ", BOLD(ROLE_WARNING));
  const Canvas inside = canvas_part(box, (Rect){MARGIN, 1, inner, height - 2});
  canvas_paragraph(inside, text, PLAIN(ROLE_TEXT));
  for (int at = 0; at < (int)COUNT_OF(choices); at++) {
    canvas_text(inside, 0, rows + 1 + at, choices[at][0], BOLD(ROLE_ACCENT));
    canvas_text(inside, KEYS_WIDTH, rows + 1 + at, choices[at][1], PLAIN(ROLE_TEXT));
  }
  terminal_show(screen, -1);
}

static DumpAnswer answer_of(Key key) {
  if (key.control) return key.code == 'c' || key.code == 'g' || key.code == 'd' ? ANSWER_LEAVE : ANSWER_NONE;
  switch (key.code) {
    case 'y':
    case 'Y':
    case NAMED_ENTER: return ANSWER_OPEN_DUMPS;
    case 'n':
    case 'N': return ANSWER_RUN_PROGRAM;
    case 'q':
    case NAMED_ESCAPE: return ANSWER_LEAVE;
    default: return ANSWER_NONE;
  }
}

// False for one that ends gputui.
static bool take_signals(int signals) {
  for (int signal; (signal = signals_next(signals));) {
    if (signal != SIGWINCH && signal != SIGTSTP) return false;
    if (signal == SIGTSTP) terminal_suspend();
    terminal_forget_contents();
  }
  return true;
}

DumpAnswer question_ask_about_dumps(const Strings *dumps, const char *program, Input *input, int signals) {
  DumpAnswer answer = ANSWER_NONE;
  while (!answer) {
    draw(dumps, program);
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    poll(sources, COUNT_OF(sources), input_timeout_ms(input));
    if (!take_signals(signals) || (sources[0].revents && !input_read(input))) return ANSWER_LEAVE;
    for (InputEvent event; !answer && input_next(input, &event);)
      if (event.kind == INPUT_KEY) answer = answer_of(event.key);
  }
  return answer;
}
