#include "io/format.h"

#include "io/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 24, LOWEST_PLAIN_POINT = -3, HIGHEST_PLAIN_POINT = 16 };

// The eight digits of a value below 10^8, split by halves in the lanes of one word.
static void put_eight_digits(char *to, uint64_t value) {
  const uint64_t fours = value / 10000 | value % 10000 << 32;
  const uint64_t high_pairs = fours * 10486 >> 20 & UINT64_C(0x7F0000007F);
  const uint64_t pairs = (fours - 100 * high_pairs) << 16 | high_pairs;
  const uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000F000F000F000F);
  const uint64_t digits = ((pairs - 10 * tens) << 8 | tens) + UINT64_C(0x3030303030303030);
  for (int i = 0; i < 8; i++)
    to[i] = (char)(digits >> 8 * i);
}

// Writes the digits so that they end at scratch + MOST_DIGITS, and returns their count.
static int put_digits(char *scratch, uint64_t value) {
  int start = MOST_DIGITS;
  do {
    start -= 8;
    put_eight_digits(scratch + start, value % 100000000);
    value /= 100000000;
  } while (value);
  while (start < MOST_DIGITS - 1 && scratch[start] == '0')
    start++;
  return MOST_DIGITS - start;
}

char *nf_format_integer(char *to, int64_t value) {
  char scratch[2 * MOST_DIGITS] = {0};
  *to = '-';
  to += value < 0;
  const int count = put_digits(scratch, value < 0 ? -(uint64_t)value : (uint64_t)value);
  // Copies of a fixed size need no call.
  memcpy(to, scratch + MOST_DIGITS - count, MOST_DIGITS);
  return to + count;
}

static char *put_scientific(char *to, const char *digits, int count, int exponent) {
  to[0] = digits[0];
  to[1] = '.';
  memcpy(to + 2, digits + 1, 16);
  to += count > 1 ? count + 1 : 1;
  *to++ = 'e';
  *to++ = exponent < 0 ? '-' : '+';
  if (abs(exponent) < 10)
    *to++ = '0';
  return nf_format_integer(to, abs(exponent));
}

char *nf_format_number(char *to, double value) {
  if (isnan(value))
    return stpcpy(to, "NaN");
  *to = '-';
  to += signbit(value) != 0;
  if (value == 0 || isinf(value))
    return stpcpy(to, value == 0 ? "0.0" : "inf");
  char scratch[2 * MOST_DIGITS];
  memset(scratch + MOST_DIGITS, '0', MOST_DIGITS);
  int exponent = 0;
  const int count = put_digits(scratch, nf_decimal_shortest(fabs(value), &exponent));
  const char *digits = scratch + MOST_DIGITS - count;
  const int point = count + exponent;
  if (point < LOWEST_PLAIN_POINT || point > HIGHEST_PLAIN_POINT)
    return put_scientific(to, digits, count, point - 1);
  if (point <= 0) {
    memset(to, '0', 8);
    to[1] = '.';
    memcpy(to + 2 - point, digits, MOST_DIGITS);
    return to + 2 - point + count;
  }
  memcpy(to, digits, 16);
  to[point] = '.';
  if (point >= count) {
    to[point + 1] = '0';
    return to + point + 2;
  }
  memcpy(to + point + 1, digits + point, 16);
  return to + count + 1;
}

char *nf_format_item(char *to, const nf_array *array, size_t position) {
  if (array->type == NF_NUMBER)
    return nf_format_number(to, array->numbers[position]);
  if (array->type == NF_INTEGER)
    return nf_format_integer(to, array->integers[position]);
  return stpcpy(to, array->booleans[position] ? "true" : "false");
}
