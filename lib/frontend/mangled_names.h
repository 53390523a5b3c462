// Comparisons of the symbols that clang and GCC give to the same C++ entity.
#pragma once

// Returns true if `symbol` holds an expression or a null pointer as a template argument, or a
// decltype. Compilers mangle those differently.
bool has_mangled_expression(const char *symbol);

// Demangles `symbol` and removes what the compilers' symbols can disagree on: qualifiers, spaces,
// parentheses and the requires-clause.
char *get_normalized_declaration(const char *symbol);

// The qualified name and the template arguments, without the return type and the parameters.
char *get_specialization_name(const char *symbol);
