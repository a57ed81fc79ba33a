// Keys, clicks and pastes from the terminal. libtermkey is used here and nowhere else.
#pragma once

#include "keymaps/key.h"

typedef struct Input Input;

typedef enum { INPUT_KEY, INPUT_PASTED, INPUT_CLICK, INPUT_WHEEL } InputKind;

typedef struct {
  InputKind kind;
  Key key;  // a pasted character comes as a key too, but must never run a binding
  int x, y, rows;
} InputEvent;

// NULL on failure.
Input *input_create(int descriptor);
void input_destroy(Input *input);
// Call when the descriptor is readable. False once the terminal has gone.
bool input_read(Input *input);
bool input_next(Input *input, InputEvent *event);
// How long to wait before calling input_next even with nothing new, as after a lone Escape; -1 for ever.
int input_timeout_ms(const Input *input);
