// Commands that say what a warp's next memory access costs.
#include "backend/analysis/dataflow/banks.h"
#include "backend/analysis/dataflow/lookahead.h"
#include "backend/analysis/explain/naming.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/explain.h"

static void add_lane_row(Draft *draft, Thread any, LaneMask lanes, const char *heading, bool is_warning) {
  AUTO_FREE Addresses threads = {0};
  AUTO_FREE Text text = {0};
  EACH_LANE (lane, lanes) VEC_PUSH(threads, any.warp->first_thread + lane);
  text_printf(&text, "%s: ", heading);
  add_thread_list(&text, &threads, any.grid->block_dim);
  any.lane = next_lane(lanes, 0);
  draft_add(
      draft,
      (AnswerRow){.has_thread = true, .is_detail = true, .is_warning = is_warning, .thread = thread_id(any)},
      text.data);
}

static void describe_banks(const Call *call, Thread thread, const Access *access, Text *heading,
                           Draft *draft) {
  const Conflicts conflicts = bank_conflicts(access);
  LaneMask lanes_of[SHARED_BANKS] = {0};
  json_put(call->fields, "ways", json_of_count(conflicts.ways));
  json_put(call->fields, "wavefronts", json_of_count(conflicts.passes));
  json_t *list = json_put_list(call->fields, "banks");
  AUTO_FREE Text strip = {0};
  text_add(&strip, "banks by lane:");
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const bool has_address = lane_has_address(&access->lanes[lane]);
    const uint32_t bank = bank_of(access->lanes[lane].place.offset);
    json_array_append_new(list, has_address ? json_of_count(bank) : json_null());
    text_printf(&strip, has_address ? " %u" : " -", bank);
    if (has_address) lanes_of[bank] |= lane_bit(lane);
  }
  if (conflicts.ways > 1)
    text_printf(heading, ": a %u-way conflict, worst in bank %u.", conflicts.ways, conflicts.worst_bank);
  else
    text_add(heading, ": no conflict.");
  if (conflicts.phase_lanes < WARP_SIZE)
    text_printf(heading, " It is served %u lanes at a time, in %u passes in all.", conflicts.phase_lanes,
                conflicts.passes);
  draft_add(draft, (AnswerRow){.is_warning = conflicts.ways > 1}, heading->data);
  draft_add(draft, (AnswerRow){.is_detail = true}, strip.data);
  for (uint32_t bank = 0; bank < SHARED_BANKS && conflicts.ways > 1; bank++)
    if (count_lanes(lanes_of[bank]) > 1)
      add_lane_row(draft, thread, lanes_of[bank], label_format("bank %u", bank).text, false);
}

static void describe_sectors(const Call *call, Thread thread, const Access *access, Text *heading,
                             Draft *draft) {
  AUTO_FREE Addresses sectors = sectors_touched(access), distinct = {0};
  json_t *list = json_put_list(call->fields, "addresses");
  for (const LaneAccess *lane = access->lanes; lane < access->lanes + WARP_SIZE; lane++) {
    json_array_append_new(list, lane_has_address(lane) ? json_of_address(lane->raw) : json_null());
    if (lane_has_address(lane)) addresses_add(&distinct, lane->raw);
  }
  const size_t fewest = (distinct.count * access->size + SECTOR_SIZE - 1) / SECTOR_SIZE;
  json_put(call->fields, "sectors", json_of_count(sectors.count));
  json_put(call->fields, "fewest", json_of_count(fewest));
  text_printf(heading, ": %zu sector%s of %d bytes", sectors.count, plural(sectors.count), SECTOR_SIZE);
  text_printf(heading, sectors.count > fewest ? ", where %zu would do." : ", which is the fewest.", fewest);
  draft_add(draft, (AnswerRow){.is_warning = sectors.count > fewest}, heading->data);
  VEC_EACH (sector, sectors) {
    LaneMask lanes = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      if (lane_has_address(&access->lanes[lane]) && access->lanes[lane].raw - *sector < SECTOR_SIZE)
        lanes |= lane_bit(lane);
    if (lanes) add_lane_row(draft, thread, lanes, label_format("0x%lx", *sector).text, false);
  }
}

bool handle_access(const Call *call) {
  static const char *const kinds[] = {
      [ACCESS_LOAD] = "load", [ACCESS_STORE] = "store", [ACCESS_ATOMIC] = "atomic"};
  Inferior *inferior = call->debugger->inferior;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_DRAFT Draft draft = draft_create();
  const bool is_narrowed = call->variant == WANT_EITHER && *call->arguments;
  const Wanted wanted = !is_narrowed                             ? (Wanted)call->variant
                        : strcmp(call->arguments, "shared") == 0 ? WANT_SHARED
                                                                 : WANT_GLOBAL;
  if (is_narrowed && wanted == WANT_GLOBAL && strcmp(call->arguments, "global") != 0)
    return FAIL(call->error, "Only \"shared\" or \"global\" can follow \"access\".");
  Thread thread;
  Prospect prospect;
  if (!inferior_focused_thread(inferior, &thread, call->error) ||
      !lookahead_access(&analysis, thread, wanted, &prospect, call->error))
    return false;
  const Access *access = &prospect.access;
  const SourceLine place = own_place(&analysis, access->code, thread);
  if (prospect.steps_to_address && call->variant != WANT_EITHER)
    return FAIL(call->error,
                "The address of the next %s access is not computed yet: \"stepi %u\" gets there, and "
                "\"access %s\" foresees it.",
                space_name(prospect.space), prospect.steps_to_address, space_name(prospect.space));
  json_put(call->fields, "space", json_string(space_name(prospect.space)));
  json_put(call->fields, "access", json_string(kinds[access->kind]));
  json_put(call->fields, "size", json_of_count(access->size));
  json_put(call->fields, "pc", json_of_address(code_pc(access->code)));
  json_put(call->fields, "file", json_of_text(place.file));
  json_put(call->fields, "line", json_of_line(place.line));
  json_put(call->fields, "foreseen", json_boolean(prospect.steps_to_address));
  AUTO_FREE Text heading = {0};
  text_printf(&heading, "The warp's next %s %s, of %u bytes a lane%s", space_name(prospect.space),
              kinds[access->kind], access->size,
              place.line ? label_format(" on line %u", place.line).text : "");
  (prospect.space == SPACE_SHARED ? describe_banks : describe_sectors)(call, thread, access, &heading,
                                                                       &draft);
  draft_print(&draft, call->text);
  explain_show(inferior, &draft, prospect.space == SPACE_SHARED ? TOPIC_BANKS : TOPIC_SECTORS);
  return true;
}
