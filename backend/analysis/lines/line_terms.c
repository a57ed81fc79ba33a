#include "backend/analysis/lines/line_terms.h"

#include "backend/analysis/lines/line_flow.h"
#include "backend/values/variables.h"

// A statement can go on for this many lines after the last that has code.
enum { TRAILING_LINES = 8 };
// No loop that the frame stands in is taken to go on for longer.
enum { MOST_LINES_BELOW = 1000 };

typedef struct {
  const EvalContext *context;
  const SourcePosition *place;
  LineFlow flow;
  Mentions mentions;
  LineTerms terms;
} Chooser;

typedef struct {
  uint32_t number;
  Scopes scopes;
  LineSet since;  // NULL on the line where the frame stands
  bool has_run;   // on every way here
} Line;

typedef struct {
  const Variable *variable;  // NULL for a global, a member of `this`, or no variable at all
  const Scope *scope;
} Local;

static Local local_named(const Scope *scope, const char *name) {
  for (; scope; scope = scope_enclosing(scope))
    for (size_t at = scope->variables.count; at--;)
      if (same_text(scope->variables.items[at].name, name))
        return (Local){&scope->variables.items[at], scope};
  return (Local){0};
}

static bool is_about(const Mention *mention, const char *name, uint32_t line) {
  return mention->line == line && same_text(mention->name, name);
}

static bool changes(const Mention *mention) {
  return mention->use == USE_WRITE || mention->use == USE_UPDATE;
}

// A name in a line's block, or in a lambda on it, may hide the one that the frame sees.
static bool means_the_same(const Chooser *chooser, const Scopes *scopes, const char *name, uint32_t line) {
  const Variable *own = local_named(chooser->place->scope, name).variable;
  if (own && own->line > line) return false;
  VEC_EACH (mention, chooser->mentions)
    if (is_about(mention, name, line) && mention->follows_type && (!own || own->line != line)) return false;
  bool is_seen = false;
  VEC_EACH (scope, *scopes) {
    const Variable *there = local_named(*scope, name).variable;
    if (there && there != own) return false;
    is_seen |= there == own;
  }
  return is_seen;
}

// The mention that declares it, or NULL.
static const Mention *declaration_of(const Chooser *chooser, const Variable *variable) {
  VEC_EACH (mention, chooser->mentions)
    if (variable && is_about(mention, variable->name, variable->line)) return mention;
  return NULL;
}

static bool is_set_on_every_way(const Chooser *chooser, const char *name) {
  AUTO_FREE LineSet setters = line_set_create(&chooser->flow);
  VEC_EACH (mention, chooser->mentions) {
    if (mention->use != USE_WRITE || mention->path || mention->is_guarded ||
        !same_text(mention->name, name) || mention->end_line >= chooser->place->line)
      continue;
    AUTO_FREE const Scopes scopes = line_flow_scopes(&chooser->flow, mention->line);
    setters[mention->line] |= means_the_same(chooser, &scopes, name, mention->line);
  }
  return line_flow_has_passed(&chooser->flow, setters);
}

// After `c ? a : x`, the compiler says that x is in the register of the result, since one branch has copied
// it there. So a variable that never changes is not believed in a location that it took in a branch.
static bool has_strayed(const Chooser *chooser, const Variable *variable) {
  const Mention *declaration = declaration_of(chooser, variable);
  VEC_EACH (mention, chooser->mentions)
    if (mention != declaration && changes(mention) && !mention->path &&
        same_text(mention->name, variable->name))
      return false;
  const Code code = chooser->flow.frame->code;
  const uint64_t start = variable_location_start(code_module(code), variable, code.address);
  return flow_graph_has(chooser->flow.graph, start) && !line_flow_has_reached(&chooser->flow, start);
}

// Registers and the stack hold something before a variable has been given a value, and the debug information
// does not say when that is.
static bool has_value(const Chooser *chooser, Local local) {
  if (local.variable->is_parameter) return true;
  const Mention *declaration = declaration_of(chooser, local.variable);
  if (!declaration || declaration->use != USE_WRITE)
    return is_set_on_every_way(chooser, local.variable->name);
  if (declaration->end_line < chooser->place->line) return true;
  // It is declared where the frame stands, as in the header of a loop that has begun.
  return local.scope->kind == SCOPE_BLOCK && line_flow_loops_in(&chooser->flow, local.scope);
}

static bool has_changed_since(const Chooser *chooser, const Line *line, const Mention *term,
                              const char *name) {
  if (!line->since) return false;
  VEC_EACH (mention, chooser->mentions) {
    if (!changes(mention) || mention->line > chooser->flow.last_line || !same_text(mention->name, name))
      continue;
    // After `i = next[i]`, the path is another, but the name is as its line has left it.
    if (mention->line == line->number ? term->path && !mention->path : line->since[mention->line])
      return true;
  }
  return false;
}

// A name is in the thread's own storage, or else it is memory like any other, and is treated as a path is.
static bool is_threads_own(const Chooser *chooser, Local local) {
  Value value;
  if (!local.variable || !lookup_name(chooser->context, local.variable->name, &value)) return false;
  return local.variable->is_parameter || value.storage != STORED_IN_MEMORY ||
         value.address.space == SPACE_LOCAL || value.address.space == SPACE_GENERIC;
}

// An array or a struct is often filled in part by part, so it is the part that has to have been used.
static bool is_aggregate(const Chooser *chooser, const char *name) {
  Value value;
  return lookup_name(chooser->context, name, &value) &&
         (value.type->kind == TYPE_ARRAY || value.type->kind == TYPE_RECORD);
}

static bool name_holds(const Chooser *chooser, const Line *line, const Mention *term, const char *name) {
  if (!means_the_same(chooser, &line->scopes, name, line->number) ||
      has_changed_since(chooser, line, term, name))
    return false;
  const Local local = local_named(chooser->place->scope, name);
  if (!is_threads_own(chooser, local) || (term->path && is_aggregate(chooser, name))) return true;
  return has_value(chooser, local) && !has_strayed(chooser, local.variable);
}

static bool counts(const Chooser *chooser, const Line *line, const Mention *term) {
  const Local local = local_named(chooser->place->scope, term->name);
  const bool is_declaration = term == declaration_of(chooser, local.variable);
  // What is about to be overwritten is of no interest.
  if (!line->since && term->use == USE_WRITE) return false;
  if (term->path || !is_threads_own(chooser, local)) {
    const bool is_used = !line->since || (line->has_run && !term->is_guarded);
    if (!is_used || is_declaration || term->use == USE_ADDRESS) return false;
  }
  if (!term->path) return name_holds(chooser, line, term, term->name);
  if (!term->is_simple) return false;
  for (const Mention *inner = term + 1; inner <= term + term->inner_count; inner++)
    if (!name_holds(chooser, line, term, inner->name)) return false;
  return true;
}

// Of a struct, the member that the line uses is enough. The coordinates are on show anyway, and an enumerator
// says its own value.
static bool is_worth_showing(const Chooser *chooser, const Mention *mention) {
  Value value;
  if (mention->starts_path && is_aggregate(chooser, mention->name)) return false;
  if (local_named(chooser->place->scope, mention->name).variable) return true;
  return lookup_name(chooser->context, mention->name, &value) && value.storage != STORED_NOWHERE;
}

// Returns the mention after it, and after those inside it.
static const Mention *add_term(Chooser *chooser, const Line *line, const Mention *mention) {
  const Mention *end = mention + 1 + mention->inner_count;
  for (const Mention *inner = mention + 1; inner < end;) inner = add_term(chooser, line, inner);
  if (mention->line != line->number || !is_worth_showing(chooser, mention) || !counts(chooser, line, mention))
    return end;
  const Variable *variable = local_named(chooser->place->scope, mention->name).variable;
  VEC_PUSH(chooser->terms, (LineTerm){.text = mention->path ? mention->path : mention->name,
                                      .line = line->number,
                                      .is_path = mention->path,
                                      .is_parameter = !mention->path && variable && variable->is_parameter,
                                      .is_set = changes(mention)});
  return end;
}

static void add_line(Chooser *chooser, uint32_t number) {
  const bool is_above = number != chooser->place->line;
  AUTO_FREE const Scopes scopes = line_flow_scopes(&chooser->flow, number);
  AUTO_FREE LineSet since = is_above && scopes.count ? line_flow_since(&chooser->flow, number) : NULL;
  if (is_above && !since) return;
  AUTO_FREE LineSet only = line_set_create(&chooser->flow);
  only[number] = true;
  const Line line = {.number = number,
                     .scopes = scopes,
                     .since = since,
                     .has_run = is_above && line_flow_has_passed(&chooser->flow, only)};
  for (size_t at = 0; at < chooser->mentions.count && chooser->mentions.items[at].line <= number;)
    at = (size_t)(add_term(chooser, &line, &chooser->mentions.items[at]) - chooser->mentions.items);
}

// The code's lines include those of what it has inlined, which may be thousands of lines away.
static Mentions nearby_mentions(const Chooser *chooser, const SourceText *source, uint32_t first_line) {
  for (const Scope *scope = chooser->place->scope; scope; scope = scope_enclosing(scope))
    for (size_t at = 0; at < scope->variables.count; at++)
      first_line = MIN(first_line, scope->variables.items[at].line);
  const uint32_t last_line = MIN(chooser->flow.last_line, chooser->place->line + MOST_LINES_BELOW);
  return mentions_in(chooser->context->arena, source, MAX(first_line, chooser->flow.first_line),
                     last_line + TRAILING_LINES);
}

// A frame that is shown at a fault or a barrier has that line, but its values are those of where it stands.
static Frame as_it_stands(Frame frame) {
  AUTO_FREE SourcePositions places = {0};
  places_at(frame.code, &places);
  VEC_EACH (place, places)
    if (frame.place.scope && place->instance == frame.place.instance) frame.place = *place;
  return frame;
}

LineTerms line_terms(const EvalContext *context, const SourceText *source, uint32_t first_line,
                     uint32_t last_line) {
  const Frame standing = as_it_stands(*context_frame(context)), *frame = &standing;
  const SourceLine place = place_line(&frame->place);
  if (!frame->place.scope || !same_text(place.file, source->path) || place.line > source->count)
    return (LineTerms){0};
  Chooser chooser = {.context = context, .place = &frame->place};
  LineFlow *flow = &chooser.flow;
  line_flow_init(flow, frame, source->count);
  if (flow_graph_has(flow->graph, frame->code.address)) {
    chooser.mentions = nearby_mentions(&chooser, source, first_line);
    for (uint32_t line = MIN(last_line, flow->last_line); line >= MAX(first_line, flow->first_line); line--)
      add_line(&chooser, line);
  }
  VEC_FREE(chooser.mentions);
  line_flow_deinit(flow);
  return chooser.terms;
}
