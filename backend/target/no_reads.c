#include "backend/target/no_reads.h"

#define UNUSED __attribute__((unused))

static Availability registers(UNUSED Target *target, UNUSED Thread thread, UNUSED RegisterBank bank,
                              UNUSED RegisterValues *values) {
  return UNKNOWN_NO_THREAD;
}

static Availability memory(UNUSED Target *target, UNUSED Thread thread, UNUSED Address address,
                           uint8_t *bytes, size_t size) {
  memset(bytes, 0, size);
  return UNKNOWN_NO_THREAD;
}

static Address resolve(UNUSED Target *target, UNUSED Thread thread, Address address) { return address; }

static Availability shared_size(UNUSED Target *target, UNUSED Thread thread, uint32_t *size) {
  *size = 0;
  return UNKNOWN_NO_THREAD;
}

static Availability constant_bank(UNUSED Target *target, UNUSED Thread thread, UNUSED uint32_t bank,
                                  uint64_t *address, uint32_t *size) {
  *address = *size = 0;
  return UNKNOWN_NO_THREAD;
}

static Availability return_addresses(UNUSED Target *target, UNUSED Thread thread,
                                     UNUSED Addresses *addresses) {
  return UNKNOWN_NO_THREAD;
}

const TargetReads no_reads = {.registers = registers,
                              .memory = memory,
                              .resolve = resolve,
                              .shared_size = shared_size,
                              .constant_bank = constant_bank,
                              .return_addresses = return_addresses};
