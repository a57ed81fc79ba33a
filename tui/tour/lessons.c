#include "tui/tour/lessons.h"

// Each text fits two lines of 80 columns, and five of 40.
// clang-format off
const Lesson lessons[LESSON_COUNT] = {
    {"Read the heatmap", "directions.core.zst", {
        {"This is a real H100, stopped in a kernel. The Warps pane has a cell for each warp of 32 threads; ● is one at a breakpoint. Press % for the next warp.", GOAL_WARP, ACTION_NEXT_WARP, NULL, NULL},
        {"All panes share one focus, which the top line names. A click moves it too. Press % for the next block.", GOAL_BLOCK, ACTION_NEXT_BLOCK, NULL, NULL},
        {"The cells can show any value in place of the state. Press %, type `length` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_COLOUR, "colo", "length"},
        {"That is one variable in all 2,048 threads: the taller the bar, the longer the arrow. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
    {"Follow a variable across a warp", "directions.core.zst", {
        {"The 32 threads of a warp are its lanes, and each has its own variables. Press % to see them.", GOAL_PANE, ACTION_SHOW_VARIABLES, NULL, NULL},
        {"Each lane has a column, and gputui names the pattern: x is -18 + lane. Press % for the next lane.", GOAL_LANE, ACTION_NEXT_LANE, NULL, NULL},
        {"A watch adds a row for any expression. Press %, type `x * 2` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_WATCH, "disp", "x"},
        {"A lane that breaks a pattern is named, and is often the bug. Now for four real bugs. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
    {"Find a wild store", "ages.core.zst", {
        {"This kernel has crashed. The GPU only blames a warp (✖), but gputui has worked out the thread, and focused it. Press % for its variables.", GOAL_PANE, ACTION_SHOW_VARIABLES, NULL, NULL},
        {"In lane 13, age is 99999, and seen has 128 elements. Whose age is that? Press %, type `person` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "person"},
        {"Person 717 gave no age, and the program took the placeholder for one. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
    {"Find a deadlock", "relay.core.zst", {
        {"This kernel never ends. Block 7 is left: ■ threads wait at a barrier, and ◐ is one that went its own way. Press % to ask who waits for whom.", GOAL_COMMAND, ACTION_EXPLAIN, "expl", ""},
        {"Thread 0 waits for turn 7, but *turn is still 6. Why did block 6 not pass it on? Press %, type `amounts[6]` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "amounts"},
        {"Its amount is 0, so it returned on line 10, before passing the turn on line 13. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
    {"Find a NaN", "directions.core.zst", {
        {"This program's sum is NaN, and any of 2,048 threads could be why. Ask them all: press %, type `isnan(east)` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_WHICH, "whi", "east"},
        {"Exactly one says yes. Press % to go to the odd one out.", GOAL_COMMAND, ACTION_NEXT_ODD, "odd", ""},
        {"That is block 9, thread 82. What did it divide by? Press %, type `length` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "length"},
        {"Its arrow has no length, so line 8 divided 0 by 0. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
    {"Find a bank conflict", "transpose.core.zst", {
        {"This kernel is right, but slow. Shared memory has 32 banks, and lanes that use the same one take turns. Press % to see this warp's next access.", GOAL_COMMAND, ACTION_ACCESS, "access", ""},
        {"All 32 lanes read bank 0, since a row of tile is 32 words long. With tile[32][33] each has its own. Press % for the list of keys.", GOAL_PANE, ACTION_SHOW_HELP, NULL, NULL},
        {"That is the tour. Build your program with `nvcc -g -G` and run `gputui ./app`. Press % to leave.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL}}},
};
// clang-format on
