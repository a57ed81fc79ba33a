#include "backend/analysis/machine/banks.h"

// Two phases become one if every lane reads what its neighbour does, one or two lanes away.
static bool pairs_up(const Access *access, uint32_t distance) {
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneAccess *one = &access->lanes[lane], *other = &access->lanes[lane ^ distance];
    if (lane_has_address(one) && lane_has_address(other) && one->place.offset != other->place.offset)
      return false;
  }
  return access->kind == ACCESS_LOAD;
}

static uint32_t add_phase(const Access *access, uint32_t first, Conflicts *conflicts) {
  uint32_t most = 0;
  for (uint32_t bank = 0; bank < SHARED_BANKS; bank++) {
    AUTO_FREE Addresses words = {0};
    LaneMask lanes = 0;
    for (uint32_t lane = first; lane < first + conflicts->phase_lanes; lane++) {
      for (uint32_t part = 0; lane_has_address(&access->lanes[lane]) && part < access->size;
           part += BANK_WIDTH) {
        const uint64_t offset = access->lanes[lane].place.offset + part;
        if (bank_of(offset) != bank) continue;
        addresses_add(&words, offset / BANK_WIDTH);
        lanes |= lane_bit(lane);
      }
    }
    most = MAX(most, (uint32_t)words.count);
    if (words.count <= conflicts->ways) continue;
    conflicts->ways = (uint32_t)words.count;
    conflicts->worst_bank = bank;
    conflicts->worst_lanes = lanes;
  }
  return most;
}

Conflicts bank_conflicts(const Access *access) {
  Conflicts conflicts = {.phase_lanes = SHARED_BANKS * BANK_WIDTH / MAX(access->size, BANK_WIDTH)};
  if (conflicts.phase_lanes < WARP_SIZE && (pairs_up(access, 1) || pairs_up(access, 2)))
    conflicts.phase_lanes *= 2;
  for (uint32_t first = 0; first < WARP_SIZE; first += conflicts.phase_lanes)
    conflicts.passes += add_phase(access, first, &conflicts);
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
