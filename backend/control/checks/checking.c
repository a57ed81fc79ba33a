#include "backend/control/checks/checking.h"

void checking_forget_code(Checking *checking) {
  checked_codes_deinit(&checking->codes);
  VEC_EACH (table, checking->tables) free(table->symbol);
  VEC_FREE(checking->tables);
  VEC_EACH (site, checking->conditions.sites) site_map_deinit(&site->map);
  VEC_FREE(checking->conditions.sites);
  checking->conditions.credited = (GateCounts){.warps = {0}};
  checking->room_used = 0;
}

void checking_deinit(Checking *checking) {
  checking_forget_code(checking);
  free(checking->breakdown);
  strings_free(&checking->unfound);
  *checking = (Checking){.generation = 0};
}
