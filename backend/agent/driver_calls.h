// The driver's calls that the recorder stands in front of, and what it does before or after each.
//
// Each kind of call has its parameters, the same as arguments, and a function that takes the real call first.
// Where it can, that ends in the real call, so that the recorder has no frame on the stack while the driver
// works. A free is noted before it is made: afterwards, another thread may have the address already.
#pragma once

#include "backend/agent/checks.h"
#include "backend/agent/kernels.h"
#include "backend/agent/launches.h"

// X(symbol, the name that cuGetProcAddress takes, the first version with these parameters, its stream, kind)
#define TWINS(X, name, version, kind) \
  X(name, name, version, SHARED_STREAM, kind) X(name##_ptsz, name, version, OWN_STREAM, kind)
#define DRIVER_CALLS(X)                                                                            \
  X(cuGetProcAddress, cuGetProcAddress, 11030, SHARED_STREAM, first_lookup)                        \
  X(cuGetProcAddress_v2, cuGetProcAddress, 12000, SHARED_STREAM, lookup)                           \
  TWINS(X, cuLaunchKernel, 7000, launch)                                                           \
  TWINS(X, cuLaunchKernelEx, 11060, configured_launch)                                             \
  TWINS(X, cuLaunchCooperativeKernel, 9000, cooperative_launch)                                    \
  TWINS(X, cuGraphLaunch, 10000, graph_launch)                                                     \
  X(cuGraphAddKernelNode_v2, cuGraphAddKernelNode, 12000, SHARED_STREAM, new_node)                 \
  X(cuGraphExecKernelNodeSetParams_v2, cuGraphExecKernelNodeSetParams, 12000, SHARED_STREAM, node) \
  X(cuStreamBeginCapture_v2, cuStreamBeginCapture, 10010, SHARED_STREAM, capture)                  \
  X(cuStreamBeginCapture_v2_ptsz, cuStreamBeginCapture, 10010, OWN_STREAM, capture)                \
  TWINS(X, cuStreamBeginCaptureToGraph, 12030, added_capture)                                      \
  TWINS(X, cuStreamEndCapture, 10000, capture_end)                                                 \
  X(cuMemAlloc_v2, cuMemAlloc, 3020, SHARED_STREAM, allocation)                                    \
  X(cuMemAllocPitch_v2, cuMemAllocPitch, 3020, SHARED_STREAM, pitched_allocation)                  \
  X(cuMemAllocManaged, cuMemAllocManaged, 6000, SHARED_STREAM, managed_allocation)                 \
  TWINS(X, cuMemAllocAsync, 11020, stream_allocation)                                              \
  TWINS(X, cuMemAllocFromPoolAsync, 11020, pool_allocation)                                        \
  X(cuMemFree_v2, cuMemFree, 3020, SHARED_STREAM, release)                                         \
  TWINS(X, cuMemFreeAsync, 11020, stream_release)                                                  \
  X(cuMemMap, cuMemMap, 10020, SHARED_STREAM, mapping)                                             \
  X(cuMemUnmap, cuMemUnmap, 10020, SHARED_STREAM, unmapping)                                       \
  X(cuModuleUnload, cuModuleUnload, 2000, SHARED_STREAM, unload)                                   \
  X(cuLibraryUnload, cuLibraryUnload, 12000, SHARED_STREAM, unload)                                \
  X(cuCtxDestroy, cuCtxDestroy, 2000, SHARED_STREAM, context_end)                                  \
  X(cuCtxDestroy_v2, cuCtxDestroy, 4000, SHARED_STREAM, context_end)                               \
  X(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease, 7000, SHARED_STREAM, device_release)     \
  X(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease, 11000, SHARED_STREAM, device_release) \
  X(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset, 7000, SHARED_STREAM, device_reset)           \
  X(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset, 11000, SHARED_STREAM, device_reset)

// As cuGetProcAddress's flags have it.
typedef enum { SHARED_STREAM = 1, OWN_STREAM = 2 } DefaultStream;

typedef struct {
  AnyFunction function;
  DefaultStream stream;
} RealCall;

// Declares the function for a kind of call, in which REAL makes the call itself.
#define HANDLE(kind) static inline DriverStatus handle_##kind(RealCall real, PARAMETERS_##kind)
#define REAL(kind) ((DriverStatus(*)(PARAMETERS_##kind))real.function)(ARGUMENTS_##kind)

static inline DriverHandle stream_meant(RealCall real, DriverHandle stream) {
  return !stream && real.stream == OWN_STREAM ? STREAM_OF_THREAD : stream;
}

#define SHAPE_PARAMETERS \
  uint32_t x, uint32_t y, uint32_t z, uint32_t across, uint32_t down, uint32_t deep, uint32_t shared
#define SHAPE_ARGUMENTS x, y, z, across, down, deep, shared
#define SHAPE ((LaunchShape){.grid = {x, y, z}, .block = {across, down, deep}, .shared_size = shared})

#define PARAMETERS_cooperative_launch \
  DriverHandle function, SHAPE_PARAMETERS, DriverHandle stream, void **parameters
#define ARGUMENTS_cooperative_launch function, SHAPE_ARGUMENTS, stream, parameters
HANDLE(cooperative_launch) {
  {
    const KernelLaunch launch = {function, SHAPE, stream_meant(real, stream), .parameters = parameters};
    note_launch(&launch);
  }
  return REAL(cooperative_launch);
}

#define PARAMETERS_launch PARAMETERS_cooperative_launch, void **options
#define ARGUMENTS_launch ARGUMENTS_cooperative_launch, options
HANDLE(launch) {
  {
    const KernelLaunch launch = {function, SHAPE, stream_meant(real, stream), parameters, .options = options};
    note_launch(&launch);
  }
  return REAL(launch);
}

typedef struct {
  LaunchShape shape;
  DriverHandle stream;
} LaunchConfiguration;

#define PARAMETERS_configured_launch \
  const LaunchConfiguration *how, DriverHandle function, void **parameters, void **options
#define ARGUMENTS_configured_launch how, function, parameters, options
HANDLE(configured_launch) {
  if (how)
    note_launch(&(KernelLaunch){function, how->shape, stream_meant(real, how->stream), parameters,
                                .options = options});
  return REAL(configured_launch);
}

#define PARAMETERS_graph_launch DriverHandle graph, DriverHandle stream
#define ARGUMENTS_graph_launch graph, stream
HANDLE(graph_launch) {
  note_graph_launch(stream_meant(real, stream));
  return REAL(graph_launch);
}

typedef struct {
  DriverHandle function;
  LaunchShape shape;
  void **parameters, **options;
  DriverHandle kernel;  // if there is no function
} KernelNode;

static inline void note_node(const KernelNode *node) {
  if (!node) return;
  note_launch(&(KernelLaunch){.function = node->function ? node->function : node->kernel,
                              .shape = node->shape,
                              .parameters = node->parameters,
                              .options = node->options,
                              .is_node = true});
}

#define PARAMETERS_new_node \
  DriverHandle *made, DriverHandle graph, const DriverHandle *after, size_t count, const KernelNode *node
#define ARGUMENTS_new_node made, graph, after, count, node
HANDLE(new_node) {
  note_node(node);
  return REAL(new_node);
}

#define PARAMETERS_node DriverHandle graph, DriverHandle which, const KernelNode *node
#define ARGUMENTS_node graph, which, node
HANDLE(node) {
  note_node(node);
  return REAL(node);
}

static inline DriverStatus began_capture(DriverStatus status) {
  if (status == DRIVER_FINE) note_capture_start();
  return status;
}

#define PARAMETERS_capture DriverHandle stream, int mode
#define ARGUMENTS_capture stream, mode
HANDLE(capture) { return began_capture(REAL(capture)); }

#define PARAMETERS_added_capture                                                                       \
  DriverHandle stream, DriverHandle graph, const DriverHandle *after, const void *edges, size_t count, \
      int mode
#define ARGUMENTS_added_capture stream, graph, after, edges, count, mode
HANDLE(added_capture) { return began_capture(REAL(added_capture)); }

#define PARAMETERS_capture_end DriverHandle stream, DriverHandle *graph
#define ARGUMENTS_capture_end stream, graph
HANDLE(capture_end) {
  enum { WAS_SPOILT = 901 };
  const DriverStatus status = REAL(capture_end);
  if (status == DRIVER_FINE || status == (DriverStatus)WAS_SPOILT) note_capture_end();
  return status;
}

static inline DriverStatus allocated(DriverStatus status, BufferKind kind, const uint64_t *address,
                                     uint64_t size) {
  if (status == DRIVER_FINE && address && size) note_allocation(kind, *address, size);
  return status;
}

#define PARAMETERS_allocation uint64_t *address, size_t size
#define ARGUMENTS_allocation address, size
HANDLE(allocation) { return allocated(REAL(allocation), BUFFER_PLAIN, address, size); }

#define PARAMETERS_pitched_allocation \
  uint64_t *address, size_t *pitch, size_t width, size_t height, uint32_t element
#define ARGUMENTS_pitched_allocation address, pitch, width, height, element
HANDLE(pitched_allocation) {
  const DriverStatus status = REAL(pitched_allocation);
  return allocated(status, BUFFER_PLAIN, address, status == DRIVER_FINE ? *pitch * height : 0);
}

#define PARAMETERS_managed_allocation PARAMETERS_allocation, uint32_t flags
#define ARGUMENTS_managed_allocation address, size, flags
HANDLE(managed_allocation) { return allocated(REAL(managed_allocation), BUFFER_MANAGED, address, size); }

#define PARAMETERS_stream_allocation PARAMETERS_allocation, DriverHandle stream
#define ARGUMENTS_stream_allocation address, size, stream
HANDLE(stream_allocation) { return allocated(REAL(stream_allocation), BUFFER_OF_STREAM, address, size); }

#define PARAMETERS_pool_allocation PARAMETERS_allocation, DriverHandle pool, DriverHandle stream
#define ARGUMENTS_pool_allocation address, size, pool, stream
HANDLE(pool_allocation) { return allocated(REAL(pool_allocation), BUFFER_OF_STREAM, address, size); }

#define PARAMETERS_mapping uint64_t address, size_t size, size_t offset, DriverHandle memory, uint64_t flags
#define ARGUMENTS_mapping address, size, offset, memory, flags
HANDLE(mapping) {
  const DriverStatus status = REAL(mapping);
  return allocated(status, BUFFER_MAPPED, &address, size);
}

#define PARAMETERS_release uint64_t address
#define ARGUMENTS_release address
HANDLE(release) {
  if (address) note_free(BUFFER_PLAIN, address);
  return REAL(release);
}

#define PARAMETERS_stream_release uint64_t address, DriverHandle stream
#define ARGUMENTS_stream_release address, stream
HANDLE(stream_release) {
  if (address) note_free(BUFFER_OF_STREAM, address);
  return REAL(stream_release);
}

#define PARAMETERS_unmapping uint64_t address, size_t size
#define ARGUMENTS_unmapping address, size
HANDLE(unmapping) {
  note_unmapping(address, size);
  return REAL(unmapping);
}

#define PARAMETERS_unload DriverHandle module
#define ARGUMENTS_unload module
HANDLE(unload) {
  note_unload();
  forget_kernels();
  return REAL(unload);
}

static inline DriverStatus ended_context(DriverStatus status) {
  if (status == DRIVER_FINE) note_end_of_context();
  return status;
}

#define PARAMETERS_context_end DriverHandle context
#define ARGUMENTS_context_end context
HANDLE(context_end) {
  forget_kernels();
  return ended_context(REAL(context_end));
}

#define PARAMETERS_device_reset int device
#define ARGUMENTS_device_reset device
HANDLE(device_reset) {
  forget_kernels();
  return ended_context(REAL(device_reset));
}

// Only the last release ends the context. Libraries make many, and each would cost a question for every
// buffer.
#define PARAMETERS_device_release int device
#define ARGUMENTS_device_release device
HANDLE(device_release) {
  forget_kernels();
  return REAL(device_release);
}

// hooks.c handles these two.
#define PARAMETERS_first_lookup const char *name, void **found, int version, uint64_t flags
#define ARGUMENTS_first_lookup name, found, version, flags
#define PARAMETERS_lookup PARAMETERS_first_lookup, int *outcome
#define ARGUMENTS_lookup ARGUMENTS_first_lookup, outcome
