// Keys, clicks and pastes from the terminal. libtermkey is used here and nowhere else.
#pragma once

#include "keymaps/key.h"

typedef struct Input Input;

typedef enum {
  INPUT_KEY,
  INPUT_PASTE,
  INPUT_CLICK,
  INPUT_DRAG,
  INPUT_RELEASE,
  INPUT_WHEEL,
  INPUT_BACKGROUND,  // the terminal's answer to terminal_ask_background
} InputKind;

enum { LONGEST_PASTE = 1 << 16 };

typedef struct {
  InputKind kind;
  Key key;
  const char *text;  // of a paste, until the next event; NULL if it was too long
  int x, y, rows;
  bool is_sideways;  // the wheel was turned with Shift
  bool is_light;
} InputEvent;

// NULL on failure.
Input *input_create(int descriptor);
void input_destroy(Input *input);
// Call when the descriptor is readable. False once the terminal has gone.
bool input_read(Input *input);
bool input_next(Input *input, InputEvent *event);
// How long to wait before calling input_next even with nothing new, as after a lone Escape; -1 for ever.
int input_timeout_ms(const Input *input);
