// `gputui tour`: a panel under the real screen that asks for a few keys at a time, and watches them work.
#pragma once

#include "backend/session/session.h"
#include "tui/tour/lessons.h"
#include "views/view.h"

typedef struct {
  size_t lesson;           // LESSON_COUNT once the last is over
  const LessonStep *step;  // NULL between lessons
  bool has_start;
  ThreadId start;  // the focus when the step began
} Tour;

// `number` is that of the first lesson, or NULL.
bool tour_init(Tour *tour, const char *number, Error *error);
// Starts `lesson`; false if the tour is over.
bool tour_begin_lesson(Tour *tour);
void tour_follow_view(Tour *tour, const View *view);
void tour_follow_reply(Tour *tour, const Reply *reply, const View *view);
// Returns whether the key has ended the lesson.
bool tour_take_key(Tour *tour, const View *view, Key key);

// In panel.c. It is as tall for every step of a lesson.
int tour_height(const Tour *tour, const View *view, Canvas screen);
void tour_draw(const Tour *tour, const View *view, Canvas canvas);
