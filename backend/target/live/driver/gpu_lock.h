// Lets the gputuis of one machine, whoever runs them, take turns at moving a GPU. The driver loses track of a
// warp that one debugger steps while another steps, resumes or suspends: the warp runs on, or the call hangs.
//
// A turn is one holding of this lock. It is on one empty file, whose date tells when a turn last began or
// ended. Each GPU has a byte of it, by its place on the PCI bus, which is the same whatever
// CUDA_VISIBLE_DEVICES says. A turn at every GPU is an exclusive flock, which is all that earlier releases
// know, so any other holds a shared one too. The file is open to all, so nothing rests on it: without it, or
// if its holder is stuck, gputui goes ahead.
#pragma once

#include <stddef.h>

#include "backend/base/progress.h"

enum { MOST_LOCKED_GPUS = 64, GPU_LOCK_NONE = -1, GPU_LOCK_CANCELLED = -2 };

// With none, or an unknown one, it stands for every GPU.
typedef struct {
  uint32_t bytes[MOST_LOCKED_GPUS];
  size_t count;
  bool has_unknown;
} GpuSet;

typedef enum { LOCK_UNTIL_CANCEL, LOCK_UNTIL_NEW_CANCEL } LockWait;

void gpu_set_add(GpuSet *gpus, uint32_t bus, uint32_t slot);
// Returns what gpu_lock_release takes: a descriptor, GPU_LOCK_NONE or GPU_LOCK_CANCELLED.
int gpu_lock_acquire(const GpuSet *gpus, LockWait wait, Progress *progress);
// Returns gpu_lock_stamp as this turn has left it.
int64_t gpu_lock_release(int lock);
// Changes with every turn that anyone takes.
int64_t gpu_lock_stamp(void);
// Has an inotify descriptor tell of the next turn, once.
bool gpu_lock_watch(int inotify);
