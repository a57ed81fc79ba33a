#include "tui/tour/lessons.h"

// Each text fits two lines of 80 columns, and five of 40.
// clang-format off
const Lesson lessons[LESSON_COUNT] = {
    {"Read the heatmap", "directions.core.zst", {
        {"This is a real H100, stopped in a kernel. The Warps pane shows its warps, of 32 threads each; ● is one at a breakpoint. Press % for the next warp.", GOAL_WARP, ACTION_NEXT_WARP, NULL, NULL, ON_DUMP},
        {"All panes share one focus, which the top line names. A click moves it too. Press % for the next block.", GOAL_BLOCK, ACTION_NEXT_BLOCK, NULL, NULL, ON_DUMP},
        {"The cells can show any value in place of the state. Press %, type `length` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_COLOUR, "colo", "length", ON_DUMP},
        {"That is one variable in all 2,048 threads: the taller the bar, the longer the arrow. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Follow a variable across a warp", "directions.core.zst", {
        {"The 32 threads of a warp are its lanes, and each has its own variables. Press % to see them.", GOAL_PANE, ACTION_SHOW_VARIABLES, NULL, NULL, ON_DUMP},
        {"Each lane has a column, and gputui names the pattern: at is the lane itself, and x is -18 + lane. Press % for the next lane.", GOAL_LANE, ACTION_NEXT_LANE, NULL, NULL, ON_DUMP},
        {"A watch adds a row for any expression. Press %, type `x * 2` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_WATCH, "disp", "x", ON_DUMP},
        {"A lane that breaks a pattern is named, and is often the bug. Now for four real bugs. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Find a wild store", "ages.core.zst", {
        {"This kernel has crashed. The GPU only blames a warp, but gputui has worked out the thread (✖), and the top rows say why. Press % for its variables.", GOAL_PANE, ACTION_SHOW_VARIABLES, NULL, NULL, ON_DUMP},
        {"In lane 13, age is 99999, and seen has 128 elements. Whose age is that? Press %, type `person` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "person", ON_DUMP},
        {"Person 717 gave no age, and the program took the placeholder for one. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Find a deadlock", "relay.core.zst", {
        {"This kernel never ends. Block 7 is left: ■ threads wait at a barrier, and ✖ is the one that they wait for. Press % to see in full who waits for whom.", GOAL_COMMAND, ACTION_EXPLAIN, "expl", "", ON_DUMP},
        {"Thread 0 waits for turn 7, but *turn is still 6. Why did block 6 not pass it on? Press %, type `amounts[6]` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "amounts", ON_DUMP},
        {"Its amount is 0, so it returned on line 10, before passing the turn on line 13. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Find a NaN", "directions.core.zst", {
        {"This program's sum is NaN, and any of 2,048 threads could be why. Ask them all: press %, type `isnan(east)` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_WHICH, "whi", "east", ON_DUMP},
        {"Exactly one says yes. Press % to go to the odd one out.", GOAL_COMMAND, ACTION_NEXT_ODD, "odd", "", ON_DUMP},
        {"That is block 9, thread 82. What did it divide by? Press %, type `length` and press `Enter`.", GOAL_COMMAND, ACTION_ASK_PRINT, "p", "length", ON_DUMP},
        {"Its arrow has no length, so line 8 divided 0 by 0. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Find a bank conflict", "transpose.core.zst", {
        {"This kernel is right, but slow. Shared memory has 32 banks, and lanes that use the same one take turns. Press % to see this warp's next access.", GOAL_COMMAND, ACTION_ACCESS, "access", "", ON_DUMP},
        {"All 32 lanes read bank 0, since a row of tile is 32 words long. With tile[32][33] each has its own. Press % for the list of keys.", GOAL_PANE, ACTION_SHOW_HELP, NULL, NULL, ON_DUMP},
        {"The help starts with the keys that matter now. The last three lessons are about a program that is still running. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_DUMP}}},
    {"Set a breakpoint", "directions.core.zst", {
        {"This is a stop at a breakpoint: all 64 warps (64w) are about to run line 10. Press % to set one on the cursor's line.", GOAL_COMMAND, ACTION_TOGGLE_BREAKPOINT, "b", "", ON_DUMP},
        {"The ● beside the line is yours, and the same key deletes it. Press % for the list of breakpoints.", GOAL_PANE, ACTION_SHOW_BREAKPOINTS, NULL, NULL, ON_DUMP},
        {"It would stop for every warp. A condition picks the threads that matter: press %, type `isnan(east)` and press `Enter`.", GOAL_COMMAND, ACTION_EDIT_BREAKPOINT, "cond", "east", ON_DUMP},
        {"Running to it needs a live GPU. Set the same in the exercise directions.cu, and {continue} stops in block 9, thread 82. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_GPU}}},
    {"Step through a kernel", "transpose.core.zst", {
        {"Stepping needs a live GPU. There, {next} runs the ▶ line, {step} goes into its calls, and {stepi} runs one instruction. Press % to see those of this line.", GOAL_PANE, ACTION_SHOW_SASS, NULL, NULL, ON_GPU},
        {"A step moves the focused warp, and the other 31 stay still. Press % to have steps move the whole block, as the top line will say.", GOAL_COMMAND, ACTION_TOGGLE_STEP, "set step", "", ON_DUMP},
        {"A watch is read again after each step. Press %, type `tile[column][row]` and press `Enter` for what this line will load.", GOAL_COMMAND, ACTION_ASK_WATCH, "disp", "tile", ON_DUMP},
        {"On a GPU, build the exercise transpose.cu with nvcc -g -G, run gputui ./a.out, and step with {next} to see the tile fill. Press % to go on.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_GPU}}},
    {"Catch a hang", "relay.core.zst", {
        {"Catching a hang needs a live GPU: run the exercise relay.cu, and {interrupt} gives these top rows. Press % for the threads that only wait.", GOAL_LANE, ACTION_NEXT_GROUP, NULL, NULL, ON_GPU},
        {"These 127 are at the barrier on line 9, where they should be. The bug is with whoever fails to arrive: press % for the culprit.", GOAL_LANE, ACTION_NEXT_ODD, NULL, NULL, ON_DUMP},
        {"One look cannot tell a hang from slow work, so on a GPU {explain} watches for a moment. Press % for the calls that this thread is in.", GOAL_PANE, ACTION_SHOW_STACK, NULL, NULL, ON_DUMP},
        {"That is the tour. Build with `nvcc -g -G` and run `gputui ./app`. The exercises are in docs/exercises, or share/gputui. Press % to leave.", GOAL_NEXT_LESSON, ACTION_SELECT, NULL, NULL, ON_GPU}}},
};
// clang-format on
