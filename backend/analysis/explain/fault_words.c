// Says what a guilty thread did.
#include "backend/analysis/explain/diagnosis.h"
#include "backend/symbols/demangle.h"

void statement_deinit(Statement *statement) {
  text_free(&statement->deed);
  text_free(&statement->aside);
  text_free(&statement->notes);
  text_free(&statement->assertion);
  text_free(&statement->file);
}

static void add_suspects(const Suspect *suspect, const char *block, Text *text) {
  AUTO_FREE Addresses threads = {0};
  EACH_LANE (lane, suspect->blame->guilty) VEC_PUSH(threads, suspect->thread.warp->first_thread + lane);
  text_add(text, "one of ");
  add_thread_list(text, &threads, suspect->thread.grid->block_dim);
  text_printf(text, " of block %s", block);
}

void add_subject(const Suspect *suspect, Text *text) {
  const Blame *blame = suspect->blame;
  const Thread thread = suspect->thread;
  const ThreadId id = thread_id(thread);
  const Label block = dim3_label(id.block, thread.grid->grid_dim),
              name = dim3_label(id.thread, thread.grid->block_dim);
  const bool has_address = blame_has_access(blame) && lane_has_address(&blame->access.lanes[thread.lane]);
  const int lanes = count_lanes(blame->guilty);
  if (!blame->is_certain && lanes > 1 && blame->kind != BLAME_CAUGHT && !has_address)
    add_suspects(suspect, block.text, text);
  else if (blame->is_by_warp)
    text_printf(text, "block %s, warp %u", block.text, thread.warp->first_thread / WARP_SIZE);
  else
    text_printf(text, "%sblock %s, thread %s", blame->is_certain ? "" : "probably ", block.text, name.text);
}

static void state_stack(const Suspect *suspect, Statement *statement) {
  AUTO_STACK Stack stack;
  stack_init(&stack, suspect->analysis->inspector, suspect->thread);
  const char *function = stack.frames.items->place.function;
  AUTO_FREE char *name = name_fold(function ? function : "??", SHORT_NAME);
  statement->cause = CAUSE_STACK_OVERFLOW;
  text_printf(&statement->deed, "ran out of stack in %s, %u calls deep", name,
              stack.frames.items[stack.frames.count - 1].depth);
  text_add(&statement->aside, "cudaLimitStackSize sets how much there is");
}

// Without the GPU's word for it, the instruction that the warp stands at is only the next one.
static void state_other(const Suspect *suspect, Statement *statement) {
  const Fault fault = suspect->thread.warp->fault;
  const Instruction *instruction =
      fault.has_pc ? instruction_at(suspect->analysis, suspect->blame->code) : NULL;
  statement->cause = cause_of_fault(fault.code);
  text_printf(&statement->deed, "faulted (%s)", fault_name(fault.code).text);
  if (instruction) text_printf(&statement->deed, " in an instruction %s", instruction->name.text);
  if (!fault.has_pc)
    text_add(&statement->notes,
             " The GPU does not say at which instruction, so it may be an earlier one; Compute Sanitizer "
             "would tell.");
}

// What would show the guilty thread. A lost address and a missing nvdisasm have their own advice.
static const char *way_to_be_sure(const Suspect *suspect) {
  const Blame *blame = suspect->blame;
  const LaneAccess *lane = &blame->access.lanes[suspect->thread.lane];
  if (blame->is_certain || *suspect->analysis->trouble.message) return "";
  switch (blame->kind) {
    case BLAME_ADDRESS:
      if (!lane_has_address(lane)) return "";
      if (lane->verdict == LANE_ABSENT && !suspect->analysis->is_live &&
          !dump_has_memory(suspect->analysis, suspect->thread))
        return " A dump with global memory would tell which thread it was.";
      return " Compute Sanitizer would tell which thread it was.";
    case BLAME_PEER: return " Compute Sanitizer would tell which thread it was.";
    case BLAME_STACK: return " A build with -G checks its stack, and would tell for certain.";
    case BLAME_TRAP:
    case BLAME_MASK:
    case BLAME_JUMP: return " A breakpoint on that line would tell which thread it was.";
    default: return "";
  }
}

static void state_deed(const Suspect *suspect, Statement *statement) {
  Text *deed = &statement->deed;
  switch (suspect->blame->kind) {
    case BLAME_ADDRESS: state_access(suspect, statement); break;
    case BLAME_PEER: state_peer_access(suspect, statement); break;
    case BLAME_BULK_COPY: state_bulk_copy(suspect, statement); break;
    case BLAME_CAUGHT: state_catch(suspect, statement); break;
    case BLAME_ASSERTION: state_assertion(suspect, statement); break;
    case BLAME_STACK: state_stack(suspect, statement); break;
    case BLAME_OTHER: state_other(suspect, statement); break;
    case BLAME_TRAP:
      statement->cause = CAUSE_TRAP;
      text_add(deed, "called __trap()");
      break;
    case BLAME_MASK:
      statement->cause = CAUSE_BAD_MASK;
      text_printf(deed, "is lane %u, and gave a warp-wide operation the mask 0x%08x, which leaves it out",
                  suspect->thread.lane, suspect->blame->mask);
      break;
    case BLAME_JUMP:
      statement->cause = CAUSE_BAD_JUMP;
      text_add(deed, "jumped to where there is no code, as through a bad function pointer");
      break;
  }
}

void state_fault(const Suspect *suspect, Statement *statement) {
  state_deed(suspect, statement);
  text_add(&statement->notes, way_to_be_sure(suspect));
}
