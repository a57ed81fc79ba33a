// Holds gputui's declarations of the driver's interface and the dump format against NVIDIA's headers.
#include "backend/target/core/core_format.h"
#include "backend/target/live/driver/driver_abi.h"
#include "tests/support/test.h"

#if __has_include(<cudadebugger.h>) && __has_include(<cudacoredump.h>)
#include <cudacoredump.h>
#include <cudadebugger.h>
#endif

#if defined(CUDBG_API_VERSION_REVISION) && CUDBG_API_VERSION_REVISION >= 163

#define MEMBER_SIZE(type, member) sizeof(((type *)0)->member)
#define SAME_OFFSET(ours, our_member, theirs, their_member) \
  assert_int_equal(offsetof(ours, our_member), offsetof(theirs, their_member))
#define SAME(ours, our_member, theirs, their_member)   \
  SAME_OFFSET(ours, our_member, theirs, their_member); \
  assert_int_equal(MEMBER_SIZE(ours, our_member), MEMBER_SIZE(theirs, their_member))

// Two calls were renamed when newer ones took their names.
#if CUDBG_API_VERSION_REVISION < 172
#define resumeWarpsUntilPC60 resumeWarpsUntilPC
#define readRegisterRange60 readRegisterRange
#endif

// clang-format off
#define THEIR_NAMES(X) \
  X(start, initialize) X(finish, finalize) X(suspend, suspendDevice) X(resume, resumeDevice) X(read_parameters, readParamMemory) \
  X(read_shared, readSharedMemory) X(read_local, readLocalMemory) X(write_parameters, writeParamMemory) X(write_shared, writeSharedMemory) \
  X(write_local, writeLocalMemory) X(write_register, writeRegister) X(sm_name, getSmType) X(sm_count, getNumSMs) X(warp_count, getNumWarps) \
  X(register_count, getNumRegisters) X(set_breakpoint, setBreakpoint) X(clear_breakpoint, unsetBreakpoint) \
  X(read_register, readRegister) X(host_address, getHostAddrFromDeviceAddr) X(set_wake, setNotifyNewEventCallback41) X(acknowledge, acknowledgeSyncEvents) \
  X(set_launch_events, setKernelLaunchNotificationMode) X(next_event, getNextEvent) X(read_image, getElfImageByHandle) \
  X(run_warps_to, resumeWarpsUntilPC60) X(read_registers, readRegisterRange60) X(read_generic, readGenericMemory) \
  X(write_generic, writeGenericMemory) X(read_global, readGlobalMemory) X(write_global, writeGlobalMemory) X(read_predicates, readPredicates) \
  X(write_predicates, writePredicates) X(device_name, getDeviceName) X(uniform_count, getNumUniformRegisters) \
  X(read_uniform, readUniformRegisterRange) X(write_uniform, writeUniformRegister) X(read_uniform_predicates, readUniformPredicates) \
  X(write_uniform_predicates, writeUniformPredicates) X(grid_info, getGridInfo120) X(error_detail, getErrorStringEx) \
  X(loaded_functions, getLoadedFunctionInfo) X(write_dump, generateCoredump) X(report_sizes, getDeviceInfoSizes) X(report, getDeviceInfo) \
  X(constant_bank, getConstBankAddress) X(step_warp, singleStepWarp) X(return_addresses, readAllVirtualReturnAddresses) \
  X(sm_fault, readSmException) X(warp_resources, readWarpResources) X(prepare_detach, requestCleanupOnDetach) X(launch_stack, readCPUCallStack) \
  X(pci_address, getDevicePCIBusInfo)
// clang-format on

// A call of ours that is missing above fails to compile.
#define THEIR_SLOT(ours, theirs) THEIR_SLOT_##ours = offsetof(struct CUDBGAPI_st, theirs) / sizeof(void *),
enum { THEIR_NAMES(THEIR_SLOT) };

TEST(every_call_is_in_its_slot) {
#define CHECK_SLOT(name, slot, revision, parameters) assert_int_equal(slot, THEIR_SLOT_##name);
  DRIVER_CALLS(CHECK_SLOT)
}

TEST(every_number_is_theirs) {
  static const unsigned pairs[][2] = {
      {DRIVER_INTERNAL, CUDBG_ERROR_INTERNAL},
      {DRIVER_ALREADY_SUSPENDED, CUDBG_ERROR_SUSPENDED_DEVICE},
      {DRIVER_ALREADY_RUNNING, CUDBG_ERROR_RUNNING_DEVICE},
      {DRIVER_NO_EVENT, CUDBG_ERROR_NO_EVENT_AVAILABLE},
      {DRIVER_HOST_ADDRESS, CUDBG_ERROR_ADDRESS_NOT_IN_DEVICE_MEM},
      {DRIVER_CANNOT_RESUME_WARP, CUDBG_ERROR_WARP_RESUME_NOT_POSSIBLE},
      {DRIVER_CANNOT_ATTACH, CUDBG_ERROR_ATTACH_NOT_POSSIBLE},
      {CAPABILITY_LAUNCH_STACKS, CUDBG_DEBUGGER_CAPABILITY_COLLECT_CPU_CALL_STACK_FOR_KERNEL_LAUNCHES},
      {DRIVER_HIDE_NOT_READY, CUDBG_REPORT_DRIVER_API_ERROR_FLAGS_SUPPRESS_NOT_READY},
      {DRIVER_LAUNCHED_BY_GPU, CUDBG_KNL_ORIGIN_GPU},
      {EVENT_ATTACH_COMPLETE, CUDBG_EVENT_ATTACH_COMPLETE},
      {EVENT_DETACH_COMPLETE, CUDBG_EVENT_DETACH_COMPLETE},
      {DRIVER_NOT_SUPPORTED, CUDBG_ERROR_NOT_SUPPORTED},
      {CAPABILITY_LAZY_LOADING, CUDBG_DEBUGGER_CAPABILITY_LAZY_FUNCTION_LOADING},
      {CAPABILITY_SUSPEND_EVENTS, CUDBG_DEBUGGER_CAPABILITY_SUSPEND_EVENTS},
      {CAPABILITY_EXITED_WARP_FAULTS, CUDBG_DEBUGGER_CAPABILITY_REPORT_EXCEPTIONS_IN_EXITED_WARPS},
      {CAPABILITY_NO_CONTEXT_SWITCH_EVENTS, CUDBG_DEBUGGER_CAPABILITY_NO_CONTEXT_PUSH_POP_EVENTS},
      {QUEUE_SYNCHRONOUS, CUDBG_EVENT_QUEUE_TYPE_SYNC},
      {QUEUE_ASYNCHRONOUS, CUDBG_EVENT_QUEUE_TYPE_ASYNC},
      {REPORT_FULL, CUDBG_RESPONSE_TYPE_FULL},
      {REPORT_UPDATE, CUDBG_RESPONSE_TYPE_UPDATE},
      {DRIVER_NO_LAUNCH_EVENTS, CUDBG_KNL_LAUNCH_NOTIFY_DEFER},
      {DRIVER_RELOCATED_IMAGE, CUDBG_ELF_IMAGE_TYPE_RELOCATED},
      {DRIVER_SYSTEM_IMAGE, CUDBG_ELF_IMAGE_PROPERTIES_SYSTEM},
      {DRIVER_STEP_INTO_CONVERGENCE, CUDBG_SINGLE_STEP_FLAGS_NO_STEP_OVER_WARP_BARRIERS},
      {EVENT_IMAGE_LOADED, CUDBG_EVENT_ELF_IMAGE_LOADED},
      {EVENT_LAUNCHED, CUDBG_EVENT_KERNEL_READY},
      {EVENT_INTERNAL_ERROR, CUDBG_EVENT_INTERNAL_ERROR},
      {EVENT_CONTEXT_CREATED, CUDBG_EVENT_CTX_CREATE},
      {EVENT_CONTEXT_DESTROYED, CUDBG_EVENT_CTX_DESTROY},
      {EVENT_IMAGE_UNLOADED, CUDBG_EVENT_ELF_IMAGE_UNLOADED},
      {EVENT_FUNCTIONS_LOADED, CUDBG_EVENT_FUNCTIONS_LOADED},
      {EVENT_SUSPENDED, CUDBG_EVENT_ALL_DEVICES_SUSPENDED},
      {DEVICE_UPDATED_SMS, CUDBG_DEVICE_ATTRIBUTE_SM_UPDATE_MASK},
      {DEVICE_ACTIVE_SMS, CUDBG_DEVICE_ATTRIBUTE_SM_ACTIVE_MASK},
      {DEVICE_FAULTED_SMS, CUDBG_DEVICE_ATTRIBUTE_SM_EXCEPTION_MASK},
      {SM_UPDATED_WARPS, CUDBG_SM_ATTRIBUTE_WARP_UPDATE_MASK},
      {WARP_UPDATED_LANES, CUDBG_WARP_ATTRIBUTE_LANE_UPDATE_MASK},
      {WARP_LANES_HAVE_FLAGS, CUDBG_WARP_ATTRIBUTE_LANE_ATTRIBUTES},
      {WARP_FAULT, CUDBG_WARP_ATTRIBUTE_EXCEPTION},
      {WARP_FAULT_PC, CUDBG_WARP_ATTRIBUTE_ERRORPC},
      {FAULT_MISALIGNED, CUDBG_EXCEPTION_WARP_MISALIGNED_ADDRESS},
      {FAULT_HARDWARE_STACK, CUDBG_EXCEPTION_WARP_HARDWARE_STACK_OVERFLOW},
      {FAULT_ASSERT, CUDBG_EXCEPTION_WARP_ASSERT},
      {MAX_WARPS_PER_SM, CUDBG_MAX_WARPS}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++) assert_int_equal(pairs[i][0], pairs[i][1]);
  static const unsigned sections[][2] = {{CORE_MANAGED, CUDBG_SHT_MANAGED_MEM},
                                         {CORE_GLOBAL, CUDBG_SHT_GLOBAL_MEM},
                                         {CORE_LOCAL, CUDBG_SHT_LOCAL_MEM},
                                         {CORE_SHARED, CUDBG_SHT_SHARED_MEM},
                                         {CORE_REGISTERS, CUDBG_SHT_DEV_REGS},
                                         {CORE_IMAGE, CUDBG_SHT_RELF_IMG},
                                         {CORE_RETURNS, CUDBG_SHT_BT},
                                         {CORE_DEVICES, CUDBG_SHT_DEV_TABLE},
                                         {CORE_CONTEXTS, CUDBG_SHT_CTX_TABLE},
                                         {CORE_SMS, CUDBG_SHT_SM_TABLE},
                                         {CORE_GRIDS, CUDBG_SHT_GRID_TABLE},
                                         {CORE_BLOCKS, CUDBG_SHT_CTA_TABLE},
                                         {CORE_WARPS, CUDBG_SHT_WP_TABLE},
                                         {CORE_LANES, CUDBG_SHT_LN_TABLE},
                                         {CORE_MODULES, CUDBG_SHT_MOD_TABLE},
                                         {CORE_PREDICATES, CUDBG_SHT_DEV_PRED},
                                         {CORE_PARAMETERS, CUDBG_SHT_PARAM_MEM},
                                         {CORE_UNIFORM_REGISTERS, CUDBG_SHT_DEV_UREGS},
                                         {CORE_UNIFORM_PREDICATES, CUDBG_SHT_DEV_UPRED},
                                         {CORE_BANKS, CUDBG_SHT_CB_TABLE}};
  for (size_t i = 0; i < COUNT_OF(sections); i++)
    assert_int_equal(CORE_SECTION_BASE + sections[i][0], sections[i][1]);
}

TEST(driver_structures_match) {
  assert_int_equal(sizeof(DriverEvent), sizeof(CUDBGEvent));
  SAME(DriverEvent, image.device, CUDBGEvent, cases.elfImageLoaded.dev);
  SAME(DriverEvent, image.context, CUDBGEvent, cases.elfImageLoaded.context);
  SAME(DriverEvent, image.module, CUDBGEvent, cases.elfImageLoaded.module);
  SAME(DriverEvent, image.module, CUDBGEvent, cases.elfImageUnloaded.module);
  SAME(DriverEvent, image.size, CUDBGEvent, cases.elfImageLoaded.size);
  SAME(DriverEvent, image.handle, CUDBGEvent, cases.elfImageLoaded.handle);
  SAME(DriverEvent, image.properties, CUDBGEvent, cases.elfImageLoaded.properties);
  SAME(DriverEvent, functions.count, CUDBGEvent, cases.functionsLoaded.count);
  SAME(DriverEvent, functions.module, CUDBGEvent, cases.functionsLoaded.module);
  SAME(DriverEvent, context.device, CUDBGEvent, cases.contextCreate.dev);
  SAME(DriverEvent, context.id, CUDBGEvent, cases.contextCreate.context);
  SAME(DriverEvent, context.id, CUDBGEvent, cases.contextDestroy.context);
  SAME(DriverEvent, error, CUDBGEvent, cases.internalError.errorType);
  assert_int_equal(sizeof(DriverGrid), sizeof(CUDBGGridInfo120));
  SAME(DriverEvent, launch.grid, CUDBGEvent, cases.kernelReady.gridId);
  SAME(DriverEvent, launch.module, CUDBGEvent, cases.kernelReady.module);
  SAME(DriverEvent, launch.entry, CUDBGEvent, cases.kernelReady.functionEntry);
  SAME(DriverEvent, launch.block_dim, CUDBGEvent, cases.kernelReady.blockDim);
  SAME(DriverGrid, context, CUDBGGridInfo120, context);
  SAME(DriverGrid, module, CUDBGGridInfo120, module);
  SAME(DriverGrid, parent, CUDBGGridInfo120, parentGridId);
  SAME(DriverGrid, origin, CUDBGGridInfo120, origin);
  SAME(DriverGrid, cluster_dim, CUDBGGridInfo120, clusterDim);
  SAME(DriverGrid, entry, CUDBGGridInfo120, functionEntry);
  SAME(DriverGrid, grid_dim, CUDBGGridInfo120, gridDim);
  SAME(DriverGrid, block_dim, CUDBGGridInfo120, blockDim);
  assert_int_equal(sizeof(DriverFunction), sizeof(CUDBGLoadedFunctionInfo));
  SAME(DriverFunction, address, CUDBGLoadedFunctionInfo, address);
  assert_int_equal(sizeof(DriverResources), sizeof(CUDBGWarpResources));
  SAME(DriverResources, register_count, CUDBGWarpResources, numRegisters);
  assert_int_equal(sizeof(DriverReportSizes), sizeof(CUDBGDeviceInfoSizes));
  SAME(DriverReportSizes, device.fixed, CUDBGDeviceInfoSizes, deviceInfoSize);
  SAME(DriverReportSizes, sm.attributes, CUDBGDeviceInfoSizes, smInfoAttributeSizes);
  SAME(DriverReportSizes, warp.fixed, CUDBGDeviceInfoSizes, warpInfoSize);
  SAME(DriverReportSizes, lane.fixed, CUDBGDeviceInfoSizes, laneInfoSize);
  SAME(DriverDeviceRecord, flags, CUDBGDeviceInfo, deviceAttributeFlags);
  SAME(DriverSmRecord, trapped, CUDBGSMInfo, warpBrokenMask);
  SAME(DriverSmRecord, flags, CUDBGSMInfo, smAttributeFlags);
  SAME(DriverWarpRecord, block, CUDBGWarpInfo, blockIdx);
  SAME(DriverWarpRecord, first_thread, CUDBGWarpInfo, baseThreadIdx);
  SAME(DriverWarpRecord, valid, CUDBGWarpInfo, validLanes);
  SAME(DriverWarpRecord, active, CUDBGWarpInfo, activeLanes);
  SAME(DriverWarpRecord, flags, CUDBGWarpInfo, warpAttributeFlags);
}

TEST(dump_rows_match) {
  SAME(CoreDeviceRow, name, CudbgDeviceTableEntry, devName);
  SAME(CoreDeviceRow, id, CudbgDeviceTableEntry, devId);
  SAME(CoreDeviceRow, sm_count, CudbgDeviceTableEntry, numSMs);
  SAME(CoreDeviceRow, warps_per_sm, CudbgDeviceTableEntry, numWarpsPerSM);
  SAME(CoreDeviceRow, sm_major, CudbgDeviceTableEntry, smMajor);
  SAME(CoreDeviceRow, sm_minor, CudbgDeviceTableEntry, smMinor);
  SAME(CoreContextRow, shared_window, CudbgContextTableEntry, sharedWindowBase);
  SAME(CoreContextRow, local_window, CudbgContextTableEntry, localWindowBase);
  SAME(CoreGridRow, context, CudbgGridTableEntry, contextId);
  SAME(CoreGridRow, entry, CudbgGridTableEntry, functionEntry);
  SAME(CoreGridRow, parameter_base, CudbgGridTableEntry, paramsOffset);
  SAME(CoreGridRow, grid_dim.x, CudbgGridTableEntry, gridDimX);
  SAME(CoreGridRow, block_dim.z, CudbgGridTableEntry, blockDimZ);
  SAME(CoreGridRow, register_count, CudbgGridTableEntry, numRegs);
  SAME(CoreGridRow, cluster_dim.x, CudbgGridTableEntry, clusterDimX);
  SAME(CoreWarpRow, exited, CudbgWarpTableEntry, cbuExitedLanesMask);
  SAME(CoreBankRow, size, CudbgConstBankTableEntry, size);
  SAME(CoreBankRow, bank, CudbgConstBankTableEntry, bankId);
  SAME(CoreSmRow, fault, CudbgSmTableEntry, exception);
  SAME(CoreSmRow, has_fault_pc, CudbgSmTableEntry, errorPCValid);
  SAME(CoreSmRow, fault_pc, CudbgSmTableEntry, errorPC);
  SAME(CoreBlockRow, index.x, CudbgCTATableEntry, blockIdxX);
  SAME(CoreWarpRow, slot, CudbgWarpTableEntry, warpId);
  SAME(CoreWarpRow, active, CudbgWarpTableEntry, activeLanesMask);
  SAME(CoreWarpRow, trapped, CudbgWarpTableEntry, isWarpBroken);
  SAME(CoreWarpRow, has_fault_pc, CudbgWarpTableEntry, errorPCValid);
  SAME(CoreWarpRow, shared_size, CudbgWarpTableEntry, sharedMemSize);
  SAME(CoreLaneRow, lane, CudbgThreadTableEntry, ln);
  SAME(CoreLaneRow, thread.x, CudbgThreadTableEntry, threadIdxX);
  SAME(CoreLaneRow, fault, CudbgThreadTableEntry, exception);
  SAME(CoreReturnRow, address, CudbgBacktraceTableEntry, virtualReturnAddress);
  SAME(CoreReturnRow, level, CudbgBacktraceTableEntry, level);
}

RUN_TESTS(T(every_call_is_in_its_slot), T(every_number_is_theirs), T(driver_structures_match),
          T(dump_rows_match))

#else

TEST(declarations_match) {
  SKIP("this needs cudadebugger.h and cudacoredump.h of CUDA 13; set NVIDIA_HEADERS to their folder");
}

RUN_TESTS(T(declarations_match))

#endif
