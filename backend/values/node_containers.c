#include "backend/values/node_containers.h"

#include "backend/values/variables.h"

#define TREE_NODE "std::_Rb_tree_node"
#define LIST_NODE "std::_List_node"
#define FORWARD_NODE "std::_Fwd_list_node"
#define HASH_NODE "std::__detail::_Hash_node"

// Each piece costs a read or more at every stop, so the elements past these are left unknown.
enum { MOST_PIECES = 16384, DEEPEST_BASE = 16, DEEPEST_TREE = 128 };

typedef struct {
  const EvalContext *context;
  const Type *element;
  uint64_t offset;  // of the element in its node
  uint64_t count, found;
  VEC(Piece) pieces;
} Gatherer;

static void gatherer_free(Gatherer *gatherer) { VEC_FREE(gatherer->pieces); }
#define AUTO_GATHERER __attribute__((cleanup(gatherer_free)))

static void add_piece(Gatherer *gatherer, Slot slot, uint64_t count) {
  VEC_PUSH(gatherer->pieces, (Piece){.size = count * gatherer->element->size,
                                     .copies = arena_copy(gatherer->context->arena, &slot, 1, sizeof slot),
                                     .copy_count = 1});
  gatherer->found += count;
}

static void add_elements(Gatherer *gatherer, uint64_t address, uint64_t count) {
  add_piece(gatherer, (Slot){.kind = SLOT_MEMORY, .address.offset = address}, count);
}

static bool is_full(const Gatherer *gatherer) { return gatherer->pieces.count >= MOST_PIECES; }

// The links must have led to as many elements as the container says that it has.
static bool finish(Gatherer *gatherer, Value *contents) {
  const uint64_t size = gatherer->element->size;
  if (!size || ((Bits)gatherer->count * size) >> LARGEST_ARRAY_BITS) return false;
  if (is_full(gatherer) && gatherer->found < gatherer->count)
    add_piece(gatherer, (Slot){.why = UNKNOWN_UNSUPPORTED}, gatherer->count - gatherer->found);
  Arena *arena = gatherer->context->arena;
  *contents = (Value){.type = type_array(arena, gatherer->element, gatherer->count),
                      .storage = STORED_IN_PIECES,
                      .pieces = ARENA_COPY_VEC(arena, gatherer->pieces),
                      .piece_count = gatherer->pieces.count};
  return gatherer->found == gatherer->count;
}

static bool read_link(const Gatherer *gatherer, uint64_t address, uint64_t *link) {
  const Value word = value_at(&type_unsigned_long, (Address){.offset = address});
  return value_read(gatherer->context, word, (uint8_t *)link, sizeof *link) == KNOWN;
}

// The links are all to a base with no element. Only the allocator, somewhere among the container's own bases,
// names the whole node.
static const Type *find_node_type(const Type *type, const char *name, int depth) {
  if (type->kind != TYPE_RECORD || depth == DEEPEST_BASE) return NULL;
  if (type->argument && starts_with(type_original_name(type->argument), name)) return type->argument;
  for (size_t at = 0; at < type->members->count; at++) {
    const Type *node = find_node_type(type->members->items[at].type, name, depth + 1);
    if (node) return node;
  }
  return NULL;
}

// The node itself has only untyped room for it.
static bool element_of_node(const Type *node, uint64_t address, Value *element) {
  if (!node || !node->argument ||
      !lookup_member(value_at(node, (Address){.offset = address}), "_M_storage", element))
    return false;
  element->type = node->argument;
  return true;
}

static bool study_nodes(Gatherer *gatherer, Value whole, const char *name) {
  Value element;
  if (!element_of_node(find_node_type(whole.type, name, 0), 0, &element)) return false;
  gatherer->element = element.type;
  gatherer->offset = element.address.offset;
  return true;
}

static bool add_subtree(Gatherer *gatherer, uint64_t node, int depth) {
  enum { LEFT_LINK = 16, RIGHT_LINK = 24 };
  if (!node || is_full(gatherer)) return true;
  uint64_t left, right;
  if (depth == DEEPEST_TREE || !read_link(gatherer, node + LEFT_LINK, &left) ||
      !read_link(gatherer, node + RIGHT_LINK, &right) || !add_subtree(gatherer, left, depth + 1))
    return false;
  if (!is_full(gatherer)) add_elements(gatherer, node + gatherer->offset, 1);
  return add_subtree(gatherer, right, depth + 1);
}

bool open_tree(const EvalContext *context, Value whole, Value *contents) {
  AUTO_GATHERER Gatherer gatherer = {.context = context};
  uint64_t root;
  return study_nodes(&gatherer, whole, TREE_NODE "<") &&
         member_number(context, whole, "_M_t._M_impl._M_node_count", &gatherer.count) &&
         member_number(context, whole, "_M_t._M_impl._M_header._M_parent", &root) &&
         add_subtree(&gatherer, root, 0) && finish(&gatherer, contents);
}

// Each node begins with its link to the next.
static bool add_chain(Gatherer *gatherer, uint64_t node, uint64_t end) {
  while (node != end && !is_full(gatherer)) {
    add_elements(gatherer, node + gatherer->offset, 1);
    if (gatherer->found > gatherer->count || !read_link(gatherer, node, &node)) return false;
  }
  return true;
}

bool open_hash_table(const EvalContext *context, Value whole, Value *contents) {
  AUTO_GATHERER Gatherer gatherer = {.context = context};
  uint64_t first;
  return study_nodes(&gatherer, whole, HASH_NODE "<") &&
         member_number(context, whole, "_M_h._M_element_count", &gatherer.count) &&
         member_number(context, whole, "_M_h._M_before_begin._M_nxt", &first) &&
         add_chain(&gatherer, first, 0) && finish(&gatherer, contents);
}

// It is a ring. A copy in the history is not part of that, so the end is asked of the first node.
bool open_list(const EvalContext *context, Value whole, Value *contents) {
  enum { BACK_LINK = 8 };
  AUTO_GATHERER Gatherer gatherer = {.context = context};
  uint64_t first, end;
  return study_nodes(&gatherer, whole, LIST_NODE "<") &&
         member_number(context, whole, "_M_impl._M_node._M_size", &gatherer.count) &&
         member_number(context, whole, "_M_impl._M_node._M_next", &first) &&
         read_link(&gatherer, first + BACK_LINK, &end) && add_chain(&gatherer, first, end) &&
         finish(&gatherer, contents);
}

// It keeps no count, so one that is too long to walk is not opened.
bool open_forward_list(const EvalContext *context, Value whole, Value *contents) {
  AUTO_GATHERER Gatherer gatherer = {.context = context, .count = MOST_PIECES};
  uint64_t first;
  if (!study_nodes(&gatherer, whole, FORWARD_NODE "<") ||
      !member_number(context, whole, "_M_impl._M_head._M_next", &first) || !add_chain(&gatherer, first, 0) ||
      is_full(&gatherer))
    return false;
  gatherer.count = gatherer.found;
  return finish(&gatherer, contents);
}

// One end of a deque: an element, the block that holds it, and that block's entry in the table of blocks.
typedef struct {
  uint64_t element, block_start, block_end, entry;
} DequeEnd;

static bool read_deque_end(const EvalContext *context, Value whole, const char *path, DequeEnd *end) {
  Value iterator;
  return lookup_path(whole, path, &iterator) && member_number(context, iterator, "_M_cur", &end->element) &&
         member_number(context, iterator, "_M_first", &end->block_start) &&
         member_number(context, iterator, "_M_last", &end->block_end) &&
         member_number(context, iterator, "_M_node", &end->entry) && end->block_start <= end->element &&
         end->element < end->block_end;
}

bool open_deque(const EvalContext *context, Value whole, Value *contents) {
  Value pointer;
  DequeEnd first, last;
  if (!lookup_path(whole, "_M_impl._M_start._M_cur", &pointer) || pointer.type->kind != TYPE_POINTER ||
      !read_deque_end(context, whole, "_M_impl._M_start", &first) ||
      !read_deque_end(context, whole, "_M_impl._M_finish", &last))
    return false;
  const uint64_t size = pointer.type->target->size, block_size = first.block_end - first.block_start;
  if (!size || block_size != last.block_end - last.block_start || first.entry > last.entry) return false;

  AUTO_GATHERER Gatherer gatherer = {.context = context, .element = pointer.type->target};
  const uint64_t whole_blocks = (last.entry - first.entry) / pointer.type->size;
  const uint64_t skipped = first.element - first.block_start, rest = last.element - last.block_start;
  gatherer.count = (whole_blocks * block_size + rest - skipped) / size;
  for (uint64_t at = 0; at <= whole_blocks && !is_full(&gatherer); at++) {
    const uint64_t from = at ? 0 : skipped, to = at < whole_blocks ? block_size : rest;
    uint64_t block;
    if (from > to || !read_link(&gatherer, first.entry + at * pointer.type->size, &block)) return false;
    add_elements(&gatherer, block + from, (to - from) / size);
  }
  return finish(&gatherer, contents);
}

static bool point_into_node(const EvalContext *context, const Type *node, uint64_t address, Value *pointer) {
  Value element;
  if (!element_of_node(node, address, &element)) return false;
  const uint64_t place = address ? element.address.offset : 0;
  *pointer = value_of_bytes(context, type_pointer(context->arena, element.type, SPACE_GENERIC), &place);
  return true;
}

// It points to the node's base, so the node's type is found by name: the two have the same argument.
static bool open_base_iterator(const EvalContext *context, Value whole, const char *node, Value *contents) {
  const char *name = arena_format(context->arena, "%s%s", node, strchr(type_original_name(whole.type), '<'));
  uint64_t address;
  return member_number(context, whole, "_M_node", &address) &&
         point_into_node(context, lookup_type(context, name), address, contents);
}

bool open_tree_iterator(const EvalContext *context, Value whole, Value *contents) {
  return open_base_iterator(context, whole, TREE_NODE, contents);
}

bool open_list_iterator(const EvalContext *context, Value whole, Value *contents) {
  return open_base_iterator(context, whole, LIST_NODE, contents);
}

bool open_hash_iterator(const EvalContext *context, Value whole, Value *contents) {
  Value link;
  uint64_t address;
  return lookup_member(whole, "_M_cur", &link) && link.type->kind == TYPE_POINTER &&
         member_number(context, whole, "_M_cur", &address) &&
         point_into_node(context, link.type->target, address, contents);
}
