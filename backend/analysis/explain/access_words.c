// Words a load, a store or an atomic whose address is bad.
#include "backend/analysis/explain/diagnosis.h"
#include "backend/analysis/explain/shared_name.h"
#include "backend/values/variables.h"

const char *access_verb(AccessKind kind) {
  static const char *const verbs[] = {[ACCESS_LOAD] = "loaded from",
                                      [ACCESS_STORE] = "stored to",
                                      [ACCESS_ATOMIC] = "made an atomic access to"};
  return verbs[kind];
}

const char *access_verb_ahead(AccessKind kind) {
  static const char *const verbs[] = {
      [ACCESS_LOAD] = "load from", [ACCESS_STORE] = "store to", [ACCESS_ATOMIC] = "make an atomic access to"};
  return verbs[kind];
}

Label signed_with_commas(int64_t number) {
  return label_format("%s%s", number < 0 ? "-" : "",
                      with_commas(number < 0 ? 0 - (uint64_t)number : (uint64_t)number).text);
}

static const LaneAccess *own_lane(const Suspect *suspect) {
  return &suspect->blame->access.lanes[suspect->thread.lane];
}

static Label address_label(const Suspect *suspect) {
  const Space space = suspect->blame->access.space;
  const LaneAccess *lane = own_lane(suspect);
  if (space == SPACE_SHARED || space == SPACE_LOCAL)
    return label_format("%s address 0x%lx", space_name(space), lane->place.offset);
  return label_format("0x%lx", lane->raw);
}

static void add_target(const Suspect *suspect, const Naming *naming, Text *text) {
  if (!*naming->element.text)
    text_add(text, address_label(suspect).text);
  else
    text_printf(text, "%s`%s`, at %s", naming->is_between_elements ? "the middle of " : "",
                naming->element.text, address_label(suspect).text);
}

// The shared memory that the launch has asked for.
typedef struct {
  bool is_known;
  bool is_all;  // the kernel has no other
  uint32_t start, size;
} DynamicShared;

static DynamicShared dynamic_shared(const Suspect *suspect) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, suspect->analysis->inspector, suspect->thread);
  const EvalContext context = {.arena = arena, .stack = &stack};
  DynamicShared dynamic = {.is_known = false};
  dynamic.is_known = dynamic_shared_extent(&context, &dynamic.start, &dynamic.size) == KNOWN;
  dynamic.is_all = dynamic.is_known && dynamic.start == shared_reserved_size(&context);
  return dynamic;
}

static void state_array_overrun(const Suspect *suspect, const Naming *naming, Statement *statement) {
  const DynamicShared dynamic =
      naming->place.space == SPACE_SHARED ? dynamic_shared(suspect) : (DynamicShared){0};
  const bool is_dynamic = dynamic.is_known && naming->place.offset >= dynamic.start;
  text_printf(&statement->deed, "`%s`, but `%s` has %s %s%s", naming->element.text, naming->variable.text,
              with_commas(naming->count).text, naming->has_rows ? "row" : "element", plural(naming->count));
  if (is_dynamic)
    text_printf(&statement->deed, ": the launch gave %s bytes of shared memory",
                with_commas(dynamic.size).text);
}

static void state_shared_overrun(const Suspect *suspect, const Naming *naming, uint32_t limit,
                                 Statement *statement) {
  const DynamicShared dynamic = dynamic_shared(suspect);
  const uint64_t offset = own_lane(suspect)->place.offset;
  SharedSymbol array;
  if (dynamic.is_all && offset >= dynamic.start) {
    text_printf(&statement->deed, "byte %s of its shared memory, but the launch gave %s bytes",
                with_commas(offset - dynamic.start).text, with_commas(dynamic.size).text);
  } else if (!*naming->variable.text && find_shared_array(suspect->analysis, suspect->thread,
                                                          &suspect->blame->access, suspect->line, &array)) {
    statement->base = name_of(array.name.text);
    text_printf(&statement->deed, "byte %s of `%s`, which has %s bytes",
                signed_with_commas((int32_t)(offset - array.offset)).text, array.name.text,
                with_commas(array.size).text);
  } else {
    add_target(suspect, naming, &statement->deed);
    text_printf(&statement->deed, ", but the block's shared memory ends at 0x%x", limit);
    if (dynamic.is_known && dynamic.size)
      text_printf(&statement->deed, ", with the %s bytes that the launch gave",
                  with_commas(dynamic.size).text);
    return;
  }
  text_printf(&statement->notes, " That is shared address 0x%lx, and the block's shared memory ends at 0x%x.",
              offset, limit);
}

static void state_null(const Suspect *suspect, const Naming *naming, Text *text) {
  const bool is_named = *naming->variable.text && naming->has_base && !naming->base;
  add_target(suspect, naming, text);
  if (is_named && naming->is_from_source)
    text_printf(text, ", but `%s` is null", naming->variable.text);
  else if (is_named)
    text_printf(text, ", through a null pointer, `%s`", naming->variable.text);
  else
    text_add(text, ", through a null pointer");
}

static void state_host_memory(const Suspect *suspect, const Naming *naming, Statement *statement) {
  const char *name = naming->variable.text;
  add_target(suspect, naming, &statement->deed);
  if (!*name) {
    text_add(&statement->deed, ", which is in host memory");
    return;
  }
  text_printf(&statement->deed, ", but `%s` points into host memory", name);
  if (same_text(name, "this") || same_text(name, "__this"))
    text_add(&statement->notes,
             " A lambda that uses a member captures `this`; capture `*this`, or a copy of the member.");
}

static void state_overflow(const Suspect *suspect, const Diagnosis *diagnosis, Statement *statement) {
  const Overflow *overflow = &diagnosis->overflow;
  const Naming *naming = &diagnosis->naming;
  Text *notes = &statement->notes;
  statement->is_guess = !overflow->is_certain;
  if (*naming->element.text)
    text_printf(&statement->deed, "`%s`", naming->element.text);
  else
    text_add(&statement->deed, address_label(suspect).text);
  text_printf(&statement->deed, ", %sbecause a 32-bit %s overflowed", overflow->is_certain ? "" : "probably ",
              overflow->is_product ? "product" : "sum");

  const SourceLine place = own_place(suspect->analysis, overflow->code, suspect->thread);
  if (place.line) text_printf(notes, " On line %u,", place.line);
  if (overflow->is_product)
    text_printf(notes, " %s × %s%s", signed_with_commas(overflow->factors[0]).text,
                signed_with_commas(overflow->factors[1]).text,
                overflow->is_factor_lost ? ", the least that fits," : "");
  else
    text_add(notes, place.line ? " it" : " It");
  text_printf(notes, " made the index %s in place of %s: compute it in 64 bits.",
              signed_with_commas(overflow->wrapped).text, signed_with_commas(overflow->exact).text);
  if (!overflow->is_certain)
    text_printf(
        notes, " The first factor is lost, and may also have been negative; %s would tell.",
        suspect->analysis->is_live ? "a build with -G" : "a dump with global memory, or a build with -G,");
  text_printf(notes, " Nothing is mapped at %s.", address_label(suspect).text);
}

// Whether the pointer or the index is to blame.
static void note_base(const Suspect *suspect, const Diagnosis *diagnosis, Text *notes) {
  const Naming *naming = &diagnosis->naming;
  if (!*naming->variable.text || !naming->has_base) return;
  if (diagnosis->cause == CAUSE_UNMAPPED) {
    text_printf(notes, " `%s` itself points to nothing: it may have been freed, never set, or be the host's.",
                naming->variable.text);
    return;
  }
  const int64_t distance = (int64_t)(own_lane(suspect)->raw - naming->base);
  text_printf(notes, " That is %s bytes %s `%s`, %s of its buffer",
              with_commas(distance < 0 ? 0 - (uint64_t)distance : (uint64_t)distance).text,
              distance < 0 ? "below" : "above", naming->variable.text,
              distance < 0 ? "before the start" : "past the end");
  if (diagnosis->base_memory != MEMORY_MAPPED)
    text_printf(notes, ", unless that has been freed%s",
                suspect->analysis->is_live ? "" : "; a dump with global memory would tell");
  text_add(notes, ".");
}

static void note_sign(const Diagnosis *diagnosis, Text *notes) {
  const Naming *naming = &diagnosis->naming;
  if (!*naming->variable.text || !naming->has_base || diagnosis->cause == CAUSE_UNMAPPED) return;
  const int64_t as_signed = (int32_t)naming->index;
  if (naming->index == (uint32_t)as_signed && as_signed < 0 && as_signed >= INT16_MIN)
    text_printf(notes, " The index is %ld, taken as unsigned.", as_signed);
}

static void state_unmapped(const Suspect *suspect, const Diagnosis *diagnosis, Statement *statement) {
  const bool is_sure = suspect->analysis->is_live || suspect->blame->is_certain ||
                       own_lane(suspect)->verdict == LANE_OUT_OF_RANGE;
  add_target(suspect, &diagnosis->naming, &statement->deed);
  text_add(&statement->deed, is_sure ? ", where nothing is mapped" : ", which is not in the dump's memory");
  if (!is_sure && !diagnosis->base_memory) return;
  statement->guesswork_start = statement->notes.length;
  note_base(suspect, diagnosis, &statement->notes);
  statement->guesswork_end = statement->notes.length;
  note_sign(diagnosis, &statement->notes);
}

static void state_outside(const Suspect *suspect, const Diagnosis *diagnosis, Statement *statement) {
  const Naming *naming = &diagnosis->naming;
  const Space named = suspect->blame->access.space, found = own_lane(suspect)->place.space;
  Target *target = suspect->analysis->inspector.target;
  uint32_t limit;
  if (naming->is_array && *naming->element.text && (uint64_t)naming->index >= naming->count) {
    state_array_overrun(suspect, naming, statement);
  } else if (named != SPACE_GLOBAL && (named == SPACE_SHARED || found == SPACE_SHARED) &&
             target->reads->shared_size(target, suspect->thread, &limit) == KNOWN) {
    state_shared_overrun(suspect, naming, limit, statement);
  } else if (named == SPACE_LOCAL) {
    add_target(suspect, naming, &statement->deed);
    text_add(&statement->deed, ", which is outside its stack");
  } else if (found == SPACE_SHARED || found == SPACE_LOCAL) {
    add_target(suspect, naming, &statement->deed);
    text_printf(&statement->deed, ", which is no global memory, nor any of its own %s memory",
                space_name(found));
  } else {
    state_unmapped(suspect, diagnosis, statement);
  }
}

static void state_vtable(const Diagnosis *diagnosis, Statement *statement) {
  const char *object = diagnosis->naming.holder.text;
  const bool is_hosts = diagnosis->cause == CAUSE_HOST_MEMORY;
  text_printf(&statement->deed, "called a virtual function of `*%s`, but its vtable, at 0x%lx, %s", object,
              diagnosis->naming.base, is_hosts ? "is in host memory" : "is not in the GPU's memory");
  text_printf(&statement->notes, " `%s` itself is a good pointer. %s", object,
              is_hosts ? "An object with virtual functions must be built on the device, and not copied there."
                       : "The object has not been built, or has been overwritten.");
  AUTO_FREE char *base = xformat("%s->__vptr", object);
  statement->base = name_of(base);
  if (!is_hosts && diagnosis->cause != CAUSE_NULL_POINTER) statement->cause = CAUSE_UNMAPPED;
}

static void add_others(const Blame *blame, Text *text) {
  int sound = 0, others = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const Verdict verdict = blame->access.lanes[lane].verdict;
    sound += verdict == LANE_VALID;
    others += verdict != LANE_IDLE && !has_lane(blame->guilty, lane);
  }
  if (others && sound == others)
    text_printf(text, others == 1 ? "the other lane is in bounds" : "the other %d lanes are in bounds",
                others);
  else if (others && !blame->is_certain)
    text_printf(text, "it stands apart from %d lanes whose addresses cannot be checked", others - sound);
}

// How the line has it, if that is not how the deed does.
static void note_source_words(const Naming *naming, Text *notes) {
  if (*naming->subscript.text && !naming->is_array)
    text_printf(notes, " It is `%s[%s]`, with `%s` %s.", naming->variable.text, naming->subscript.text,
                naming->subscript.text, signed_with_commas(naming->index).text);
  else if (*naming->alias.text)
    text_printf(notes, " It is reached as `%s`.", naming->alias.text);
}

static void state_lost_address(const Suspect *suspect, const Diagnosis *diagnosis, Statement *statement) {
  const char *name = diagnosis->naming.variable.text;
  text_printf(&statement->deed, "a bad address (%s)", fault_name(suspect->thread.warp->fault.code).text);
  if (*name) text_printf(&statement->deed, " that it computed from `%s`", name);
  if (*name && diagnosis->cause == CAUSE_NULL_POINTER) text_add(&statement->deed, ", which is null");
  if (*name && diagnosis->cause == CAUSE_HOST_MEMORY)
    text_add(&statement->deed, ", which points into host memory");
  text_add(&statement->notes,
           " The registers that held it have been overwritten, and it cannot be recomputed; Compute "
           "Sanitizer would give it.");
}

static void state_address(const Suspect *suspect, const Diagnosis *diagnosis, Statement *statement) {
  const Naming *naming = &diagnosis->naming;
  note_source_words(naming, &statement->notes);
  switch (diagnosis->cause) {
    case CAUSE_MISALIGNED:
      add_target(suspect, naming, &statement->deed);
      text_printf(&statement->deed, ", which is not a multiple of %u", suspect->blame->access.size);
      break;
    case CAUSE_NULL_POINTER: state_null(suspect, naming, &statement->deed); break;
    case CAUSE_HOST_MEMORY: state_host_memory(suspect, naming, statement); break;
    case CAUSE_INDEX_OVERFLOW: state_overflow(suspect, diagnosis, statement); break;
    default: state_outside(suspect, diagnosis, statement); break;
  }
}

void state_access(const Suspect *suspect, Statement *statement) {
  const Diagnosis diagnosis = diagnose_access(suspect);
  const LaneAccess *lane = own_lane(suspect);
  statement->cause = diagnosis.cause;
  statement->base = diagnosis.naming.variable;
  if (diagnosis.is_vtable && diagnosis.naming.has_base && diagnosis.base_memory != MEMORY_MAPPED) {
    state_vtable(&diagnosis, statement);
    return;
  }
  const bool is_global =
      !space_is_window(suspect->blame->access.space) && !space_is_window(diagnosis.naming.place.space);
  statement->has_address = is_global && lane_has_address(lane);
  statement->address = lane->raw;
  statement->has_pointer = is_global && diagnosis.naming.has_base;
  statement->pointer = diagnosis.naming.base;
  text_printf(&statement->deed, "%s ", access_verb(suspect->blame->access.kind));
  if (!lane_has_address(lane)) {
    state_lost_address(suspect, &diagnosis, statement);
    return;
  }
  state_address(suspect, &diagnosis, statement);
  add_others(suspect->blame, &statement->aside);
  if (lane->is_recomputed)
    text_printf(&statement->notes, " The address had been overwritten, and is recomputed%s.",
                lane->rests_on_memory ? " from memory that may have changed" : "");
}

// The dump does not say what was wrong with the access.
void state_catch(const Suspect *suspect, Statement *statement) {
  const Blame *blame = suspect->blame;
  text_add(&statement->deed, "was stopped by Compute Sanitizer");
  text_add(&statement->aside, "its report says what was wrong");
  if (!blame_has_access(blame) || !lane_has_address(own_lane(suspect))) return;
  const Naming naming = name_address(suspect->analysis, suspect->thread, &blame->access, suspect->line);
  statement->base = naming.variable;
  text_printf(&statement->deed, " as it was about to %s ", access_verb_ahead(blame->access.kind));
  add_target(suspect, &naming, &statement->deed);
}

void name_access(const Suspect *suspect, Text *text, Statement *statement) {
  const Naming naming =
      name_address(suspect->analysis, suspect->thread, &suspect->blame->access, suspect->line);
  const LaneAccess *lane = own_lane(suspect);
  add_target(suspect, &naming, text);
  statement->base = naming.variable;
  statement->has_address = statement->has_pointer = !space_is_window(lane->place.space);
  statement->address = lane->raw;
  statement->pointer = naming.has_base ? naming.base : lane->raw;
}

void state_shared_overrun_ahead(const Suspect *suspect, uint32_t limit, Statement *statement) {
  const Naming naming =
      name_address(suspect->analysis, suspect->thread, &suspect->blame->access, suspect->line);
  statement->base = naming.variable;
  if (naming.is_array && *naming.element.text && (uint64_t)naming.index >= naming.count)
    state_array_overrun(suspect, &naming, statement);
  else
    state_shared_overrun(suspect, &naming, limit, statement);
}
