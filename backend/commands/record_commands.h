// The fields that the records add to `explain`.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/commands/handlers.h"

// Sets `launch`, `other_launches`, `allocation` and `index`, and `rank` if the process has one.
void json_put_provenance(const Call *call, const Draft *draft);
