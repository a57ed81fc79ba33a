// The `barriers` field, which `explain` and `info cuda barriers` share.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/commands/output.h"

void json_put_barriers(json_t *object, const Draft *draft);
