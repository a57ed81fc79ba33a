#include "backend/analysis/explain/cause.h"

const char *cause_name(Cause cause) {
  static const char *const names[CAUSE_COUNT] = {
#define SPELL_CAUSE(identifier, spelling) [CAUSE_##identifier] = spelling,
      CAUSES(SPELL_CAUSE)
#undef SPELL_CAUSE
  };
  return names[cause];
}
