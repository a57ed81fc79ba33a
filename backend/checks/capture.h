// The words that a thread must leave behind so that gputui can print a `dprintf`'s line for it later.
//
// The expressions are worked out twice, in a made-up thread. The first time, each word that they read of its
// registers, its stack and the kernel's parameters is noted. The second time those reads are answered from a
// line. So any arithmetic will do, on any type, but no pointer can be followed: that could fault on the GPU.
#pragma once

#include "backend/checks/sieve.h"
#include "backend/target/checks.h"
#include "backend/values/printout.h"

// A line has a word for its gate, and then one for each of these steps, all of which push.
typedef struct {
  SieveStep steps[WORDS_OF_LINE - 1];
  size_t count;
} Capture;

// For a thread that is about to run the instruction. Returns false if the words cannot be had, or do not fit.
bool capture_compile(Inspector inspector, Code code, const Printout *printout, Capture *capture);

// A target with one thread, which has nothing but a line. It must not be moved.
typedef struct {
  Target target;
  TargetReads reads;
  Capture *noted;  // NULL once it is compiled
  const Capture *capture;
  const CapturedLine *line;
  bool has_failed;  // something else has been asked for
  uint64_t pc;
  Grid grid;
  Warp warp;
} Playback;

void playback_init(Playback *playback, Code code, const Capture *capture);
// The line must last as long as the thread is used. Its `warp` is NULL if the coordinates make no sense.
Thread playback_line(Playback *playback, const CapturedLine *line);
