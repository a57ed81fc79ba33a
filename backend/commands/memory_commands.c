// Commands that show raw memory and registers.
#include "backend/analysis/arrays/swizzle.h"
#include "backend/analysis/threads/regions.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

enum { PREVIEW_VALUES = 64 };

// So that each bit has its column.
static void add_leading_zeros(Text *text, const char *digits, const Type *unit) {
  for (size_t width = strlen(digits); type_is_scalar(unit) && width < 8 * unit->size; width++)
    text_add(text, "0");
}

static void add_array(const Call *call, const EvalContext *context, Value units, FormatLetter letter,
                      uint64_t per_row) {
  const uint64_t count = units.type->count;
  const size_t from = call->text->length;
  json_t *list = json_put_list(call->fields, "values");
  Availability unknown = KNOWN;
  for (uint64_t at = 0; at < count; at++) {
    const Formatted formatted =
        format_value(context, value_element(units, (int64_t)at), (Format){letter, PREVIEW_VALUES, false});
    if (formatted.availability != KNOWN) unknown = formatted.availability;
    json_array_append_new(list, json_of_text(formatted.availability == KNOWN ? formatted.text : NULL));
    if (at % per_row == 0)
      text_printf(call->text, "0x%lx:\t", units.address.offset + at * units.type->target->size);
    if (letter == FORMAT_BINARY && formatted.availability == KNOWN)
      add_leading_zeros(call->text, formatted.text, units.type->target);
    text_printf(call->text, "%s%s", formatted.text, (at + 1) % per_row && at + 1 < count ? "\t" : "\n");
  }
  json_put(call->fields, "reason", json_of_text(unknown == KNOWN ? NULL : availability_text(unknown)));
  text_align_columns(call->text, from);
}

void add_units(const Call *call, const EvalContext *context, Address address, const Type *unit,
               uint64_t count, FormatLetter letter, uint64_t per_row) {
  add_array(call, context,
            value_prefetch(context, value_at(type_array(context->arena, unit, count), address)), letter,
            per_row);
}

void put_address(const Call *call, const EvalContext *context, Address address) {
  const Space space =
      value_resolve_pointer(context, type_pointer(context->arena, &type_void, address.space), address.offset)
          .space;
  json_put(call->fields, "address", json_of_address(address.offset));
  json_put(call->fields, "space", json_of_text(space == SPACE_GENERIC ? NULL : space_name(space)));
}

// A last word "swizzle" is given its number here, so that the pane need not look for it at each stop. The
// caller frees the result, which is NULL after a failure.
static char *complete_request(const Call *call, const EvalContext *context) {
  static const char word[] = " swizzle";
  const char *last = strrchr(call->arguments, ' ');
  if (!same_text(last, word)) return xstrdup(call->arguments);
  AUTO_FREE char *rest = xstrndup(call->arguments, (size_t)(last - call->arguments));
  Region region;
  if (!region_at(context, rest, NULL, &region, call->error)) return NULL;
  if (region.address.space != SPACE_SHARED) {
    error_set(call->error, "Only shared memory is swizzled.");
    return NULL;
  }
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(call->debugger->inferior);
  uint32_t bytes;
  if (!find_swizzle(&analysis, context->stack->thread, region.address.offset, &bytes, call->error))
    return NULL;
  return bytes ? xformat("%s %u", call->arguments, bytes) : xstrdup(rest);
}

bool handle_memory(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Region region;
  if (!*call->arguments)
    return FAIL(call->error, "Give a pointer, an array or an address, as in \"memory out as float by 16\".");
  if (!focused_open(&focused, call->debugger->inferior, call->error)) return false;
  AUTO_FREE char *request = complete_request(call, &focused.context);
  if (!request || !region_at(&focused.context, request, NULL, &region, call->error)) return false;
  free(call->debugger->memory_request);
  call->debugger->memory_request = xstrdup(request);
  call->debugger->memory_serial++;
  put_address(call, &focused.context, region.address);
  json_put(call->fields, "type", json_of_text(type_name(focused.context.arena, region.element)));
  json_put(call->fields, "columns", region.columns ? json_of_count(region.columns) : json_null());
  json_put(call->fields, "swizzle", region.swizzle ? json_of_count(region.swizzle) : json_null());
  text_printf(call->text, "%s  %s\n", region.name, region.details);
  add_array(call, &focused.context,
            region_elements(&focused.context, &region, 0, MIN(region.count, PREVIEW_VALUES)), FORMAT_NATURAL,
            region.columns ? region.columns : 8);
  return true;
}

static void add_register(const Call *call, const EvalContext *context, const char *name, json_t *registers) {
  Value value;
  lookup_name(context, arena_format(context->arena, "$%s", name), &value);
  const bool is_word = value.type == &type_unsigned;
  const Formatted shown =
      format_value(context, value, (Format){is_word ? FORMAT_PADDED_HEX : FORMAT_NATURAL, 1, false});
  json_put(registers, name, json_of_text(shown.availability == KNOWN ? shown.text : NULL));
  text_printf(call->text, "%s\t%s", name, shown.text);
  if (is_word && shown.availability == KNOWN)
    text_printf(call->text, "\t%s\t%s", format_value(context, value, (Format){FORMAT_SIGNED, 1, false}).text,
                format_value(context, value, (Format){FORMAT_FLOAT, 1, false}).text);
  describe_held_value(call, context, label_format("$%s", name).text, json_object_get(call->fields, "holds"),
                      name);
  text_add(call->text, "\n");
}

// `first` is BANK_GENERAL for all, or the bank after it for cuda-gdb's "system" ones.
static void add_all_registers(const Call *call, const EvalContext *context, RegisterBank first,
                              json_t *registers) {
  Target *target = call->debugger->inferior->target;
  add_register(call, context, "pc", registers);
  if (context->stack->thread.warp->fault.has_pc) add_register(call, context, "errorpc", registers);
  for (RegisterBank bank = first; bank < BANK_COUNT; bank++) {
    RegisterValues values;
    const Availability availability = target->reads->registers(target, context->stack->thread, bank, &values);
    if (availability != KNOWN)
      text_printf(call->text, "%s*\t<%s>\n", bank_prefix(bank), availability_text(availability));
    for (uint32_t number = 0; availability == KNOWN && number < values.count; number++)
      add_register(call, context, label_format("%s%u", bank_prefix(bank), number).text, registers);
  }
}

static bool add_host_registers(const Call *call, const EvalContext *context, json_t *registers) {
  const bool is_group =
      !*call->arguments || same_text(call->arguments, "all") || same_text(call->arguments, "general");
  for (HostRegister which = HOST_RAX; is_group && which <= HOST_RIP; which++)
    add_register(call, context, host_register_name(which), registers);
  char *cursor = arena_strdup(context->arena, is_group ? "" : call->arguments);
  for (const char *name; (name = next_word(&cursor));) {
    Value unused;
    name += *name == '$';
    if (!lookup_name(context, arena_format(context->arena, "$%s", name), &unused))
      return FAIL(call->error, "A host thread has no register %s; try rax, pc or sp.", name);
    add_register(call, context, name, registers);
  }
  text_align_columns(call->text, 0);
  return true;
}

bool handle_info_registers(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open_either(&focused, call->debugger->inferior, call->error)) return false;
  json_t *registers = json_object();
  json_put(call->fields, "registers", registers);
  if (focused.stack.host) return add_host_registers(call, &focused.context, registers);
  json_put(call->fields, "holds", json_object());
  const bool is_system = same_text(call->arguments, "system");
  const bool is_group = is_system || !*call->arguments || same_text(call->arguments, "all") ||
                        same_text(call->arguments, "general");
  if (is_group)
    add_all_registers(call, &focused.context, is_system ? BANK_PREDICATE : BANK_GENERAL, registers);
  char *cursor = arena_strdup(focused.context.arena, is_group ? "" : call->arguments);
  for (const char *name; (name = next_word(&cursor));) {
    Register where;
    name += *name == '$';
    const bool is_numbered = register_parse(name, &where);
    if (!is_numbered && strcmp(name, "pc") != 0 && strcmp(name, "sp") != 0 && strcmp(name, "errorpc") != 0)
      return FAIL(call->error, "There is no register %s; try R4, UR4, P0, UP0, pc or errorpc.", name);
    add_register(call, &focused.context,
                 is_numbered ? label_format("%s%u", bank_prefix(where.bank), where.number).text : name,
                 registers);
  }
  text_align_columns(call->text, 0);
  return true;
}
