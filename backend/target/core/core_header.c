#include "backend/target/core/core_header.h"

#include "backend/target/core/core_format.h"

static const uint64_t largest_core = (uint64_t)LARGEST_CORE_TB << 40;

bool core_header_read(Bytes start, const char *path, Elf64_Ehdr *header, Error *error) {
  if (start.size < SELFMAG || memcmp(start.data, ELFMAG, SELFMAG) != 0)
    return FAIL(error, "%s is not a GPU core dump.", path);
  if (!bytes_copy(start, 0, header, sizeof *header))
    return FAIL(error, "%s is cut off inside its header.", path);
  if (header->e_type != ET_CORE) return FAIL(error, "%s is not a GPU core dump.", path);
  if (header->e_machine != CORE_MACHINE)
    return FAIL(error,
                "%s is a host core dump, which gdb opens; for a GPU dump, run with "
                "CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1.",
                path);
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
    return FAIL(error, "%s is damaged: its header is not that of a 64-bit little-endian file.", path);
  return header->e_shoff <= largest_core ||
         FAIL(error, "%s says that it holds %s; the limit for a dump is %d TB.", path,
              size_label(header->e_shoff).text, LARGEST_CORE_TB);
}

uint64_t core_header_largest_size(const Elf64_Ehdr *header) {
  // A count that does not fit the header is in the table itself.
  const uint64_t sections = header->e_shnum ? header->e_shnum : MOST_CORE_SECTIONS;
  return header->e_shoff ? header->e_shoff + sections * sizeof(Elf64_Shdr) : largest_core;
}
