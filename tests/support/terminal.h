// Drives a program on a pty, and reads its screen through libvterm. One runs at a time. Nothing sleeps: a
// test waits for the text that it expects.
#pragma once

#include <sys/types.h>

#include "tests/support/test.h"

// `environment` holds NAME=VALUE settings, separated by spaces, on top of a UTF-8 xterm-256color.
void terminal_start(int width, int height, const char *environment, const char *const *arguments);
#define START(width, height, ...) \
  terminal_start(width, height, "", (const char *const[]){gputui(), SOURCE_MAP, __VA_ARGS__, NULL})
#define START_WITH(environment, width, height, ...) \
  terminal_start(width, height, environment, (const char *const[]){gputui(), SOURCE_MAP, __VA_ARGS__, NULL})
pid_t terminal_pid(void);
void type(const char *keys);
void resize(int width, int height);
// Waits until the screen has the text, or no longer has it.
void see(const char *text);
void see_no(const char *text);
// Waits until one row has both texts.
void see_together(const char *first, const char *second);
const char *screen_text(void);
// Clicks this far from where the text starts.
void click_at(const char *text, int right, int down);
void scroll_at(const char *text, bool down);
// Presses the button this far from where the text starts, and lets go that much further on.
void drag_from(const char *text, int right, int down, int by_columns, int by_rows);
// Where the text starts, from 0.
int column_of(const char *text);
int row_of(const char *text);
bool is_underlined(const char *text);
bool is_underlined_anywhere(const char *text);
bool is_reversed(const char *text);
// Of the text's first character: "default", a number in the palette, or "#rrggbb".
const char *foreground_of(const char *text);
const char *background_of(const char *text);
// Waits until the last row is this, but for spaces at its end, with the cursor at the `|`.
void see_prompt(const char *line);
// Waits until the last OSC 52 request holds exactly this text.
void see_clipboard(const char *text);
// Every byte that the program has written.
const char *terminal_bytes(void);
// Waits for the program to end, checks that it has put the terminal back, and gives its status.
int terminal_finish(void);
// Types q, agrees to end a live program if that is asked, and checks that all ends well.
void terminal_quit(void);

#define QUIT_QUESTION "End the program and leave?"

#define UP "\033[A"
#define DOWN "\033[B"
#define RIGHT "\033[C"
#define LEFT "\033[D"
#define CANCEL "\007"
#define PASTE(text) "\033[200~" text "\033[201~"
