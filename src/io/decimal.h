// Doubles to and from decimal text, exactly and whatever the locale.
#ifndef NF_IO_DECIMAL_H
#define NF_IO_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

// Reads the correctly rounded number at `begin`, whose decimal mark is `mark`; also inf and nan.
// Returns its end, or NULL if there is none.
const char *nf_decimal_parse(const char *begin, const char *end, char mark, double *value);

// The fewest digits such that digits × 10^exponent reads as `value`, which is finite and above 0.
uint64_t nf_decimal_shortest(double value, int *exponent);

static inline bool nf_is_digit(char c) {
  return (unsigned char)(c - '0') < 10;
}

#endif
