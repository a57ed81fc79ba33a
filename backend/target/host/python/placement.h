// Says which Python frames are a thread's, and where among its native frames each belongs.
#pragma once

#include "backend/target/host/host_unwind.h"
#include "backend/target/host/python/interpreter.h"

typedef struct {
  const PythonFrame *frame;
  size_t native;  // the native frame that runs it; their count if the unwinder did not get that far
} PlacedFrame;

// AUTO_FREE releases it.
typedef struct {
  VEC(PlacedFrame) frames;  // innermost first
  PythonStackEnd end;
  bool is_unordered;  // they are all at one native frame, for want of knowing better
} PythonPlacement;

PythonPlacement python_place(const Python *python, const HostTrace *trace);
