// Commands for the ranks of a job whose dumps are open together.
#include "backend/base/file.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/ranks.h"

static const Rank *focused_rank(const Debugger *debugger) {
  return &debugger->ranks->open.items[debugger->ranks->focus];
}

void json_put_rank(json_t *object, const Debugger *debugger) {
  if (debugger->ranks) json_put(object, "rank", json_of_count(focused_rank(debugger)->number));
}

void text_add_rank(Text *text, const Debugger *debugger) {
  if (debugger->ranks) text_printf(text, "rank %u ", focused_rank(debugger)->number);
}

// Adds a line such as "Ranks 2, 5 could not be read, so nothing is known of them."
static void add_gap(const Call *call, const json_t *numbers, const char *of_one, const char *of_several) {
  const size_t count = json_array_size(numbers);
  if (!count) return;
  text_printf(call->text, "Rank%s", plural(count));
  for (size_t at = 0; at < count; at++)
    text_printf(call->text, "%s %lld", at ? "," : "", json_integer_value(json_array_get(numbers, at)));
  text_printf(call->text, " %s.\n", count == 1 ? of_one : of_several);
}

void describe_unread_ranks(const Call *call) {
  const Ranks *ranks = call->debugger->ranks;
  if (!ranks) return;
  json_t *unread = json_put_list(call->fields, "unread_ranks");
  json_t *partial = json_put_list(call->fields, "partial_ranks");
  VEC_EACH (rank, ranks->lost) json_array_append_new(unread, json_of_count(rank->number));
  VEC_EACH (rank, ranks->open)
    if (rank->is_partial) json_array_append_new(partial, json_of_count(rank->number));
  add_gap(call, unread, "could not be read, and is left out", "could not be read, and are left out");
  add_gap(call, partial, "is cut off, and lacks threads", "are cut off, and lack threads");
}

static bool need_ranks(const Call *call) {
  size_t ignored;
  return call->debugger->ranks || ranks_find(call->debugger->ranks, "", &ignored, call->error);
}

// The next in the order of oddness.
static size_t neighbour(const Ranks *ranks, bool forwards) {
  const size_t count = ranks->comparison.order.count;
  size_t at = 0;
  while (ranks->comparison.order.items[at].rank != ranks->focus) at++;
  return ranks->comparison.order.items[(at + (forwards ? 1 : count - 1)) % count].rank;
}

bool handle_rank(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!need_ranks(call)) return false;
  size_t at = ranks_focus(debugger->ranks);
  if (strcmp(call->arguments, "next") == 0 || strcmp(call->arguments, "previous") == 0)
    at = neighbour(debugger->ranks, *call->arguments == 'n');
  else if (*call->arguments && !ranks_find(debugger->ranks, call->arguments, &at, call->error))
    return false;
  debugger_switch_rank(debugger, at);
  const Rank *rank = focused_rank(debugger);
  json_put(call->fields, "dump", json_of_text(rank->path));
  json_put(call->fields, "differs", json_boolean(rank->differs));
  text_printf(call->text, "Rank %u%s: %s\n", rank->number, rank->differs ? ", which differs" : "",
              rank->path);
  describe_stop(call);
  return true;
}

bool handle_rank_apply(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!need_ranks(call)) return false;
  if (!*call->arguments) return FAIL(call->error, "Give a command, as in \"rank apply all backtrace\".");
  if (!command_check(debugger, call->arguments, call->error)) return false;
  const size_t focus = ranks_focus(debugger->ranks);
  const bool may_defer = debugger->searches.may_defer;
  json_t *list = json_put_list(call->fields, "ranks");
  size_t answered = 0;
  debugger->searches.may_defer = false;
  VEC_EACH (standing, debugger->ranks->comparison.order) {
    if (progress_cancelled(debugger->progress)) break;
    Result result;
    debugger_switch_rank(debugger, standing->rank);
    json_t *row = json_add_row(list);
    json_put_rank(row, debugger);
    text_printf(call->text, "Rank %u:\n", focused_rank(debugger)->number);
    call->run(debugger, call->arguments,
              (CommandMode){.wants_json = call->wants_json, .is_for_each_rank = true}, &result);
    json_put(row, "ok", json_boolean(result.ok));
    json_object_update_missing(row, result.fields);
    text_add(call->text, text_string(&result.text));
    if (!result.ok) {
      json_put(row, "error", json_of_text(result.error.message));
      text_printf(call->text, "%s\n", result.error.message);
      error_set(call->error, "It failed on every rank%s. %s",
                debugger->ranks->lost.count ? " that could be read" : "", result.error.message);
    }
    answered += result.ok;
    result_deinit(&result);
  }
  VEC_EACH (rank, debugger->ranks->lost) {
    json_t *row = json_add_row(list);
    json_put(row, "rank", json_of_count(rank->number));
    json_put(row, "ok", json_false());
    json_put(row, "error", json_of_text(rank->problem));
    text_printf(call->text, "Rank %u:\n%s\n", rank->number, rank->problem);
  }
  debugger->searches.may_defer = may_defer;
  debugger_switch_rank(debugger, focus);
  return progress_cancelled(debugger->progress) ? FAIL(call->error, "Cancelled.") : answered > 0;
}

static json_t *add_rank_row(json_t *list, uint32_t number, const char *path, const char *problem) {
  json_t *row = json_add_row(list);
  json_put(row, "rank", json_of_count(number));
  json_put(row, "dump", json_of_text(path));
  json_put(row, "error", json_of_text(problem));
  return row;
}

// By the clocks of their hosts. It is known only if every rank that has faulted has records.
static void add_first_to_fault(const Call *call) {
  const Ranks *ranks = call->debugger->ranks;
  const Rank *first = NULL;
  bool is_known = !ranks->lost.count;
  uint64_t earliest = UINT64_MAX, next = UINT64_MAX;
  VEC_EACH (rank, ranks->open) {
    if (rank->inferior.stop->reason != STOP_FAULT) continue;
    const Records *records = rank->inferior.recording.records;
    is_known &= records != NULL;
    if (!records) continue;
    next = MIN(next, MAX(earliest, records->time_ms));
    if (records->time_ms < earliest) first = rank;
    earliest = MIN(earliest, records->time_ms);
  }
  json_put(call->fields, "first_to_fault", is_known && first ? json_of_count(first->number) : json_null());
  if (!is_known || !first) return;
  if (next == UINT64_MAX)
    text_printf(call->text, "Rank %u is the only one that has faulted.\n", first->number);
  else
    text_printf(call->text, "Rank %u was seen to fault first, %s ms before the next.\n", first->number,
                with_commas(next - earliest).text);
}

bool handle_info_ranks(const Call *call) {
  if (!need_ranks(call)) return false;
  const Ranks *ranks = call->debugger->ranks;
  AUTO_ARENA Arena *arena = arena_create();
  json_t *list = json_put_list(call->fields, "ranks");
  text_add(call->text, "  Rank\tDiffers\tThreads\tDump\tStop\n");
  VEC_EACH (standing, ranks->comparison.order) {
    const Rank *rank = &ranks->open.items[standing->rank];

    const Stop *stop = rank->inferior.stop;
    json_t *row = add_rank_row(list, rank->number, rank->path, NULL);
    json_put(row, "named", json_boolean(rank->source == RANK_FROM_NAME));
    json_put(row, "differs", json_boolean(rank->differs));
    json_put(row, "threads", json_of_count(rank->inferior.survey->thread_count));
    json_put(row, "fault", json_of_text(stop->reason == STOP_FAULT ? stop->headline : NULL));
    json_put_place(row, stop->function, stop->place);
    text_printf(call->text, "%c %u\t%s\t%7s\t%s\t%s, %s\n", standing->rank == ranks->focus ? '*' : ' ',
                rank->number, rank->differs ? "yes" : "no",
                with_commas(rank->inferior.survey->thread_count).text, path_base(rank->path), stop->headline,
                place_text(arena, stop->place));
  }
  VEC_EACH (rank, ranks->lost) {
    add_rank_row(list, rank->number, rank->path, rank->problem);
    text_printf(call->text, "  %u\t\t\t%s\t%s\n", rank->number, path_base(rank->path), rank->problem);
  }
  text_align_columns(call->text, 0);
  add_first_to_fault(call);
  return true;
}
