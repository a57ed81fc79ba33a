// The question that comes before a key ends or restarts a live program.
#pragma once

#include "views/view.h"

typedef enum { DEED_NONE, DEED_RESTART, DEED_KILL, DEED_QUIT } Deed;

// All zeros is a closed one.
typedef struct {
  Deed deed;
  const char *command;  // if the key is bound to one; the keymap owns it
  bool is_on_screen;
  int64_t deaf_until_ms;
} Confirmation;

typedef enum { VERDICT_NONE, VERDICT_YES, VERDICT_DETACH, VERDICT_NO } Verdict;

Deed deed_of_command(const char *line);
// Whether it would cost the user a live program, and they want to be asked about that.
bool deed_needs_asking(Deed deed, const Snapshot *snapshot);
Verdict confirmation_key(Confirmation *confirmation, const Snapshot *snapshot, Key key);
// Only on a canvas that the user is about to see.
void confirmation_draw(Confirmation *confirmation, const View *view, const char *target_name, Canvas screen);
