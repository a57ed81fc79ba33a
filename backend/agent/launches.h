// Notes launches in the ring.
#pragma once

#include "backend/agent/kernel_launch.h"

void note_launch(const KernelLaunch *launch);
void note_graph_launch(DriverHandle stream);
