// A cubin's sections, as libelf finds them. A section that is missing or damaged is empty, and has no name.
#pragma once

#include <gelf.h>

#include "backend/base/reader.h"

Bytes cubin_section_bytes(Bytes image, Elf_Scn *section);
const char *cubin_section_name(Elf *elf, Elf_Scn *section);
// NULL if there is none.
Elf_Scn *cubin_find_section(Elf *elf, const char *name);
// For a section that the driver has not placed: far above any real address, and 4 GiB apart.
uint64_t cubin_made_up_address(size_t section);
