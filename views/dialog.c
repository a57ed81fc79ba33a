#include "views/dialog.h"

#include "views/choice_box.h"

void dialog_draw(const View *view, Canvas screen, const StuckDriver *stuck) {
  AUTO_FREE char *text = xformat("One call has taken %ld s, while %s.%s", stuck->silent_ms / 1000,
                                 stuck->activity, stuck->has_killed ? " The program has been killed." : "");
  const char *kill =
      stuck->has_killed ? "kill the program again" : "kill the program, which usually frees the call";
  const char *quit =
      stuck->leaves_running ? "leave; the program is freed and runs on" : "leave, ending the program";
  const ChoiceBox box = {.title = "The GPU driver does not answer",
                         .text = text,
                         .choices = {{view_key(view, ACTION_SELECT), "wait"},
                                     {view_key(view, ACTION_KILL), kill},
                                     {view_key(view, ACTION_QUIT), quit}}};
  choice_box_draw(&box, screen);
}
