#include "base/elementwise.h"
#include "base/normal.h"
#include "base/numbers.h"
#include "base/simd_math.h"

#include <math.h>

// The compiler vectorises these loops for the level that it is given.
#define EACH(to, value)                                                                            \
  for (size_t i = 0; i < count; i++)                                                               \
    (to)[i] = (value);                                                                             \
  break

// The comparisons and the choice, which read the same for every type.
#define ORDER_CASES(mask, a, b, c, out, flags)                                                     \
  case NF_LT:                                                                                      \
    EACH(flags, (a)[i] < (b)[i]);                                                                  \
  case NF_LE:                                                                                      \
    EACH(flags, (a)[i] <= (b)[i]);                                                                 \
  case NF_GT:                                                                                      \
    EACH(flags, (a)[i] > (b)[i]);                                                                  \
  case NF_GE:                                                                                      \
    EACH(flags, (a)[i] >= (b)[i]);                                                                 \
  case NF_EQ:                                                                                      \
    EACH(flags, (a)[i] == (b)[i]);                                                                 \
  case NF_NE:                                                                                      \
    EACH(flags, (a)[i] != (b)[i]);                                                                 \
  case NF_CHOOSE:                                                                                  \
    for (size_t i = 0; i < count; i++) {                                                           \
      const __typeof__(*(b)) options[2] = {(c)[i], (b)[i]};                                        \
      (out)[i] = options[(mask)[i]];                                                               \
    }                                                                                              \
    break

NF_INLINE nf_f64v elementary(nf_operation operation, nf_f64v a, nf_f64v b) {
  switch (operation) {
  case NF_EXP:
    return nf_f64v_exp(a);
  case NF_LOG:
    return nf_f64v_log(a);
  case NF_LOG10:
    return NF_SLEEF(log10)(a);
  case NF_SIN:
    return nf_f64v_sin(a);
  case NF_COS:
    return nf_f64v_cos(a);
  case NF_TAN:
    return NF_SLEEF(tan)(a);
  case NF_ASIN:
    return NF_SLEEF(asin)(a);
  case NF_ACOS:
    return NF_SLEEF(acos)(a);
  case NF_SINH:
    return NF_SLEEF(sinh)(a);
  case NF_COSH:
    return NF_SLEEF(cosh)(a);
  case NF_TANH:
    return NF_SLEEF(tanh)(a);
  case NF_ATAN2:
    return NF_SLEEF(atan2)(a, b);
  default:
    return nf_f64v_pow(a, b);
  }
}

static void apply_elementary(nf_operation operation, const double *a, const double *b, double *out,
                             size_t count) {
  size_t i = 0;
  for (; i + NF_F64_LANES <= count; i += NF_F64_LANES)
    nf_f64v_store(out + i, elementary(operation, nf_f64v_load(a + i), nf_f64v_load(b + i)));
  if (i == count)
    return;
  const size_t bytes = (count - i) * sizeof(double);
  nf_f64v last[2] = {nf_f64v_fill(1), nf_f64v_fill(1)};
  memcpy(&last[0], a + i, bytes);
  memcpy(&last[1], b + i, bytes);
  last[0] = elementary(operation, last[0], last[1]);
  memcpy(out + i, &last[0], bytes);
}

static bool all_twos(const double *values, size_t count) {
  int64_t others = 0;
  for (size_t i = 0; i < count; i++)
    others += values[i] != 2;
  return others == 0;
}

// As in Lua, the remainder has the sign of the divisor.
static double remainder_of_numbers(double a, double b) {
  const double remainder = fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a table of one-line cases
static void apply_numbers(nf_operation operation, const void *const operands[],
                          void *restrict result, size_t count) {
  const uint8_t *mask = operands[0];
  const double *a = operands[0];
  const double *b = operands[1] ? operands[1] : a;
  const double *c = operands[2];
  double *out = result;
  uint8_t *flags = result;
  if (operation == NF_POWER && all_twos(b, count)) {
    operation = NF_MULTIPLY;
    b = a;
  }
  switch (operation) {
    ORDER_CASES(mask, a, b, c, out, flags);
  case NF_NEGATE:
    EACH(out, -a[i]);
  case NF_ABS:
    EACH(out, fabs(a[i]));
  case NF_SIGN:
    EACH(out, a[i] > 0 ? 1 : (a[i] < 0 ? -1 : a[i]));
  case NF_FLOOR:
    EACH(out, floor(a[i]));
  case NF_CEIL:
    EACH(out, ceil(a[i]));
  case NF_ROUND:
    EACH(out, nearbyint(a[i]));
  case NF_SQRT:
    EACH(out, sqrt(a[i]));
  case NF_NORMAL_CDF:
    EACH(out, nf_normal_cdf(a[i]));
  case NF_NORMAL_QUANTILE:
    nf_normal_quantiles(a, out, count);
    break;
  case NF_ISNAN:
    EACH(flags, isnan(a[i]) != 0);
  case NF_ISFINITE:
    EACH(flags, fabs(a[i]) < INFINITY);
  case NF_ADD:
    EACH(out, a[i] + b[i]);
  case NF_SUBTRACT:
    EACH(out, a[i] - b[i]);
  case NF_MULTIPLY:
    EACH(out, a[i] * b[i]);
  case NF_DIVIDE:
    EACH(out, a[i] / b[i]);
  case NF_MODULO:
    EACH(out, remainder_of_numbers(a[i], b[i]));
  case NF_FLOOR_DIVIDE:
    EACH(out, floor(a[i] / b[i]));
  case NF_MINIMUM:
    EACH(out, nf_number_min(a[i], b[i]));
  case NF_MAXIMUM:
    EACH(out, nf_number_max(a[i], b[i]));
  default:
    apply_elementary(operation, a, b, out, count);
  }
}

// Rounds toward minus infinity, as Lua does.
static bool divide_integers(int64_t a, int64_t b, bool want_remainder, int64_t *out) {
  if (b == 0 || (b == -1 && a == INT64_MIN))
    return false;
  const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
  *out = want_remainder ? a % b + (rounded_up ? b : 0) : a / b - rounded_up;
  return true;
}

#define EACH_CHECKED(overflows)                                                                    \
  for (size_t i = 0; i < count; i++)                                                               \
    if (overflows)                                                                                 \
      return false;                                                                                \
  break

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a table of one-line cases
static bool apply_integers(nf_operation operation, const void *const operands[],
                           void *restrict result, size_t count) {
  const uint8_t *mask = operands[0];
  const int64_t *a = operands[0];
  const int64_t *b = operands[1];
  const int64_t *c = operands[2];
  int64_t *out = result;
  uint8_t *flags = result;
  switch (operation) {
    ORDER_CASES(mask, a, b, c, out, flags);
  case NF_NEGATE:
    EACH_CHECKED(__builtin_sub_overflow(0, a[i], &out[i]));
  case NF_ABS:
    EACH_CHECKED(__builtin_mul_overflow(a[i], a[i] < 0 ? -1 : 1, &out[i]));
  case NF_ADD:
    EACH_CHECKED(__builtin_add_overflow(a[i], b[i], &out[i]));
  case NF_SUBTRACT:
    EACH_CHECKED(__builtin_sub_overflow(a[i], b[i], &out[i]));
  case NF_MULTIPLY:
    EACH_CHECKED(__builtin_mul_overflow(a[i], b[i], &out[i]));
  case NF_MODULO:
  case NF_FLOOR_DIVIDE:
    EACH_CHECKED(!divide_integers(a[i], b[i], operation == NF_MODULO, &out[i]));
  case NF_MINIMUM:
    EACH(out, a[i] < b[i] ? a[i] : b[i]);
  case NF_MAXIMUM:
    EACH(out, a[i] > b[i] ? a[i] : b[i]);
  default:
    memset(flags, operation == NF_ISFINITE, count);
  }
  return true;
}

static void apply_booleans(nf_operation operation, const void *const operands[],
                           uint8_t *restrict out, size_t count) {
  const uint8_t *a = operands[0];
  const uint8_t *b = operands[1];
  const uint8_t *c = operands[2];
  switch (operation) {
  case NF_NOT:
    EACH(out, a[i] ^ 1);
  case NF_AND:
    EACH(out, a[i] & b[i]);
  case NF_OR:
    EACH(out, a[i] | b[i]);
  case NF_XOR:
    EACH(out, a[i] ^ b[i]);
  default:
    EACH(out, (a[i] & b[i]) | ((a[i] ^ 1) & c[i]));
  }
}

bool NF_KERNEL(nf_elementwise_block)(nf_operation operation, nf_type type,
                                     const void *const operands[], void *result, size_t count) {
  if (type == NF_INTEGER)
    return apply_integers(operation, operands, result, count);
  if (type == NF_NUMBER)
    apply_numbers(operation, operands, result, count);
  else
    apply_booleans(operation, operands, result, count);
  return true;
}
