// The containers of libstdc++ whose elements do not lie side by side. Each opens as an array in pieces, in
// the order of its iterators, or fails if its links make no sense.
#pragma once

#include "backend/values/value.h"

bool open_tree(const EvalContext *context, Value whole, Value *contents);
bool open_hash_table(const EvalContext *context, Value whole, Value *contents);
bool open_list(const EvalContext *context, Value whole, Value *contents);
bool open_forward_list(const EvalContext *context, Value whole, Value *contents);
bool open_deque(const EvalContext *context, Value whole, Value *contents);

// Each of their iterators opens as a pointer to its element.
bool open_tree_iterator(const EvalContext *context, Value whole, Value *contents);
bool open_list_iterator(const EvalContext *context, Value whole, Value *contents);
bool open_hash_iterator(const EvalContext *context, Value whole, Value *contents);
