/* A symbol as a programmer names the function. */
#pragma once

/* Demangled, and without return type, template arguments and parameters: "Buffer::upload". For the
 * caller to free. */
char *function_name(const char *symbol);
