// Who should have brought what an mbarrier lacks, and which of a scene's mbarriers is at the root of the
// rest.
#pragma once

#include "backend/analysis/explain/knot.h"

// For a scene that is stuck, and in which some party waits on an mbarrier.
Knot knot_of_mbarriers(Inquiry *inquiry, const Scene *scene);

typedef enum { PART_IN_NO_PIPELINE, PART_PRODUCER, PART_CONSUMER } PipelinePart;

// A producer starts copies that an mbarrier counts. A consumer starts none, and waits for them.
PipelinePart pipeline_part(Inquiry *inquiry, const Scene *scene, const Party *party);
