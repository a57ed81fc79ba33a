#include "views/first_keys.h"

#include "views/usable.h"

// Each list is in order of use, and ends with an empty row.
// clang-format off
static const FirstKey at_fault[] = {
    {ACTION_EXPLAIN, 0, "say in full what has faulted, and why"},
    {ACTION_NEXT_ODD, 0, "go to the next culprit"},
    {ACTION_SHOW_VARIABLES, 0, "show the variables, in every lane of the warp"},
    {ACTION_ASK_PRINT, 0, "print an expression in the focused thread"},
    {ACTION_FRAME_UP, ACTION_FRAME_DOWN, "go out to the caller, or in to the code that it calls"},
    {ACTION_PREVIOUS_LANE, ACTION_NEXT_LANE, "compare with the lanes beside this one"},
    {ACTION_ASK_MEMORY, 0, "look at the memory behind a pointer"},
    {ACTION_RUN, 0, "run the program again"},
    {0}};

static const FirstKey at_hang[] = {
    {ACTION_EXPLAIN, 0, "say in full who waits, and for whom"},
    {ACTION_NEXT_ODD, 0, "go to the next culprit"},
    {ACTION_NEXT_GROUP, 0, "go to the next group of threads that are in one place"},
    {ACTION_SHOW_STACK, 0, "show the calls that have led this thread here"},
    {ACTION_SHOW_VARIABLES, 0, "show the variables, in every lane of the warp"},
    {ACTION_ASK_PRINT, 0, "print an expression in the focused thread"},
    {ACTION_CONTINUE, 0, "run on, to see whether it is only slow"},
    {ACTION_PREVIOUS_WARP, ACTION_NEXT_WARP, "go to the previous or the next warp"},
    {0}};

static const FirstKey at_breakpoint[] = {
    {ACTION_NEXT, ACTION_STEP, "step the warp one line, over calls or into them"},
    {ACTION_CONTINUE, 0, "run on to the next breakpoint or fault"},
    {ACTION_TOGGLE_BREAKPOINT, 0, "set or delete a breakpoint on the cursor's line"},
    {ACTION_PICK, 0, "find a kernel or a file, to show it or to break there"},
    {ACTION_SHOW_VARIABLES, 0, "show the variables, in every lane of the warp"},
    {ACTION_ASK_PRINT, 0, "print an expression in the focused thread"},
    {ACTION_PREVIOUS_WARP, ACTION_NEXT_WARP, "go to the previous or the next warp"},
    {ACTION_ASK_WHICH, 0, "find the threads in which a condition is true"},
    {ACTION_SHOW_BREAKPOINTS, 0, "list the breakpoints, to switch, edit or delete one"},
    {0}};

static const FirstKey in_dump[] = {
    {ACTION_NEXT_GROUP, 0, "go to the next group of threads that are in one place"},
    {ACTION_SHOW_VARIABLES, 0, "show the variables, in every lane of the warp"},
    {ACTION_ASK_PRINT, 0, "print an expression in the focused thread"},
    {ACTION_PREVIOUS_LANE, ACTION_NEXT_LANE, "go to the previous or the next lane"},
    {ACTION_PREVIOUS_WARP, ACTION_NEXT_WARP, "go to the previous or the next warp"},
    {ACTION_ASK_WHICH, 0, "find the threads in which a condition is true"},
    {ACTION_ASK_COLOUR, 0, "colour the maps by the value of an expression"},
    {ACTION_ASK_MEMORY, 0, "look at the memory behind a pointer"},
    {0}};

static const FirstKey while_running[] = {
    {ACTION_INTERRUPT, 0, "stop the program; if it hangs, this says why"},
    {ACTION_PICK, 0, "find a kernel or a file, to show it or to break there"},
    {ACTION_TOGGLE_BREAKPOINT, 0, "set or delete a breakpoint on the cursor's line"},
    {ACTION_SHOW_BREAKPOINTS, 0, "list the breakpoints, to switch, edit or delete one"},
    {ACTION_SHOW_OUTPUT, 0, "show what the program has printed"},
    {ACTION_DETACH, 0, "let the program run on by itself"},
    {ACTION_KILL, 0, "end the program"},
    {0}};

static const FirstKey with_no_program[] = {
    {ACTION_RUN, 0, "start the program"},
    {ACTION_PICK, 0, "find a kernel or a file, to show it or to break there"},
    {ACTION_TOGGLE_BREAKPOINT, 0, "set or delete a breakpoint on the cursor's line"},
    {ACTION_SHOW_BREAKPOINTS, 0, "list the breakpoints, to switch, edit or delete one"},
    {ACTION_SHOW_OUTPUT, 0, "show what the program has printed"},
    {ACTION_SHOW_LOG, 0, "show the commands so far, and their results"},
    {0}};

// They fill up any list.
static const FirstKey anywhere[] = {
    {ACTION_PROMPT, 0, "type a command, such as bt, or help"},
    {ACTION_NEXT_PANE, 0, "go to the next pane"},
    {ACTION_FULL_SCREEN, 0, "let the pane fill the screen, or put it back"},
    {ACTION_LIST_ACTIONS, 0, "find any action by a word, and run it"},
    {ACTION_SEARCH, 0, "search the pane"},
    {ACTION_COPY, 0, "copy what is at the cursor"},
    {0}};

static const FirstKey last[] = {{ACTION_QUIT, 0, "leave gputui, once this help is closed"}, {0}};
// clang-format on

typedef struct {
  const char *heading;
  const FirstKey *keys;
} Situation;

static Situation situation_of(const Snapshot *snapshot) {
  if (snapshot->state == RUN_RUNNING) return (Situation){"Keys while the program runs", while_running};
  if (snapshot->state != RUN_STOPPED || !snapshot->stop)
    return (Situation){"Keys for the next run", with_no_program};

  const TroubleKind trouble = snapshot->conclusion ? snapshot->conclusion->answer->kind : TROUBLE_NONE;
  if (trouble == TROUBLE_FAULT || snapshot->stop->reason == STOP_FAULT)
    return (Situation){"Keys for a fault", at_fault};
  if (trouble == TROUBLE_HANG) return (Situation){"Keys for a hang", at_hang};
  if (snapshot->is_core) return (Situation){"Keys for a dump", in_dump};
  return (Situation){"Keys for a stopped program", at_breakpoint};
}

// The help has keys of its own, and these are for when it has been closed.
static Key key_outside_help(const View *view, Action action) {
  return keymap_key_for(view->keymap, SCOPE_GLOBAL, view_go(view, action));
}

static bool can_work(const View *view, Action action) {
  return action_is_usable(view, action) && key_outside_help(view, action).code;
}

static void add_keys(FirstKeys *first, const View *view, const FirstKey *keys, size_t most) {
  for (; keys->action && first->count < most; keys++)
    if (can_work(view, keys->action)) first->keys[first->count++] = keys;
}

FirstKeys first_keys_for(const View *view) {
  const Situation situation = situation_of(view->snapshot);
  FirstKeys first = {.heading = situation.heading};
  add_keys(&first, view, situation.keys, FIRST_KEY_COUNT - 1);
  add_keys(&first, view, anywhere, FIRST_KEY_COUNT - 1);
  add_keys(&first, view, last, FIRST_KEY_COUNT);
  return first;
}

Label first_key_names(const View *view, const FirstKey *key) {
  const Label name = key_name(key_outside_help(view, key->action));
  if (!key->partner || !can_work(view, key->partner)) return name;
  return label_format("%s %s", name.text, key_name(key_outside_help(view, key->partner)).text);
}
