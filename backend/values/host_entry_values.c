#include "backend/values/host_entry_values.h"

#include "backend/symbols/dwarf_entry.h"

// An argument can be the caller's own, and so on outwards.
enum { MOST_CALLERS = 32, DEEPEST_SCOPE = 128 };

// DWARF 5 took these over from gcc, under other numbers.
static bool is_call(Dwarf_Die *entry) {
  return dwarf_tag(entry) == DW_TAG_call_site || dwarf_tag(entry) == DW_TAG_GNU_call_site;
}

static Dwarf_Attribute *either(Dwarf_Die *entry, unsigned standard, unsigned older,
                               Dwarf_Attribute *storage) {
  return dwarf_attr(entry, standard, storage) ? storage : dwarf_attr(entry, older, storage);
}

typedef struct {
  uint64_t return_address;
  bool has_site, has_tail_call;
  Dwarf_Die site;
} Calls;

static void survey_calls(Dwarf_Die *scope, int depth, Calls *calls) {
  EACH_CHILD (child, NULL, scope) {
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    if (!is_call(child)) {
      if (dwarf_tag(child) != DW_TAG_subprogram && depth < DEEPEST_SCOPE)
        survey_calls(child, depth + 1, calls);
    } else if (either(child, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &attribute)) {
      calls->has_tail_call = true;
    } else if (dwarf_formaddr(either(child, DW_AT_call_return_pc, DW_AT_low_pc, &attribute), &address) == 0 &&
               address == calls->return_address) {
      calls->has_site = true;
      calls->site = *child;
    }
  }
}

// A jump in place of a call leaves no frame. So the function may have been reached from another that was
// called here, or from itself, with other arguments.
static bool is_called_straight(Dwarf_Die *site, Dwarf_Die *function) {
  Dwarf_Attribute attribute;
  Dwarf_Die callee;
  if (!dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute), &callee))
    return false;
  const bool is_same =
      callee.addr == function->addr ||
      (dwarf_hasattr(&callee, DW_AT_declaration) && dwarf_hasattr_integrate(function, DW_AT_external) &&
       same_text(host_entry_symbol(&callee), host_entry_symbol(function)));
  Calls own = {0};
  if (is_same) survey_calls(function, 0, &own);
  return is_same && !own.has_tail_call;
}

bool host_entry_value(const HostLocator *locator, uint64_t number, uint64_t *value) {
  HostActivation caller;
  Dwarf_Die unit, function;
  if (!locator->function || locator->depth - locator->stack->depth >= MOST_CALLERS ||
      !host_stack_call(locator->stack, locator->depth + 1, &caller) || !caller.file ||
      !host_entry_at(caller.file, caller.code - caller.bias, &unit, &function))
    return false;
  Calls calls = {.return_address = caller.pc - caller.bias};
  survey_calls(&function, 0, &calls);
  if (!calls.has_site || !is_called_straight(&calls.site, locator->function)) return false;

  HostLocator outer = *locator;
  outer.call = &caller;
  outer.function = &function;
  outer.depth++;
  EACH_CHILD (parameter, NULL, &calls.site) {
    Dwarf_Attribute attribute;
    uint64_t passed_in;
    if (dwarf_attr(parameter, DW_AT_location, &attribute) &&
        host_attribute_register(&attribute, &passed_in) && passed_in == number &&
        either(parameter, DW_AT_call_value, DW_AT_GNU_call_site_value, &attribute))
      return host_attribute_number(outer, &attribute, value);
  }
  return false;
}
