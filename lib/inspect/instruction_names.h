// The opcodes and modifiers of PTX 9.0 and of SASS up to Blackwell, to detect a misspelt rule.
#pragma once

// Returns the first dot-separated part of `instruction` that is unknown, or nullptr. Lower case is
// PTX, and upper case SASS.
char *find_unknown_instruction_part(const char *instruction);
