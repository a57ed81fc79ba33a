#include "tui/screen/question.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/process/signals.h"
#include "tui/terminal/terminal.h"
#include "views/choice_box.h"

static void draw(const Strings *dumps, const char *program) {
  AUTO_FREE char *text = xformat(
      "%s is a core dump, but after %s it is only an argument of that program. A dump is opened by itself, "
      "and needs no program.",
      path_base(dumps->items[0]), path_base(program));
  const ChoiceBox box = {.title = "Did you mean to open the dump?",
                         .text = text,
                         .choices = {{{"y Enter"}, dumps->count == 1 ? "open the dump" : "open the dumps"},
                                     {{"n"}, "run the program, with its arguments as they are"},
                                     {{"q"}, "leave"}}};
  AUTO_FREE const Canvas screen = terminal_canvas();
  choice_box_draw(&box, screen);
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
