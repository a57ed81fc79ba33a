// What the tour teaches.
#pragma once

#include "keymaps/actions.h"

#include <stddef.h>

typedef enum {
  GOAL_WARP,  // the focus is in another than when the step began
  GOAL_BLOCK,
  GOAL_LANE,
  GOAL_PANE,
  GOAL_COMMAND,  // one has succeeded that starts with `command` and has `word` in it
  GOAL_NEXT_LESSON,
} Goal;

// Where what a step tells of can be done.
typedef enum { ON_DUMP, ON_GPU } Setting;

typedef struct {
  // A % stands for the key of `action`, and {name} for that of an action which is only told of. What the user
  // is to type goes in backquotes.
  const char *text;
  Goal goal;
  Action action;
  const char *command, *word;
  Setting setting;
} LessonStep;

enum { MOST_STEPS = 5, LESSON_COUNT = 9 };

typedef struct {
  const char *title, *dump;
  LessonStep steps[MOST_STEPS];  // the last has GOAL_NEXT_LESSON
} Lesson;

extern const Lesson lessons[LESSON_COUNT];
