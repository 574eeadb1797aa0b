#include "geometry/predicates.h"

#include <stdbool.h>
#include <stdint.h>

// A two's-complement integer. Five factors of 62 bits, in a sum of 72 terms, fit in 320 bits.
enum { LIMBS = 5 };
typedef struct {
  uint64_t limbs[LIMBS];
} wide;

// Adds or subtracts x · factor · 2^(64 shift).
static inline void accumulate(wide *sum, const wide *x, uint64_t factor, int shift, bool subtract) {
  const uint64_t flip = subtract ? UINT64_MAX : 0;
  __uint128_t product = 0, total = subtract;
  for (int i = shift; i < LIMBS; i++) {
    product += (__uint128_t)x->limbs[i - shift] * factor;
    total += (__uint128_t)sum->limbs[i] + ((uint64_t)product ^ flip);
    sum->limbs[i] = (uint64_t)total;
    product >>= 64;
    total >>= 64;
  }
}

static inline void add_product(wide *sum, const wide *x, __int128_t factor) {
  const __uint128_t size = (__uint128_t)(factor < 0 ? -factor : factor);
  accumulate(sum, x, (uint64_t)size, 0, factor < 0);
  if (size >> 64)
    accumulate(sum, x, (uint64_t)(size >> 64), 1, factor < 0);
}

int nf_exact_sign(int dimension, int size, const double *const *corners, const double *origin) {
  __int128_t rows[4][4] = {0};
  for (int i = 0; i < size; i++) {
    for (int axis = 0; axis < dimension; axis++) {
      const int64_t step = (int64_t)corners[i][axis] - (int64_t)origin[axis];
      rows[i][axis] = step;
      rows[i][dimension] += (__int128_t)step * step;
    }
  }
  // The minor of each set of rows, on as many of the first columns.
  wide minors[16];
  minors[0] = (wide){{1}};
  const unsigned all = (1U << size) - 1;
  for (unsigned set = 1; set <= all; set++) {
    const int column = (int)((set & 1) + (set >> 1 & 1) + (set >> 2 & 1) + (set >> 3)) - 1;
    wide sum = {{0}};
    bool negative = column % 2;
    for (unsigned rest = set; rest; rest &= rest - 1, negative = !negative) {
      const int i = __builtin_ctz(rest);
      if (rows[i][column] != 0)
        add_product(&sum, &minors[set ^ 1U << i], negative ? -rows[i][column] : rows[i][column]);
    }
    minors[set] = sum;
  }
  uint64_t bits = 0;
  for (int i = 0; i < LIMBS; i++)
    bits |= minors[all].limbs[i];
  return minors[all].limbs[LIMBS - 1] >> 63 ? -1 : bits != 0;
}
