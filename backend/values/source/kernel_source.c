#include "backend/values/source/kernel_source.h"

const Declared *declared_before(const Declared *all, size_t position, const char *name, size_t length) {
  for (size_t at = position; at--;)
    if (all[at].end > position && strlen(all[at].name) == length && memcmp(all[at].name, name, length) == 0)
      return &all[at];
  return NULL;
}
