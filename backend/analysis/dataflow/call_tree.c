#include "backend/analysis/dataflow/call_tree.h"

#include "backend/symbols/code_flow.h"

// Each costs a search of the cubin's sections. With more, reading the GPU is as quick.
enum { MOST_FUNCTIONS = 64 };

void call_tree_deinit(CallTree *tree) {
  sync_map_deinit(&tree->map);
  VEC_FREE(tree->branches);
}

static Branch *branch_of(const CallTree *tree, const Function *function) {
  VEC_EACH (branch, tree->branches)
    if (branch->function == function) return branch;
  return NULL;
}

// The driver's routines, such as printf, call nothing of the program's.
static bool calls_driver(Code call) {
  AUTO_FREE const Addresses offsets = function_driver_calls(call.function);
  return addresses_contain(&offsets, call.address - call.function->start);
}

// Returns false for a call through a pointer, which can lead anywhere.
static bool add_call(CallTree *tree, Code call) {
  Function *callee = sync_callee(&tree->map, call);
  if (!callee) return calls_driver(call);
  Branch *known = branch_of(tree, callee);
  if (known)
    known->call = (Code){0};
  else
    VEC_PUSH(tree->branches, (Branch){.function = callee, .call = call});
  return tree->branches.count <= MOST_FUNCTIONS;
}

// A function's extent takes in the helpers that the compiler has put behind it, whose calls are their own.
static bool add_calls_of(CallTree *tree, Function *function) {
  const FlowGraph *graph = function_graph(function);
  const Module *module = function->section->module;
  if (!graph->count || graph->has_blind_jump) return false;
  for (Code code = {function, function->start}; flow_graph_has(graph, code.address);
       code = code_step(code, 1)) {
    const Flow flow = instruction_flow(code);
    if (flow.kind != FLOW_CALL && flow.kind != FLOW_BRANCH) continue;
    if (module_function_at(module, code.address) != function) continue;
    const bool is_followed =
        flow.kind == FLOW_CALL ? add_call(tree, code) : module_function_at(module, flow.target) == function;
    if (!is_followed) return false;
  }
  return true;
}

static void grow_from(CallTree *tree, Function *kernel) {
  tree->kernel = kernel;
  tree->branches.count = 0;
  VEC_PUSH(tree->branches, (Branch){.function = kernel});
  for (size_t at = 0; at < tree->branches.count; at++)
    if (!add_calls_of(tree, tree->branches.items[at].function)) tree->branches.count = 0;
}

bool call_tree_sole_way(CallTree *tree, Function *kernel, const Function *function, Codes *calls) {
  calls->count = 0;
  if (!function || function->is_kernel || !kernel) return function && function->is_kernel;
  if (tree->kernel != kernel) grow_from(tree, kernel);
  while (function != kernel) {
    const Branch *branch = branch_of(tree, function);
    if (!branch || !branch->call.function) return false;
    VEC_PUSH(*calls, branch->call);
    function = branch->call.function;
  }
  return true;
}
