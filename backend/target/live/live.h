// A launched program as a target: ptrace for its host side, libcuda's debug engine for its GPU.
#pragma once

#include "backend/target/live/launch.h"
#include "backend/target/target.h"

// The program is running on return; poll the target.
Target *live_launch(const Launch *launch, Error *error);
pid_t live_pid(const Target *target);
