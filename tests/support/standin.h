// Sets the stand-in driver up, and runs its program apart from gputui.
#pragma once

#include "tests/standin/board.h"
#include "tests/support/terminal.h"

#define PROGRAM "build/standin/program"
#define LIBRARY "build/standin/libcuda.so.1"
#define TARGET "--timeout=30|" PROGRAM "|" LIBRARY

// See tests/standin/board.h.
void serve(const char *core, const char *quirk, const char *fault);
// Creates a file that the stand-in waits for.
void allow(const char *name);
// A copy, until the next call.
Board *read_board(void);
// The pid of the program that was last started, in whatever way.
pid_t program_pid(void);
void assert_program_is_gone(void);
// The line of tests/standin/program.c that has this comment.
int program_line(const char *mark);

// Starts the program as a job, and waits until it has started CUDA, unless `mode` is "late".
pid_t start_standin_job(const char *mode);
// Lets it finish, and checks that it has done so properly.
void assert_standin_job_finishes(pid_t job);
