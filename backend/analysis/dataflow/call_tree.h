// The callers that follow from a kernel's code alone. Under -G many of a library's functions are called from
// one place only. Their threads' stacks then need no read of a live GPU, whose first takes the driver 0.15 s
// if the GPU is full.
#pragma once

#include "backend/analysis/dataflow/sync_map.h"

typedef struct {
  Function *function;
  Code call;  // no function for the kernel itself, and if more than one call leads here
} Branch;

// All zeros is one of no kernel yet.
typedef struct {
  SyncMap map;
  Function *kernel;
  VEC(Branch) branches;  // none if some of the kernel's calls cannot be followed
} CallTree;

void call_tree_deinit(CallTree *tree);
#define AUTO_CALL_TREE __attribute__((cleanup(call_tree_deinit)))

// The calls that lead from the kernel to the function, innermost first. Returns false unless the code has
// just this one way there. With no kernel, the tree is not used, and only a kernel has a way: the empty one.
bool call_tree_sole_way(CallTree *tree, Function *kernel, const Function *function, Codes *calls);
