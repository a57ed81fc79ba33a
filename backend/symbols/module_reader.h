// Makes a module of an image, and frees it with all that has been parsed from it since.
#pragma once

#include "backend/symbols/module.h"

Module *module_create(const Image *image);
void module_destroy(Module *module);
