// The parts of the docs, the man page and the shells' completions that are made from the code's own tables.
#pragma once

#include "backend/base/text.h"

typedef void PartWriter(Text *text);

PartWriter markdown_usage, markdown_flags, markdown_commands, markdown_keys;
PartWriter man_flags, man_commands, man_keys;
PartWriter bash_words, zsh_words;
