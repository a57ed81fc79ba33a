// A register's value in one lane, in each of the pane's formats.
#pragma once

#include "backend/analysis/threads/lane_pattern.h"
#include "views/view.h"

// AS_USED is hex for all but floats. A row for a pair's lower word must have the upper one's row after it.
typedef struct {
  Label shown;
  Label exact;      // as it is copied
  Label in_phrase;  // in the summary of all lanes
  Number number;
  SampleKind kind;
  bool is_rounded, is_non_finite;
} RegisterText;

RegisterText register_text(const RegisterRow *row, uint32_t lane, RegisterFormat format);
// The same for all lanes, and faster where they agree.
void register_texts(const RegisterRow *row, RegisterFormat format, RegisterText texts[WARP_SIZE]);
// "f32", or "" for an integer and where it is not known.
const char *holding_tag(Holding holding);
