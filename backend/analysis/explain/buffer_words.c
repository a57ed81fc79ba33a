// Words the buffer that a bad address belongs to, and the tensors behind a bad index.
#include <inttypes.h>

#include "backend/analysis/explain/provenance.h"

// "`w`, a bfloat16 tensor of shape [4096, 4096]", or "a buffer of 4.2 MB"
static void add_holder(Holder holder, Text *text) {
  const Tensor *tensor = holder.tensor;
  if (!tensor) {
    text_printf(
        text, holder.buffer->kind == BUFFER_OF_PYTORCH ? "a block of %s in PyTorch's pool" : "a buffer of %s",
        size_label(holder.buffer->size).text);
    return;
  }
  if (tensor->name) text_printf(text, "`%s`, ", tensor->name);
  text_printf(text, "%s %s tensor of shape ", *tensor->dtype == 'i' ? "an" : "a", tensor->dtype);
  tensor_add_indices(text, tensor->shape, tensor->rank);
}

// Programs allocate and free through helpers of their own, so the line that called is given too.
static void add_event(const Provenance *provenance, const char *verb, const RecordedEvent *event,
                      Text *text) {
  const CallSite site = call_site(provenance->match.sources, event);
  text_printf(text, "%s ", verb);
  call_site_add_phrase(text, site);
  if (!site.caller || site.kind != SITE_DIRECT) return;
  if (site.caller->place.line == site.frame->place.line &&
      same_text(site.caller->place.file, site.frame->place.file))
    return;
  text_add(text, " (from ");
  call_site_add_place(text, site.caller);
  text_add(text, ")");
}

static uint64_t launch_serial(const Provenance *provenance) {
  return provenance->match.count ? provenance->match.launches[0]->event.serial : UINT64_MAX;
}

// PyTorch hands a block on as soon as its tensor has gone, while kernels that use it are still queued. Only
// one that had gone before the launch is worth a word.
static void add_history(const Provenance *provenance, Holder holder, bool is_cause, Text *text) {
  add_holder(holder, text);
  add_event(provenance, ", allocated", &holder.buffer->made, text);
  const uint64_t freed = holder.buffer->freed.serial;
  if (freed && (is_cause || freed < launch_serial(provenance)))
    add_event(provenance, " and freed", &holder.buffer->freed, text);
  text_add(text, ".");
  if (!is_cause || holder.segment == holder.buffer) return;
  const Sources *sources = provenance->match.sources;
  if (freed &&
      call_sites_agree(call_site(sources, &holder.buffer->freed), call_site(sources, &holder.segment->freed)))
    return;
  add_event(provenance, " PyTorch gave its memory back", &holder.segment->freed, text);
  text_add(text, ".");
}

static bool is_unmapped_now(const Provenance *provenance, Holder holder, uint64_t address) {
  return holder.segment && holder.segment->freed.serial && !records_cover(provenance->match.records, address);
}

// A wild index can land in any buffer that has ever been freed, and then that is not the cause.
static bool state_freed(const Suspect *suspect, Provenance *provenance, Statement *statement) {
  if (!statement->has_address || !fault_is_illegal_address(suspect->thread.warp->fault.code)) return false;
  const Holder hit = holder_at(provenance->match.records, statement->address, launch_serial(provenance));
  if (!is_unmapped_now(provenance, hit, statement->address)) return false;
  bool is_meant = statement->has_pointer && buffer_holds(hit.buffer, statement->pointer);
  VEC_EACH (pointer, provenance->match.pointers)
    is_meant |= !statement->has_pointer && buffer_holds(hit.buffer, *pointer);
  if (!is_meant) return false;

  provenance->holder = hit;
  provenance->is_freed = true;
  statement->cause = CAUSE_FREED;
  // Such a free waits for the kernels that have been launched.
  if (hit.segment->kind == BUFFER_PLAIN)
    launch_match_drop_before(&provenance->match, hit.segment->freed.serial);
  const RecordedEvent *free = hit.buffer->freed.serial ? &hit.buffer->freed : &hit.segment->freed;
  if (hit.tensor && hit.tensor->name)
    text_printf(&statement->deed, ": `%s` was freed ", hit.tensor->name);
  else
    text_add(&statement->deed, ": its buffer was freed ");
  call_site_add_phrase(&statement->deed, call_site(provenance->match.sources, free));
  text_add(&statement->notes, " The address was in ");
  add_history(provenance, hit, true, &statement->notes);
  return true;
}

static void note_distance(const Provenance *provenance, Text *notes) {
  const Holder holder = provenance->holder;
  const uint64_t start = holder.buffer->address, end = start + holder_size(holder),
                 address = provenance->address;
  uint64_t indices[LARGEST_TENSOR_RANK];
  // Nothing says where a run of mappings was meant to end.
  if (holder.buffer->kind == BUFFER_MAPPED) return;
  if (address < start)
    text_printf(notes, " The access is %s bytes before its start", with_commas(start - address).text);
  else if (address == end)
    text_add(notes, " The access is just past its end");
  else if (address > end)
    text_printf(notes, " The access is %s bytes past its end", with_commas(address - end).text);
  else
    text_printf(notes, " The access is at its byte %s", with_commas(address - start).text);
  if (holder.tensor && holder.tensor->rank && tensor_locate(holder.tensor, address, indices)) {
    text_add(notes, address >= end ? ", where there would be element " : ", in element ");
    tensor_add_indices(notes, indices, holder.tensor->rank);
  }
  text_add(notes, ".");
}

static bool state_holder(Provenance *provenance, Statement *statement) {
  if (!statement->has_pointer) return false;
  provenance->holder = provenance_holder(provenance, statement->pointer);
  if (!provenance->holder.buffer) return false;
  const uint64_t freed = provenance->holder.buffer->freed.serial;
  provenance->is_freed = freed && freed < launch_serial(provenance);
  if (*statement->base.text)
    text_printf(&statement->notes, " `%s` points into ", statement->base.text);
  else
    text_add(&statement->notes, " Its pointer leads into ");
  add_history(provenance, provenance->holder, false, &statement->notes);
  if (provenance->has_address) note_distance(provenance, &statement->notes);
  return true;
}

// With no address to go by, that is a lead and no more: a structure can hold stale words that are never used.
Holder note_freed_parameter(const Provenance *provenance, Text *notes) {
  VEC_EACH (pointer, provenance->match.pointers) {
    const Holder holder = holder_at(provenance->match.records, *pointer, launch_serial(provenance));
    if (!is_unmapped_now(provenance, holder, *pointer)) continue;
    text_add(notes, " The likely cause is that a parameter points into ");
    add_history(provenance, holder, true, notes);
    return holder;
  }
  return (Holder){0};
}

static void guess_freed(Provenance *provenance, Statement *statement) {
  const Holder holder = note_freed_parameter(provenance, &statement->notes);
  if (!holder.buffer || statement->has_address) return;
  provenance->holder = holder;
  provenance->is_freed = true;
  statement->cause = CAUSE_FREED;
  statement->is_guess = true;
}

static void drop_guesswork(Statement *statement) {
  AUTO_FREE char *rest = xstrdup(text_string(&statement->notes) + statement->guesswork_end);
  text_truncate(&statement->notes, statement->guesswork_start);
  text_add(&statement->notes, rest);
}

void state_provenance(const Suspect *suspect, Provenance *provenance, Statement *statement) {
  if (!provenance->match.records) return;
  provenance->has_address = statement->has_address;
  provenance->address = statement->address;
  if (state_freed(suspect, provenance, statement) || state_holder(provenance, statement))
    drop_guesswork(statement);
  else if (fault_is_illegal_address(suspect->thread.warp->fault.code) && !statement->has_pointer)
    guess_freed(provenance, statement);
  if (statement->cause == CAUSE_ASSERT)
    provenance->index =
        find_bad_index(&provenance->match, suspect->analysis->inspector.target, suspect->thread,
                       text_string(&statement->assertion), &statement->comparisons);
}

// The host runs ahead, so Python may no longer have the tensor.
Holder provenance_holder(const Provenance *provenance, uint64_t address) {
  const Records *records = provenance->match.records;
  Holder holder = records ? holder_at(records, address, launch_serial(provenance)) : (Holder){0};
  if (holder.buffer && !holder.tensor) holder.tensor = holder.buffer->tensor;
  return holder;
}

void note_buffer_hit(const Provenance *provenance, uint64_t address, Text *notes) {
  const Holder hit = provenance_holder(provenance, address), own = provenance->holder;
  if (!hit.buffer || hit.buffer == own.buffer || hit.buffer == own.segment) return;
  if (hit.buffer->freed.serial && hit.buffer->freed.serial < launch_serial(provenance)) return;
  text_add(notes, " It would land in ");
  add_history(provenance, hit, false, notes);
}

void note_buffer_beside(Provenance *provenance, uint64_t start, uint64_t address, Text *notes) {
  provenance->holder = provenance_holder(provenance, start);
  if (!provenance->holder.buffer) return;
  provenance->has_address = true;
  provenance->address = address;
  text_add(notes, " Nothing tells which buffer was meant. That one is ");
  add_history(provenance, provenance->holder, false, notes);
  note_distance(provenance, notes);
}

void note_bad_input(const Provenance *provenance, uint64_t address, const char *what, Text *notes) {
  const Holder holder = provenance_holder(provenance, address);
  uint64_t indices[LARGEST_TENSOR_RANK];
  text_printf(notes, " The likely source is %s that the kernel is given, at ", what);
  if (!holder.buffer) {
    text_printf(notes, "0x%" PRIx64 ".", address);
    return;
  }
  if (holder.tensor && holder.tensor->rank && tensor_locate(holder.tensor, address, indices)) {
    text_add(notes, "element ");
    tensor_add_indices(notes, indices, holder.tensor->rank);
  } else {
    text_printf(notes, "byte %s", with_commas(address - holder.buffer->address).text);
  }
  text_add(notes, " of ");
  add_history(provenance, holder, false, notes);
}

void add_bad_index(const BadIndex *index, Text *text) {
  const Tensor *source = index->source.tensor, *table = index->table.tensor;
  text_add(text, "the index ");
  if (source && source->name) {
    text_printf(text, "`%s", source->name);
    if (source->rank) tensor_add_indices(text, index->element, source->rank);
    text_add(text, "` ");
  }
  text_printf(text, "is %ld", index->value);
  const Label bound = with_commas(index->bound);
  if (table && index->dimension)
    text_printf(text, ", but dimension %zu of `%s` has size %s", index->dimension, table->name, bound.text);
  else if (table)
    text_printf(text, ", but `%s` has %s %s%s", table->name, bound.text, table->rank > 1 ? "row" : "element",
                plural(index->bound));
  else if (index->bound && index->value >= 0)
    text_printf(text, ", but it must be below %s", bound.text);
  else
    text_add(text, ", which is out of range");
}
