// The panes on the screen: which tab of each box is on top, their frames and titles, and what the mouse hits.
#pragma once

#include "tui/screen/layout.h"
#include "views/view.h"

typedef struct {
  bool is_full_screen;
  bool is_borrowed;  // it is full only until the sheet is closed
  PaneId covered;    // the pane to go back to from the help or a sheet
  // The tab on top of a box is the one that was raised last.
  uint64_t raised[PANE_COUNT], clock;
  uint64_t chosen[PANE_COUNT];  // when the user last raised each
  bool wants_sass;              // beside the source, even where room is short
  bool lacks_lines;
  Arrangement arrangement;
  Layout layout;
  Grip grip;
  Rect tabs[PANE_COUNT], insides[PANE_COUNT];  // as last drawn; empty if not shown
} Workspace;

void workspace_init(Workspace *workspace, const Settings *settings);
void workspace_draw(Workspace *workspace, View *view, Canvas screen);
// Puts a pane on top of its box, unless that would hide the active one.
void workspace_reveal(Workspace *workspace, PaneId pane);
// Makes sure that a pane is seen: it becomes the active one if that is what hides it.
void workspace_present(Workspace *workspace, View *view, PaneId pane);
void workspace_activate(Workspace *workspace, View *view, PaneId pane);
// For a new stop: what has come up by itself, such as output, no longer hides the variables or registers.
void workspace_show_values(Workspace *workspace);
// Takes the actions that choose panes.
bool workspace_act(Workspace *workspace, View *view, Action action);
void workspace_click(Workspace *workspace, View *view, int x, int y);
// Moves the border on which the last click was, if it was on one.
void workspace_drag(Workspace *workspace, int x, int y);
void workspace_scroll(const Workspace *workspace, View *view, int x, int y, int rows, bool is_sideways);
