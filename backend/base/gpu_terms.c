#include "backend/base/gpu_terms.h"

#include <strings.h>

#include "backend/base/text.h"

const char *space_name(Space space) {
  static const char *const names[SPACE_COUNT] = {"generic", "global",   "shared",
                                                 "local",   "constant", "parameter"};
  return names[space];
}

const char *bank_prefix(RegisterBank bank) {
  static const char *const prefixes[BANK_COUNT] = {"R", "P", "UR", "UP"};
  return prefixes[bank];
}

bool register_parse(const char *name, Register *result) {
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    const size_t length = strlen(bank_prefix(bank));
    const bool is_predicate = bank_is_predicate(bank);
    uint64_t number;
    if (strncasecmp(name, bank_prefix(bank), length) != 0 || !parse_number(name + length, &number)) continue;
    *result = (Register){bank, (uint32_t)number};
    return number < (is_predicate ? PREDICATE_COUNT : MAX_REGISTERS);
  }
  return false;
}
