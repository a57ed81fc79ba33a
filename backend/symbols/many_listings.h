// Makes the listings of many sections side by side. nvdisasm needs most of half a second just to start, and
// under -G one kernel can call hundreds of functions, each in a section of its own.
#pragma once

#include "backend/symbols/listing.h"

typedef VEC(CodeSection *) CodeSections;

// Adds the kernel's section and the loaded ones that it can call, but for those that have a listing.
void add_unlisted_sections(Function *kernel, CodeSections *sections);
// One that fails is left with none, and listing_of says why.
void make_listings(const CodeSections *sections, Progress *progress);
