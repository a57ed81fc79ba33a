// What the files that judge facts share.
#pragma once

#include "backend/base/text.h"
#include "backend/doctor/findings.h"

typedef struct {
  const Facts *facts;
  Findings *findings;
  // For what may or may not be in the way: a warning, until debugging has failed.
  Level suspect;
} Judge;

void judge_add(const Judge *judge, const char *check, Level level, const char *remedy, const char *seen, ...)
    PRINTF_LIKE(5, 6);
// How a child that did not finish ended, to follow a subject: "gave no answer in 30 s".
Label child_end_label(const ChildRun *run);

void judge_platform(const Judge *judge);
void judge_driver(const Judge *judge);
void judge_gpus(const Judge *judge);
void judge_tracing(const Judge *judge);
void judge_process(const Judge *judge);
void judge_surroundings(const Judge *judge);
void judge_needs_of_dumps(const Judge *judge);
