#include "backend/analysis/dataflow/banks.h"

// Whether every lane that makes the access has the address of the lane so far away.
static bool shares_with_neighbours(const Access *access, uint32_t distance) {
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneAccess *one = &access->lanes[lane], *other = &access->lanes[lane ^ distance];
    if (lane_has_address(one) && lane_has_address(other) && one->place.offset != other->place.offset)
      return false;
  }
  return true;
}

// As many as can have a bank each. Two phases of a load become one if every lane reads what its neighbour
// does, one or two lanes away.
static uint32_t lanes_in_a_phase(const Access *access) {
  const uint32_t lanes = SHARED_BANKS * BANK_WIDTH / MAX(access->size, BANK_WIDTH);
  if (lanes == WARP_SIZE || access->kind != ACCESS_LOAD) return lanes;
  return shares_with_neighbours(access, 1) || shares_with_neighbours(access, 2) ? 2 * lanes : lanes;
}

// What some lanes want of one bank.
typedef struct {
  uint32_t words;
  LaneMask lanes;
} Demand;

static Demand demand_on(const Access *access, LaneMask phase, uint32_t bank) {
  AUTO_FREE Addresses words = {0};
  LaneMask lanes = 0;
  EACH_LANE (lane, phase) {
    if (!lane_has_address(&access->lanes[lane])) continue;
    for (uint32_t part = 0; part < access->size; part += BANK_WIDTH) {
      const uint64_t offset = access->lanes[lane].place.offset + part;
      if (bank_of(offset) != bank) continue;
      addresses_add(&words, offset / BANK_WIDTH);
      lanes |= lane_bit(lane);
    }
  }
  return (Demand){.words = (uint32_t)words.count, .lanes = lanes};
}

// A phase takes as many passes as its busiest bank has words to give.
static void add_phase(const Access *access, LaneMask phase, Conflicts *conflicts) {
  uint32_t passes = 0;
  for (uint32_t bank = 0; bank < SHARED_BANKS; bank++) {
    const Demand demand = demand_on(access, phase, bank);
    passes = MAX(passes, demand.words);
    if (demand.words <= conflicts->ways) continue;
    conflicts->ways = demand.words;
    conflicts->worst_bank = bank;
    conflicts->worst_lanes = demand.lanes;
  }
  conflicts->passes += passes;
}

Conflicts bank_conflicts(const Access *access) {
  Conflicts conflicts = {.phase_lanes = lanes_in_a_phase(access)};
  for (uint32_t first = 0; first < WARP_SIZE; first += conflicts.phase_lanes)
    add_phase(access, (LaneMask)low_bits(conflicts.phase_lanes) << first, &conflicts);
  return conflicts;
}

Addresses sectors_touched(const Access *access) {
  Addresses sectors = {0};
  for (const LaneAccess *lane = access->lanes; lane < access->lanes + WARP_SIZE; lane++) {
    if (!lane_has_address(lane)) continue;
    addresses_add(&sectors, lane->raw / SECTOR_SIZE * SECTOR_SIZE);
    addresses_add(&sectors, (lane->raw + access->size - 1) / SECTOR_SIZE * SECTOR_SIZE);
  }
  addresses_sort(&sectors);
  return sectors;
}
