// A question in the middle of the screen, with a key for each answer.
#pragma once

#include "views/canvas.h"

enum { MOST_CHOICES = 3 };

typedef struct {
  Label keys;
  const char *text;  // NULL leaves the choice out
} Choice;

typedef struct {
  const char *title, *text;
  Choice choices[MOST_CHOICES];
} ChoiceBox;

void choice_box_draw(const ChoiceBox *box, Canvas screen);
