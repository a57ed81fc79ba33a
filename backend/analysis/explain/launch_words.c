// Words where a kernel was launched, and gives the draft its fields from the records.
#include <ctype.h>

#include "backend/analysis/explain/provenance.h"
#include "backend/symbols/owner.h"

Provenance provenance_open(const CodeAnalysis *analysis, const Function *kernel, Thread thread) {
  return (Provenance){.match = launch_match(analysis->records, analysis->inspector, kernel, thread)};
}

void provenance_deinit(Provenance *provenance) { launch_match_deinit(&provenance->match); }

static void add_code(Sources *sources, const HostFrame *frame, Text *text) {
  enum { LONGEST = 56 };
  AUTO_FREE char *code = call_site_code(sources, frame);
  if (code && strlen(code) <= LONGEST && !strchr(code, '`')) text_printf(text, ", `%s`", code);
}

// "train.py:12, `loss.backward()`: "
static void add_heading(Sources *sources, CallSite site, Text *text) {
  call_site_add_place(text, site.frame);
  add_code(sources, site.frame, text);
  text_add(text, ": ");
}

static void add_launch(const LaunchMatch *match, size_t which, Text *text) {
  const RecordedLaunch *launch = match->launches[which];
  text_add(text, launch->kind == LAUNCH_CAPTURED ? "put in a graph " : "launched ");
  call_site_add_phrase(text, call_site(match->sources, &launch->event));
}

static void add_circumstances(const LaunchMatch *match, CallSite site, Text *text) {
  if (site.compiled) {
    text_printf(text, " It is part of `%s`, at ", site.compiled->function ? site.compiled->function : "??");
    call_site_add_place(text, site.compiled);
    text_add(text, "; without torch.compile, gputui finds the line in there.");
  }
  if (site.kind == SITE_BACKWARD || site.kind == SITE_BEFORE_BACKWARD)
    text_add(text, " torch.autograd.set_detect_anomaly(True) can name the line of the forward pass.");
  if (match->launches[0]->kind == LAUNCH_CAPTURED) {
    text_add(text, " A graph was last launched ");
    call_site_add_phrase(text, call_site(match->sources, &records_last_replay(match->records)->event));
    text_add(text, ".");
  }
  if (site.frame && !site.frame->place.file) text_add(text, " Build with -g for the host's lines.");
}

static void add_launches(const LaunchMatch *match, Sources *sources, bool has_heading, Text *text) {
  const CallSite site = launch_match_site(match);
  const bool is_said = has_heading && site.kind == SITE_DIRECT && match->launches[0]->kind != LAUNCH_CAPTURED;
  if (!is_said) text_add(text, "The kernel was ");
  for (size_t at = 0; at < match->count && !is_said; at++) {
    text_add(text, at ? ", or " : "");
    add_launch(match, at, text);
  }
  if (match->count > 1)
    text_printf(text, ": these%s launches have the same sizes%s",
                match->count == MOST_LAUNCH_SITES ? ", and maybe more," : "",
                match->has_arguments ? " and parameters" : "");
  else if (!has_heading && site.frame)
    add_code(sources, site.frame, text);
  if (!is_said) text_add(text, ".");
  add_circumstances(match, site, text);
}

// The GPU's thread stays the row's, so that the focus still goes there.
static void lead_with_own_line(const Provenance *provenance, Sources *sources, Draft *draft) {
  AUTO_FREE Text text = {0};
  add_heading(sources, launch_match_site(&provenance->match), &text);
  AnswerRow *first = draft->rows.items;
  if (!provenance->index.is_found) {
    const bool starts_with_name = !islower((unsigned char)first->text[1]) && first->text[1] != ' ';
    text_printf(&text, "%c%s", starts_with_name ? *first->text : tolower((unsigned char)*first->text),
                first->text + 1);
    first->text = arena_strdup(draft->arena, text.data);
    return;
  }
  add_bad_index(&provenance->index, &text);
  AnswerRow lead = *first;
  lead.text = arena_format(draft->arena, "%s.", text.data);
  first->is_warning = false;
  draft_insert(draft, 0, lead);
}

static void set_fields(const Provenance *provenance, Draft *draft) {
  const LaunchMatch *match = &provenance->match;
  for (size_t at = 0; at < match->count; at++)
    VEC_PUSH(draft->launches, call_site(match->sources, &match->launches[at]->event));
  draft->holder = provenance->holder;
  draft->is_holder_freed = provenance->is_freed;
  draft->has_offset = provenance->holder.buffer && provenance->has_address;
  if (draft->has_offset) draft->offset = (int64_t)(provenance->address - provenance->holder.buffer->address);
  draft->index = provenance->index;
  if (provenance->index.is_found)
    draft->holder = provenance->index.table.buffer ? provenance->index.table : provenance->index.source;
}

// Before the rows that list threads.
static void add_row_after(size_t row, const char *text, Draft *draft) {
  while (row < draft->rows.count && !draft->rows.items[row].is_detail) row++;
  const bool belongs_above = draft->kind == TROUBLE_HANG;
  if (*text)
    draft_insert(draft, belongs_above ? draft->rows.count : row,
                 (AnswerRow){.text = arena_strdup(draft->arena, skip_spaces(text))});
}

void tell_provenance(const Provenance *provenance, Sources *sources, size_t first_row, Draft *draft) {
  const LaunchMatch *match = &provenance->match;
  const Records *records = match->records;
  if (!records || first_row >= draft->rows.count) return;
  if (!first_row) set_fields(provenance, draft);
  AUTO_FREE Text text = {0};
  const CallSite site = launch_match_site(match);
  const bool leads = !first_row && match->count == 1 && call_site_is_cause(site) &&
                     recorded_frame_is_own(sources, site.frame) && !source_is_own(sources, draft->place.file);
  if (leads) lead_with_own_line(provenance, sources, draft);
  if (!leads && provenance->index.is_found) {
    add_bad_index(&provenance->index, &text);
    *text.data = (char)toupper((unsigned char)*text.data);
    text_add(&text, ". ");
  }
  if (match->count)
    add_launches(match, sources, leads, &text);
  else if (records->lost.launches || records->lost.captures)
    text_add(&text, "Its launch is not among those that the recorder still has.");
  add_row_after(first_row, text_string(&text), draft);
}

void tell_recording(const Records *records, const char *absence, Draft *draft) {
  AUTO_FREE Text text = {0};
  if (records && records->has_rank) {
    draft->has_rank = true;
    draft->rank = records->rank;
    text_printf(&text, " This is rank %u%s.", records->rank,
                records->is_first_to_fault && draft->kind == TROUBLE_FAULT ? ", the first to fault" : "");
  }
  if (records && records->tensor_problem)
    text_printf(&text, " Tensors have no names here: %s.", records->tensor_problem);
  if (absence && draft->kind == TROUBLE_FAULT)
    text_printf(&text, " The line that launched the kernel and the owners of addresses are not known: %s.",
                absence);
  if (text.length) draft_add(draft, (AnswerRow){0}, skip_spaces(text.data));
}
