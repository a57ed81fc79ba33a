// Follows a stuck scene's waits to their root.
#pragma once

#include "backend/analysis/explain/knot.h"

// It points into the scene.
Knot knot_of(Inquiry *inquiry, const Scene *scene);
