#include "backend/target/live/driver/cuda_api.h"

#include "backend/base/memory.h"

const char *cuda_fatal_error_name(uint32_t result) {
  static const struct {
    uint32_t result;
    const char *name;
  } errors[] = {{214, "CUDA_ERROR_ECC_UNCORRECTABLE"},
                {220, "CUDA_ERROR_NVLINK_UNCORRECTABLE"},
                {226, "CUDA_ERROR_CONTAINED"},
                {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
                {702, "CUDA_ERROR_LAUNCH_TIMEOUT"},
                {710, "CUDA_ERROR_ASSERT"},
                {714, "CUDA_ERROR_HARDWARE_STACK_ERROR"},
                {715, "CUDA_ERROR_ILLEGAL_INSTRUCTION"},
                {716, "CUDA_ERROR_MISALIGNED_ADDRESS"},
                {717, "CUDA_ERROR_INVALID_ADDRESS_SPACE"},
                {718, "CUDA_ERROR_INVALID_PC"},
                {719, "CUDA_ERROR_LAUNCH_FAILED"},
                {721, "CUDA_ERROR_TENSOR_MEMORY_LEAK"}};
  for (size_t at = 0; at < COUNT_OF(errors); at++)
    if (errors[at].result == result) return errors[at].name;
  return NULL;
}
