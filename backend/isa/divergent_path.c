#include "backend/isa/divergent_path.h"

static bool branches_if_diverged(const FlowGraph *graph, uint64_t address) {
  enum { IF_DIVERGED = 2 };
  return flow_graph_flow(graph, address).kind == FLOW_BRANCH &&
         encoding_field(flow_graph_bits(graph, address), 32, 2) == IF_DIVERGED;
}

uint64_t divergent_path_origin(const FlowGraph *graph, uint64_t address, uint64_t after) {
  if (!flow_graph_has(graph, address)) return 0;
  uint64_t start = address;
  while (start > after && flow_falls_through(flow_graph_flow(graph, start - INSTRUCTION_SIZE)))
    start -= INSTRUCTION_SIZE;
  if (start <= after) return 0;

  AUTO_FREE Addresses ways_in = {0};
  flow_graph_add_predecessors(graph, start, &ways_in);
  if (ways_in.count != 1 || !branches_if_diverged(graph, *ways_in.items)) return 0;
  return *ways_in.items + INSTRUCTION_SIZE;
}
