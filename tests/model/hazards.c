// Complains where new code, and the compiler's around it, do not wait for each other's registers. The real
// GPU would use a stale value and say nothing.
#include "backend/isa/schedule.h"
#include "tests/model/machine.h"

// In cycles, from arithmetic to a use of its result, and to a use as a guard.
enum { RESULT_LATENCY = 6, GUARD_LATENCY = 13 };

static void note(const Instruction *instruction, Register where, const char *what, uint64_t pc) {
  complain("%s at 0x%lx %s %s%u too early.", instruction->name.text, pc, what, bank_prefix(where.bank),
           where.number);
}

static void check_reads(ModelWarp *warp, const Instruction *instruction, bool is_new, uint64_t pc) {
  EACH_REGISTER (where, &instruction->reads) {
    RegisterUse *use = &warp->uses[where.bank][where.number];
    const bool decides =
        where.bank == BANK_PREDICATE &&
        (instruction_operation(instruction) == OPERATION_VOTE ||
         (instruction->guard.kind == OPERAND_REGISTER && instruction->guard.base.number == where.number));
    if ((use->writing && (is_new || use->is_new)) ||
        (use->written_at && warp->cycle - use->written_at < (decides ? GUARD_LATENCY : RESULT_LATENCY)))
      note(instruction, where, "reads", pc);
    use->writing = 0;
  }
}

static void check_writes(ModelWarp *warp, const Instruction *instruction, bool is_new, uint64_t pc) {
  EACH_REGISTER (where, &instruction->writes) {
    RegisterUse *use = &warp->uses[where.bank][where.number];
    // The loads of one check go through one queue, and read their address in order.
    const bool is_in_order = is_new && use->is_new && instruction_access(instruction, 0) && !use->writing;
    if ((use->writing || use->reading) && (is_new || use->is_new) && !is_in_order)
      note(instruction, where, "writes", pc);
    *use = (RegisterUse){.is_new = false};
  }
}

void check_hazards(ModelWarp *warp, const Instruction *instruction, Encoding bits, bool is_new, uint64_t pc) {
  const Schedule schedule = schedule_of(bits);
  for (RegisterBank bank = 0; schedule.waits && bank < BANK_COUNT; bank++) {
    for (RegisterUse *use = warp->uses[bank]; use <= &warp->uses[bank][MAX_REGISTERS]; use++) {
      use->writing &= (uint8_t)~schedule.waits;
      use->reading &= (uint8_t)~schedule.waits;
    }
  }
  warp->cycle++;
  const bool is_jump = instruction->flow.kind == FLOW_CALL || instruction->flow.kind == FLOW_RETURN;
  if (!is_jump) {
    check_reads(warp, instruction, is_new, pc);
    check_writes(warp, instruction, is_new, pc);
    const uint8_t writing = (uint8_t)scoreboard_bit(schedule.until_written);
    const uint8_t reading =
        schedule.until_read == NO_SCOREBOARD ? writing : (uint8_t)scoreboard_bit(schedule.until_read);
    EACH_REGISTER (where, &instruction->reads) {
      RegisterUse *use = &warp->uses[where.bank][where.number];
      if (!reading || bank_is_predicate(where.bank) || (use->reading && !use->is_new && is_new)) continue;
      use->reading = reading;
      use->is_new = is_new;
    }
    EACH_REGISTER (where, &instruction->writes)
      warp->uses[where.bank][where.number] = (RegisterUse){
          .writing = writing, .is_new = is_new, .written_at = is_new && !writing ? warp->cycle : 0};
  }
  warp->cycle += MAX(schedule.stall, 1) - 1;
}
