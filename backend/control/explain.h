// Says why the GPU has faulted or hangs, and puts the focus on the thread that is to blame.
#pragma once

#include "backend/analysis/explain/census.h"
#include "backend/control/ranks.h"

// A live program that has been interrupted is let run a few moments, to tell waiting from progress. It may
// stop for another reason, or end, meanwhile. `ranks` may be NULL.
bool explain_stop(Inferior *inferior, const Ranks *ranks, Effort effort, Draft *draft, Error *error);
// Gives the inferior a conclusion from one look, which moves neither the program nor the focus.
void explain_unasked(Inferior *inferior);
// Takes the first row of an explanation, which may name no thread.
void explain_focus_culprit(Inferior *inferior, const AnswerRow *lead);
// Makes it what the screen shows, until the next stop.
void explain_show(Inferior *inferior, const Draft *draft, AnswerTopic topic);
