#include "tui/screen/confirmation.h"

#include "backend/session/session.h"
#include "views/choice_box.h"

// Longer than the gaps between the letters of a word.
enum { TYPING_PAUSE_MS = 400 };

Deed deed_of_command(const char *line) {
  if (session_command_quits(line)) return DEED_QUIT;
  if (session_command_kills(line)) return DEED_KILL;
  return session_command_restarts(line) ? DEED_RESTART : DEED_NONE;
}

static bool is_live(const Snapshot *snapshot) {
  return !snapshot->is_core && (snapshot->state == RUN_RUNNING || snapshot->state == RUN_STOPPED);
}

bool deed_needs_asking(Deed deed, const Snapshot *snapshot) {
  if (!deed || !snapshot->asks_first || !is_live(snapshot)) return false;
  // An attached program is continued by `run`, and let go of by `quit`.
  return deed == DEED_KILL || !snapshot->is_attached;
}

static bool means_no(Key key) {
  if (key.control) return key.code == 'c' || key.code == 'g';
  return key.code == 'n' || key.code == 'N' || key.code == NAMED_ESCAPE;
}

static Verdict verdict_of(Key key, const Snapshot *snapshot) {
  if (key.control || key.alt) return VERDICT_NONE;
  if (key.code == 'y' || key.code == 'Y') return VERDICT_YES;
  return (key.code == 'd' || key.code == 'D') && is_live(snapshot) ? VERDICT_DETACH : VERDICT_NONE;
}

// Someone who types "query" with no prompt open has not agreed to anything. So an answer that cannot be taken
// back counts only once the question is on the screen, and not hard on the heels of a key that is no answer.
// For the same reason neither Enter nor the key that asked is one.
Verdict confirmation_key(Confirmation *confirmation, const Snapshot *snapshot, Key key) {
  if (means_no(key)) return VERDICT_NO;
  const Verdict verdict = verdict_of(key, snapshot);
  if (!verdict) confirmation->deaf_until_ms = now_ms() + TYPING_PAUSE_MS;
  return confirmation->is_on_screen && now_ms() >= confirmation->deaf_until_ms ? verdict : VERDICT_NONE;
}

void confirmation_draw(Confirmation *confirmation, const View *view, const char *target_name, Canvas screen) {
  static const struct {
    const char *title, *yes, *detach;
  } words[] = {[DEED_RESTART] = {"Start the program again?", "end it, and start it again",
                                 "detach, and let it run on by itself"},
               [DEED_KILL] = {"Kill the program?", "kill it", "detach, and let it run on by itself"},
               [DEED_QUIT] = {"End the program and leave?", "end it, and leave",
                              "detach and leave; it runs on by itself"}};
  if (!confirmation->deed) return;
  const bool is_there = is_live(view->snapshot);
  AUTO_FREE char *text = is_there ? xformat("%s has not finished. After %s, keys do not ask.", target_name,
                                            view_typed(view, "set confirm off").text)
                                  : xformat("%s has ended by itself meanwhile.", target_name);
  const ChoiceBox box = {.title = words[confirmation->deed].title,
                         .text = text,
                         .choices = {{{"y"}, words[confirmation->deed].yes},
                                     {{"d"}, is_there ? words[confirmation->deed].detach : NULL},
                                     {{"n Escape"}, "go back"}}};
  // The keys that the last row hints at do nothing now.
  canvas_printf(screen, 0, screen.height - 1, PLAIN(ROLE_TEXT), "%*s", screen.width, "");
  choice_box_draw(&box, screen);
  confirmation->is_on_screen = true;
}
