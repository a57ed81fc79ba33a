#include "backend/analysis/machine/code_map.h"

#include "backend/symbols/instruction.h"

void analyst_deinit(Analyst *analyst) {
  VEC_EACH (each, analyst->maps) {
    CodeMap *map = *each;
    for (size_t at = 0; map->listing && at < map->listing->count; at++) free(map->parsed[at]);
    free(map->parsed);
    VEC_FREE(map->jumps);
    free(map);
  }
  VEC_FREE(analyst->maps);
}

static int compare_jumps(const void *a, const void *b) {
  return COMPARE(((const Jump *)a)->to, ((const Jump *)b)->to);
}

static CodeMap *map_of(Analyst *analyst, CodeSection *section) {
  VEC_EACH (each, analyst->maps)
    if ((*each)->section == section) return *each;
  CodeMap *map = xcalloc(1, sizeof *map);
  map->section = section;
  for (uint64_t offset = 0; offset < section->code.size; offset += INSTRUCTION_SIZE) {
    const Code code = code_in(section->module, section->link + offset);
    const Flow flow = instruction_flow(code);
    if (flow.kind == FLOW_BRANCH) VEC_PUSH(map->jumps, (Jump){flow.target, code.address});
  }
  VEC_SORT(map->jumps, compare_jumps);
  VEC_PUSH(analyst->maps, map);
  return map;
}

const Sass *sass_at(Analyst *analyst, Code code) {
  if (!code.function) return NULL;
  CodeMap *map = map_of(analyst, code.function->section);
  if (!map->listing && !*analyst->trouble.message) {
    Error error;
    map->listing = listing_of(map->section, analyst->saved_sass, analyst->progress, &error);
    map->parsed = map->listing ? xcalloc(map->listing->count, sizeof(Sass *)) : NULL;
    if (!map->listing) analyst->trouble = error;
  }
  const size_t at = (code.address - map->section->link) / INSTRUCTION_SIZE;
  if (!map->listing || at >= map->listing->count) return NULL;
  if (!map->parsed[at]) {
    map->parsed[at] = xcalloc(1, sizeof(Sass));
    *map->parsed[at] = sass_parse(map->listing->instructions[at].text);
  }
  return map->parsed[at];
}

static bool falls_through(Code code) {
  const Flow flow = instruction_flow(code);
  return flow.kind != FLOW_UNKNOWN &&
         (flow.conditional || (flow.kind != FLOW_BRANCH && flow.kind != FLOW_EXIT &&
                               flow.kind != FLOW_RETURN && flow.kind != FLOW_INDIRECT));
}

Codes code_before(Analyst *analyst, Code code) {
  const CodeMap *map = map_of(analyst, code.function->section);
  Codes before = {0};
  if (code.address > code.function->start && falls_through(code_step(code, -1)))
    VEC_PUSH(before, code_step(code, -1));
  for (size_t at = COUNT_UP_TO(map->jumps.items, map->jumps.count, to, code.address);
       at-- && map->jumps.items[at].to == code.address;)
    VEC_PUSH(before, (Code){code.function, map->jumps.items[at].from});
  return before;
}

static Codes code_after(Code code) {
  const Flow flow = instruction_flow(code);
  Codes after = {0};
  if (flow.kind == FLOW_BRANCH) VEC_PUSH(after, (Code){code.function, flow.target});
  if (falls_through(code) && instruction_flow(code_step(code, 1)).kind != FLOW_UNKNOWN)
    VEC_PUSH(after, code_step(code, 1));
  return after;
}

static bool is_marked(const Index *marks, Code code) {
  size_t unused;
  return index_find(marks, code.address, &unused);
}

// Marks what can be reached from `start`, which itself is marked only if the way comes back to it.
static void flood_forwards(Code start, uint64_t end, bool stops_at_barriers, Index *reached) {
  AUTO_FREE Codes pending = code_after(start);
  while (pending.count) {
    const Code code = pending.items[--pending.count];
    if (is_marked(reached, code) || (stops_at_barriers && is_block_barrier(code))) continue;
    index_put(reached, code.address, 0);
    AUTO_FREE Codes after =
        code.address == start.address || code.address == end ? (Codes){0} : code_after(code);
    VEC_EACH (next, after) VEC_PUSH(pending, *next);
  }
}

// Adds those of the `allowed` instructions from which `end` can be reached without passing `start`.
static void flood_backwards(Analyst *analyst, Code start, Code end, const Index *allowed, Codes *found) {
  AUTO_FREE Index seen = {0};
  AUTO_FREE Codes pending = code_before(analyst, end);
  while (pending.count) {
    const Code code = pending.items[--pending.count];
    if (code.address == start.address || code.address == end.address || is_marked(&seen, code) ||
        !is_marked(allowed, code))
      continue;
    index_put(&seen, code.address, 0);
    VEC_PUSH(*found, code);
    AUTO_FREE Codes before = code_before(analyst, code);
    VEC_EACH (earlier, before) VEC_PUSH(pending, *earlier);
  }
}

bool code_between(Analyst *analyst, Code from, Code to, Codes *between) {
  if (!from.function || from.function != to.function) return false;
  if (from.address == to.address) return true;
  AUTO_FREE Index reached = {0};
  flood_forwards(from, to.address, false, &reached);
  if (!is_marked(&reached, to)) return false;
  VEC_PUSH(*between, from);
  flood_backwards(analyst, from, to, &reached, between);
  return true;
}

bool code_loop(Analyst *analyst, Code code, Codes *loop) {
  AUTO_FREE Index reached = {0};
  if (code.function) flood_forwards(code, 0, true, &reached);
  if (!code.function || !is_marked(&reached, code)) return false;
  VEC_PUSH(*loop, code);
  flood_backwards(analyst, code, code, &reached, loop);
  return true;
}
