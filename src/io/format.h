// Values as the shortest text that reads back as the same value and type.
#ifndef NF_IO_FORMAT_H
#define NF_IO_FORMAT_H

#include "base/array.h"

// Each function needs this much room, some of it as scratch, and returns the end of its text.
enum { NF_FORMAT_ROOM = 48 };

char *nf_format_integer(char *to, int64_t value);

// "0.1", "2.0", "1e+22", "NaN", "-inf".
char *nf_format_number(char *to, double value);

// The value at a flat position. Booleans are "true" and "false".
char *nf_format_item(char *to, const nf_array *array, size_t position);

#endif
