// The real calls of a host thread, with the registers of each, unwound as far as they are asked for.
//
// libdwfl, which makes the backtraces, tells the values of a caller's registers only in new versions, and
// never where they are kept. So the frame rules are followed here once more.
#pragma once

#include "backend/values/host_thread.h"

typedef struct HostStack {
  HostThreadAccess thread;
  HostFiles *files;  // borrowed
  Arena *arena;
  Libraries libraries;
  VEC(HostFile *) opened;  // for each library; NULL until it is needed
  VEC(HostActivation) calls;
  bool is_whole;

  // The frame whose names count: a call, and how many inlined ones lie inside the frame there.
  size_t depth, inner_levels;
} HostStack;

// The thread must stand still for as long as this is used.
HostStack *host_stack_create(Target *target, HostFiles *files, pid_t thread);
void host_stack_destroy(HostStack *stack);  // NULL is fine
void host_stack_destroy_pointee(HostStack *const *stack);
#define AUTO_HOST_STACK __attribute__((cleanup(host_stack_destroy_pointee)))
// For when the thread has moved, and has loaded nothing.
void host_stack_forget_calls(HostStack *stack);

// The innermost has depth 0. False if the stack ends before, or cannot be followed so far.
bool host_stack_call(HostStack *stack, size_t depth, HostActivation *call);
// Selects a frame of the thread's backtrace. One that is Python's, or cannot be reached, has no call.
void host_stack_select(HostStack *stack, const HostFrames *frames, size_t number);
// A call that has only `file` and `bias`, those of one of the libraries.
HostActivation host_stack_library(HostStack *stack, size_t at);
// The same for the one whose code lies there. It has no file if there is none.
HostActivation host_stack_library_at(HostStack *stack, uint64_t pc);
