// Commands that have the GPU check its own work: `catch`, `watch -l`, and what tells of them.
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/settings.h"
#include "backend/control/checks/adding.h"
#include "backend/control/checks/coverage.h"
#include "backend/control/checks/guards.h"
#include "backend/control/run/refresh.h"
#include "backend/symbols/demangle.h"

static bool start_check(const Call *call, Breakpoint *breakpoint) {
  static const char *const aims[] = {
      [CHECK_NAN] = "stops a kernel before it stores a NaN",
      [CHECK_OVERRUN] = "stops a kernel before an access that leaves its buffer",
      [CHECK_WATCH] = "stops any kernel before it writes to"};
  if (!breakpoint) return false;
  Inferior *inferior = call->debugger->inferior;
  const Check *check = &breakpoint->check;
  run_plant(inferior);
  put_breakpoint(call, call->fields, breakpoint);
  text_printf(call->text, "Check %u %s", breakpoint->id, aims[check->kind]);
  if (check->kind == CHECK_WATCH)
    text_printf(call->text, " %s: %s bytes at 0x%lx", check->watched.expression,
                with_commas(check->watched.size).text, check->watched.start);
  text_add(call->text, ".");
  const char *why = why_not_patching(inferior);
  if (why)
    text_printf(call->text, " It stops every warp to test it, which is very slow, since %s.", why);
  else if (check->has_traps && inferior->state == RUN_STOPPED && inferior->gpu->warp_count)
    text_add(call->text, " The launches that have been made are checked the slow way.");
  text_add(call->text, "\n");
  return true;
}

bool handle_catch(const Call *call) {
  return start_check(call, checks_add_catch(call->debugger->inferior, call->arguments, call->error));
}

static bool is_one_number(const Type *type) {
  const bool is_scalar = type->kind >= TYPE_BOOL && type->kind <= TYPE_POINTER;
  return is_scalar && type->size && type->size <= sizeof(uint64_t);
}

// The type must not point into a module, which the watch may outlast.
static void choose_unit(const Type *type, Watched *watched) {
  const Type *unit = type;
  while (unit->kind == TYPE_ARRAY) unit = unit->target;
  watched->is_array = unit != type && is_one_number(unit);
  if (!is_one_number(unit)) unit = type->size % sizeof(uint32_t) ? &type_byte : &type_unsigned;
  watched->unit =
      (Type){.kind = unit->kind, .size = unit->size, .is_signed = unit->is_signed, .format = unit->format};
}

// On the host, managed and pinned memory look like any other, so all is taken for the GPU's.
static bool find_watched(const Call *call, Focused *focused, Watched *watched) {
  Value value;
  if (!evaluate_span(call, focused, span_of(watched->expression), &value)) return false;
  const EvalContext *context = &focused->context;
  value = value_unwrap(context, value);
  if (value.availability != KNOWN)
    return FAIL(call->error, "Its address is not known: %s.", availability_text(value.availability));
  if (value.storage != STORED_IN_MEMORY || value.is_copy || !value.type->size)
    return FAIL(call->error, "That is not in memory; name an element, as in \"watch -l out[3]\".");
  Address place = value.address;
  Target *target = call->debugger->inferior->target;
  if (place.space == SPACE_GENERIC && context_has_thread(context))
    place = target->reads->resolve(target, context->stack->thread, place);
  if (place.space != SPACE_GLOBAL && place.space != SPACE_GENERIC)
    return FAIL(
        call->error,
        "That is in %s memory, and \"watch -l\" is for global memory; \"watch\" steps until it changes.",
        space_name(place.space));
  watched->start = place.offset;
  watched->size = value.type->size;
  choose_unit(value.type, watched);
  return true;
}

bool handle_watch_location(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  if (inferior->is_core) return FAIL(call->error, "A check needs a live program, and this is a core dump.");
  if (!*call->arguments) return FAIL(call->error, "Give an expression.");
  AUTO_FOCUSED Focused focused = {0};
  Watched watched = {.expression = call->arguments};
  return inferior_need_stop(inferior, call->error) && find_watched(call, &focused, &watched) &&
         start_check(call, checks_add(inferior, CHECK_WATCH, NULL, &watched, call->error));
}

static void describe_gaps(const Call *call, const Coverage *coverage, json_t *row) {
  json_t *gaps = json_put_list(row, "unchecked"), *notes = json_put_list(row, "notes");
  VEC_EACH (gap, coverage->gaps) {
    json_t *entry = json_add_row(gaps);
    json_put(entry, "function", json_of_text(gap->function));
    json_put(entry, "count", gap->count ? json_of_count(gap->count) : json_null());
    json_put(entry, "reason", json_of_text(gap->reason));
    AUTO_FREE char *name = name_fold(gap->function, SHORT_NAME);
    if (gap->count)
      text_printf(call->text, "  Not checked in %s: %u instruction%s %s.\n", name, gap->count,
                  plural(gap->count), gap->reason);
    else
      text_printf(call->text, "  Not checked: all of %s. %s\n", name, gap->reason);
  }
  VEC_EACH (note, coverage->notes) {
    json_array_append_new(notes, json_of_text(*note));
    text_printf(call->text, "  %s\n", *note);
  }
}

bool handle_info_checks(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  json_t *list = json_put_list(call->fields, "checks");
  VEC_EACH (breakpoint, call->debugger->breakpoints.list) {
    if (!breakpoint->check.kind) continue;
    AUTO_COVERAGE Coverage coverage = check_coverage(inferior, breakpoint);
    json_t *row = json_add_row(list);
    json_put(row, "id", json_of_count(breakpoint->id));
    json_put(row, "location", json_of_text(breakpoint->text));
    json_put(row, "kernels", json_of_count(coverage.kernels));
    json_put(row, "places", json_of_count(coverage.sites));
    json_put(row, "trapped", json_of_count(coverage.trapped_sites));
    text_printf(call->text, "%u  %s: ", breakpoint->id, breakpoint->text);
    if (breakpoint->enabled) coverage_add_summary(&coverage, call->text);
    text_add(call->text, breakpoint->enabled ? ".\n" : "switched off.\n");
    describe_gaps(call, &coverage, row);
  }
  const char *why = json_array_size(list) ? why_not_patching(inferior) : NULL;
  json_put(call->fields, "slow_because", json_of_text(why));
  if (why) text_printf(call->text, "Every warp is stopped to be tested, since %s.\n", why);
  if (!json_array_size(list)) text_add(call->text, "No checks; \"catch\" and \"watch -l\" set them.\n");
  return true;
}

bool handle_patching(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  Patching *patching = &inferior->patching;
  if (call->variant == SETTING_SET) {
    bool is_on;
    if (!parse_on_or_off(call->arguments, &is_on, call->error)) return false;
    if (inferior->checking.wishes_key && inferior->target)
      return FAIL(call->error,
                  "That cannot change while checks are set in a running program; \"disable\" them first.");
    patching->is_off = !is_on;
    if (patching->proof == PROOF_FAILED) patching->proof = PROOF_UNTRIED;
    VEC_EACH (breakpoint, call->debugger->breakpoints.list)
      if (breakpoint->check.kind) prove_patching(inferior);
    run_plant(inferior);
  }
  json_put(call->fields, "patching", json_boolean(!patching->is_off));
  text_add(call->text, patching->is_off
                           ? "Checks stop every warp to test it, and change no code.\n"
                           : "Checks are written into kernels, where a trial shows that this works.\n");
  return true;
}

bool handle_gpu_conditions(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  Patching *patching = &inferior->patching;
  if (call->variant == SETTING_SET) {
    bool is_on;
    if (!parse_on_or_off(call->arguments, &is_on, call->error)) return false;
    patching->keeps_conditions = !is_on;
    run_plant(inferior);
  }
  json_put(call->fields, "gpu_conditions", json_boolean(!patching->keeps_conditions));
  text_add(call->text,
           patching->keeps_conditions
               ? "Every warp stops for gputui to test a condition or to print.\n"
               : "The GPU tests the conditions that can be compiled, where a trial shows that this works.\n");
  return true;
}
