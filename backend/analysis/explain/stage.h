// The scenes of one grid, and which of them are stuck.
#pragma once

#include "backend/analysis/explain/knot.h"

typedef struct {
  Scenes scenes;
  Knot *knots;      // for each scene; one with no waiter is not stuck
  bool is_at_work;  // somewhere
} Stage;

// `still` has the digests of the samples. The groups must outlive the stage.
Stage stage_of(Inquiry *inquiry, const ProgressSamples *samples, const Index *still, const LaneGroup *groups,
               size_t count);
void stage_deinit(Stage *stage);
#define AUTO_STAGE __attribute__((cleanup(stage_deinit)))

// Sets, for each scene, its party that spins on the word that the most scenes spin on, or NULL. Returns how
// many do.
size_t stage_spinners(const Stage *stage, const Party **spinners);
