// Numbers of everyday size are converted exactly in 128-bit integers, since 10^k = 5^k × 2^k. The
// C library, which is several times slower, does the rest.
#include "io/decimal.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 wide;

// No digit after the first 768 can decide how a double rounds, beyond being zero or not.
enum { MOST_FIVES = 27, WORD_DIGITS = 19, DECISIVE_DIGITS = 768, LARGEST_EXPONENT = 100000000 };

#define THREE_POWERS(first) UINT64_C(first), 5 * UINT64_C(first), 25 * UINT64_C(first)
static const uint64_t FIVES[MOST_FIVES + 1] = {THREE_POWERS(1),
                                               THREE_POWERS(125),
                                               THREE_POWERS(15625),
                                               THREE_POWERS(1953125),
                                               THREE_POWERS(244140625),
                                               THREE_POWERS(30517578125),
                                               THREE_POWERS(3814697265625),
                                               THREE_POWERS(476837158203125),
                                               THREE_POWERS(59604644775390625),
                                               UINT64_C(7450580596923828125)};

static double power_of_two(int exponent) {
  const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

// digits × 10^exponent, for an exponent within ±MOST_FIVES.
static double scale_exactly(uint64_t digits, int exponent) {
  const uint64_t fives = FIVES[abs(exponent)];
  if (exponent >= 0)
    return (double)((wide)digits * fives) * power_of_two(exponent);
  if ((digits | fives) >> 53 == 0 || digits == 0)
    return (double)(int64_t)digits / (double)(int64_t)fives * power_of_two(exponent);
  const int up = __builtin_clzll(digits);
  const int down = __builtin_clzll(fives);
  const wide dividend = (wide)(digits << up) << 62;
  const uint64_t divisor = fives << down;
  const uint64_t quotient = (uint64_t)(dividend / divisor);
  // The quotient has 62 bits or more, so its last can record a remainder for the rounding.
  const bool is_inexact = (uint64_t)dividend != quotient * divisor;
  return (double)(int64_t)(quotient | is_inexact) * power_of_two(exponent + down - up - 62);
}

static bool is_digit(char c) {
  return (unsigned char)(c - '0') < 10;
}

// The digits in [at, end) × 10^exponent. Without a decimal mark, strtod ignores the locale.
static double scale_with_library(const char *at, const char *end, int64_t exponent) {
  char text[DECISIVE_DIGITS + 32] = "0";
  size_t length = 1;
  bool has_more = false;
  for (; at < end; at++) {
    if (!is_digit(*at) || (*at == '0' && length == 1))
      continue;
    if (length <= DECISIVE_DIGITS) {
      text[length++] = *at;
    } else {
      has_more |= *at != '0';
      exponent++;
    }
  }
  (void)snprintf(text + length, sizeof text - length, "%de%lld", has_more, (long long)exponent - 1);
  return strtod(text, NULL);
}

// Appends a run of digits to `digits`, which wraps if there are too many.
static inline const char *read_digits(const char *at, const char *end, uint64_t *digits) {
  uint64_t sum = *digits;
  for (uint32_t word = 0; end - at >= 4; at += 4) {
    memcpy(&word, at, sizeof word);
    word = le32toh(word);
    if (((word + 0x46464646) | (word - 0x30303030)) & 0x80808080)
      break;
    word -= 0x30303030;
    word = (10 * word + (word >> 8)) & 0x00FF00FF;
    sum = 10000 * sum + (uint64_t)(100 * (word & 0xFF) + (word >> 16));
  }
  for (; at < end && is_digit(*at); at++)
    sum = 10 * sum + (uint64_t)(*at - '0');
  *digits = sum;
  return at;
}

// Adds the exponent at `at`, if there is one, and returns the end of the number.
static const char *read_exponent(const char *at, const char *end, int64_t *exponent) {
  if (end - at < 2 || (*at != 'e' && *at != 'E'))
    return at;
  const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
  const char *stop = first;
  int64_t size = 0;
  for (; stop < end && is_digit(*stop); stop++)
    size = size < LARGEST_EXPONENT ? 10 * size + (*stop - '0') : size;
  *exponent += at[1] == '-' ? -size : size;
  return stop > first ? stop : at;
}

static const char *read_word(const char *at, const char *end, double *value) {
  static const char *const WORDS[] = {"infinity", "inf", "nan(ind)", "nan"};
  for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
    const char *word = WORDS[i];
    const char *next = at;
    for (; *word && next < end && (*next | ' ') == *word; next++)
      word++;
    *value = *WORDS[i] == 'i' ? INFINITY : NAN;
    if (!*word)
      return next;
  }
  return NULL;
}

static ptrdiff_t count_leading_zeros(const char *at, const char *end) {
  ptrdiff_t count = 0;
  for (; at < end && (*at == '0' || !is_digit(*at)); at++)
    count += *at == '0';
  return count;
}

const char *nf_decimal_parse(const char *begin, const char *end, char mark, double *value) {
  const bool is_negative = begin < end && *begin == '-';
  const char *first = begin + is_negative;
  uint64_t digits = 0;
  const char *at = read_digits(first, end, &digits);
  ptrdiff_t count = at - first;
  int64_t exponent = 0;
  if (at < end && *at == mark) {
    const char *fraction = at + 1;
    at = read_digits(fraction, end, &digits);
    exponent = fraction - at;
    count += at - fraction;
  }
  double size = 0;
  const char *stop = count > 0 ? read_exponent(at, end, &exponent) : read_word(first, end, &size);
  if (count > WORD_DIGITS)
    count -= count_leading_zeros(first, at - 1);
  if (count > WORD_DIGITS || exponent < -MOST_FIVES || exponent > MOST_FIVES)
    size = scale_with_library(first, at, exponent);
  else if (count > 0)
    size = scale_exactly(digits, (int)exponent);
  *value = copysign(size, 0.5 - is_negative);
  return stop;
}

static uint64_t shortest_with_library(double value, int *exponent) {
  char text[48];
  for (int count = value < DBL_MIN ? 1 : DBL_DIG;; count++) {
    const char *end = text + snprintf(text, sizeof text, "%.*e", count - 1, value);
    const char *letter = strrchr(text, 'e');
    int64_t power = 1 - count;
    read_exponent(letter, end, &power);
    if (count < DBL_DECIMAL_DIG && scale_with_library(text, letter, power) != value)
      continue;
    uint64_t digits = (uint64_t)(text[0] - '0');
    read_digits(letter - count + 1, letter, &digits);
    *exponent = (int)power;
    return digits;
  }
}

// Scaled by 10^places, the numbers that round to the value span 1 to 10 units. The answer is the
// one multiple of ten among them, or else the nearest integer. Returns 0 if 128 bits will not do.
static uint64_t shortest_exactly(double value, int *exponent) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
  const int twos = (int)(bits >> 52) - 1075;
  // floor(log10(span)), where the span below a power of two is half that above.
  const int places = -((twos * 315653 - (fraction ? 0 : 131008)) >> 20);
  if (twos > 0 || places > MOST_FIVES)
    return 0;
  const int shift = 2 - twos - places;
  const uint64_t fives = FIVES[places];
  const wide middle = (wide)(4 * (fraction | UINT64_C(1) << 52)) * fives;
  const uint64_t is_open = fraction & 1;
  const uint64_t low = (uint64_t)((middle - (fraction ? 2 * fives : fives) + is_open - 1) >> shift);
  const uint64_t high = (uint64_t)((middle + 2 * (wide)fives - is_open) >> shift);
  *exponent = 1 - places;
  if (high / 10 * 10 > low)
    return high / 10;
  *exponent = -places;
  const uint64_t is_odd = (uint64_t)(middle >> shift) & 1;
  const uint64_t nearest = (uint64_t)((middle + ((wide)1 << (shift - 1)) - 1 + is_odd) >> shift);
  return nearest > low ? nearest : low + 1;
}

uint64_t nf_decimal_shortest(double value, int *exponent) {
  uint64_t digits = shortest_exactly(value, exponent);
  if (digits == 0)
    digits = shortest_with_library(value, exponent);
  for (; digits % 10000 == 0; digits /= 10000)
    *exponent += 4;
  for (; digits % 10 == 0; digits /= 10)
    ++*exponent;
  return digits;
}
