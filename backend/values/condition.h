// Evaluates one expression in many threads, each in its innermost frame that has the names.
#pragma once

#include "backend/values/expression.h"

typedef enum { IS_FALSE, IS_TRUE, IS_UNKNOWN } Truth;
// For IS_UNKNOWN, `doubt` says why.
Truth value_truth(const EvalContext *context, Value value, Error *doubt);

// How far out the names are looked for.
typedef enum {
  SEARCH_INLINED,
  SEARCH_CALLERS,
  SEARCH_PAST_LIBRARIES,  // also out of code with no debug information; callers are read only if need be
} FrameSearch;

// It must not be moved once it has been used.
typedef struct {
  Inspector inspector;
  const Expression *expression;
  FrameSearch search;
  RegisterSource *registers;  // or NULL
  Stack stack;                // of the last thread
  EvalContext context;        // in which the last value can be read
  size_t uses;
} ThreadEvaluator;

ThreadEvaluator thread_evaluator_for(Inspector inspector, const Expression *expression, FrameSearch search);
void thread_evaluator_deinit(ThreadEvaluator *evaluator);
#define AUTO_THREAD_EVALUATOR __attribute__((cleanup(thread_evaluator_deinit)))

// The value lasts until the next call.
Evaluation thread_evaluator_evaluate(ThreadEvaluator *evaluator, Thread thread, Value *value, Error *error);
// For IS_UNKNOWN, `doubt` says why.
Truth thread_evaluator_test(ThreadEvaluator *evaluator, Thread thread, Error *doubt);
