// How to get from a function's registers to its caller's, from .debug_frame. It is read here because libdw
// cannot handle NVIDIA's register numbers.
#pragma once

#include "backend/symbols/module.h"

typedef enum { RULE_LOST, RULE_SAME, RULE_SAVED, RULE_MOVED, RULE_FRAME_ADDRESS } RuleKind;

typedef struct {
  RuleKind kind;
  int32_t value;  // SAVED: the slot's offset from the frame address; MOVED: the register that has it
} RegisterRule;

typedef struct {
  // The frame address is this register plus this offset, in local memory.
  uint32_t base;
  int64_t offset;
  RegisterRule rules[MAX_REGISTERS];
} FrameRules;

// The rules for a thread that is about to run `code`. False if there are none that can be followed.
bool frame_rules_at(Code code, FrameRules *rules);
