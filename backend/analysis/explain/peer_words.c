// Words an access to a block of the cluster that is not there, or past the end of its memory.
#include "backend/analysis/explain/cluster_peer.h"
#include "backend/analysis/explain/statement.h"

void state_peer_access(const Suspect *suspect, Statement *statement) {
  const Thread thread = suspect->thread;
  const Access *access = &suspect->blame->access;
  const LaneAccess *lane = &access->lanes[thread.lane];
  const uint32_t rank = rank_addressed(lane);
  const Naming naming = name_address(suspect->analysis, thread, access, suspect->line);
  Text *deed = &statement->deed;
  statement->cause = CAUSE_ABSENT_BLOCK;
  statement->base = naming.variable;
  text_printf(deed, "%s ", access_verb(access->kind));
  if (*naming.element.text) text_printf(deed, "`%s`, in ", naming.element.text);
  if (!rank_is_in_cluster(thread, rank)) {
    const uint64_t size = MAX(dim3_volume(thread.grid->cluster_dim), 1);
    text_printf(deed, "the shared memory of rank %u, but its cluster has %lu block%s", rank, size,
                plural(size));
    return;
  }
  text_printf(deed, "the shared memory of block %s, ",
              dim3_label(block_of_rank(thread, rank), thread.grid->grid_dim).text);
  uint32_t limit;
  if (overruns_peer(suspect->analysis, thread, access, &limit)) {
    statement->cause = CAUSE_OUT_OF_BOUNDS;
    text_printf(deed, "past its end at 0x%x", limit);
  } else if (rank_is_resident(suspect->gpu, thread, rank)) {
    statement->is_guess = true;
    text_add(deed, "which probably had not started");
    text_add(&statement->notes,
             " A cluster.sync() must come before the first access to another block's memory.");
  } else {
    text_add(deed, "which has exited");
    text_add(&statement->notes,
             " A block must stay until the others are done with its memory: a cluster.sync() before the exit "
             "is missing.");
  }
  text_printf(&statement->notes, " The address is 0x%lx in rank %u of the cluster.", lane->raw % WINDOW_SIZE,
              rank);
}
