// Numbers are scaled by 128-bit powers of five, since 10^k = 5^k × 2^k. The C library, which is ten
// times slower, takes the few that come too near a tie for that, and the ends of the range.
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
enum { WORD_DIGITS = 19, DECISIVE_DIGITS = 768, LARGEST_EXPONENT = 100000000 };

enum { WORD_FIVES = 27, EXACT_FIVES = 22, MOST_FIVES = 280, LOWEST_STRIDE = -11, SLACK = 16 };

#define THREE_POWERS(first) UINT64_C(first), 5 * UINT64_C(first), 25 * UINT64_C(first)
static const uint64_t FIVES[WORD_FIVES] = {THREE_POWERS(1),
                                           THREE_POWERS(125),
                                           THREE_POWERS(15625),
                                           THREE_POWERS(1953125),
                                           THREE_POWERS(244140625),
                                           THREE_POWERS(30517578125),
                                           THREE_POWERS(3814697265625),
                                           THREE_POWERS(476837158203125),
                                           THREE_POWERS(59604644775390625)};

// The first 128 bits of 5^(27 j), from j = LOWEST_STRIDE on.
static const uint64_t STRIDES[][2] = {
    {0xA76C582338ED2621, 0xAF2AF2B80AF6F24E}, {0x873E4F75E2224E68, 0x5A7744A6E804A291},
    {0xDA7F5BF590966848, 0xAF39A475506A899E}, {0xB080392CC4349DEC, 0xBD8D794D96AACFB3},
    {0x8E938662882AF53E, 0x547EB47B7282EE9C}, {0xE65829B3046B0AFA, 0x0CB4A5A3112A5112},
    {0xBA121A4650E4DDEB, 0x92F34D62616CE413}, {0x964E858C91BA2655, 0x3A6A07F8D510F86F},
    {0xF2D56790AB41C2A2, 0xFAE27299423FB9C3}, {0xC428D05AA4751E4C, 0xAA97E14C3C26B886},
    {0x9E74D1B791E07E48, 0x775EA264CF55347D}, {0x8000000000000000, 0x0000000000000000},
    {0xCECB8F27F4200F3A, 0x0000000000000000}, {0xA70C3C40A64E6C51, 0x999090B65F67D924},
    {0x86F0AC99B4E8DAFD, 0x69A028BB3DED71A3}, {0xDA01EE641A708DE9, 0xE80E6F4820CC9495},
    {0xB01AE745B101E9E4, 0x5EC05DCFF72E7F8F}, {0x8E41ADE9FBEBC27D, 0x14588F13BE847307},
    {0xE5D3EF282A242E81, 0x8F1668C8A86DA5FA}, {0xB9A74A0637CE2EE1, 0x6D953E2BD7173692},
    {0x95F83D0A1FB69CD9, 0x4ABDAF101564F98E}, {0xF24A01A73CF2DCCF, 0xBC633B39673C8CEC}};

// The upper 128 bits of the product.
static inline wide multiply(wide a, uint64_t b) {
  return (a >> 64) * b + ((wide)(uint64_t)a * b >> 64);
}

// The first 128 bits of 5^k: exact for k from 0 to 26, and otherwise a few units low.
static inline wide power_of_five(int k) {
  const unsigned above = (unsigned)(k - LOWEST_STRIDE * WORD_FIVES);
  const uint64_t *stride = STRIDES[above / WORD_FIVES];
  const uint64_t rest = FIVES[above % WORD_FIVES];
  const wide power = multiply((wide)stride[0] << 64 | stride[1], rest << __builtin_clzll(rest));
  return power << (1 - (int)(power >> 127));
}

// floor(log2(10^k))
static int bits_in_tens(int k) {
  return k * 217706 >> 16;
}

static double power_of_two(int exponent) {
  const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

// Sets `size` to digits × 10^exponent, or returns false if its rounding is in doubt.
static inline bool scale(uint64_t digits, int exponent, double *size) {
  if ((digits >> 53 == 0 && exponent <= 0 && exponent >= -EXACT_FIVES) || digits == 0) {
    *size = (double)(int64_t)digits / (double)(int64_t)FIVES[digits ? -exponent : 0] *
            power_of_two(exponent);
    return true;
  }
  const int up = __builtin_clzll(digits);
  const int64_t below = (int64_t)(multiply(power_of_five(exponent), digits << up) >> 66);
  *size = (double)below * power_of_two(bits_in_tens(exponent) + 3 - up);
  return (double)below == (double)(below + 2);
}

// The digits in [at, end) × 10^exponent. Without a decimal mark, strtod ignores the locale.
static double scale_with_library(const char *at, const char *end, int64_t exponent) {
  char text[DECISIVE_DIGITS + 32] = "0";
  size_t length = 1;
  bool has_more = false;
  for (; at < end; at++) {
    if (!nf_is_digit(*at) || (*at == '0' && length == 1))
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
  for (; at < end && nf_is_digit(*at); at++)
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
  for (; stop < end && nf_is_digit(*stop); stop++)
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
  for (; at < end && (*at == '0' || !nf_is_digit(*at)); at++)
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
  if (count > 0 && (count > WORD_DIGITS || exponent < -MOST_FIVES || exponent > MOST_FIVES ||
                    !scale(digits, (int)exponent, &size)))
    size = scale_with_library(first, at, exponent);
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

static bool is_nearly_whole(wide fixed_point) {
  return (uint64_t)(fixed_point + SLACK) < 2 * (uint64_t)SLACK;
}

// Scaled by 10^places, the numbers that round to the value span 1 to 10 units. The answer is the
// one multiple of ten among them, or else the nearest integer. Returns 0 if that is in doubt.
static uint64_t shortest_by_scaling(double value, int *exponent) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
  const int twos = (int)(bits >> 52) - 1075;
  // floor(log10(span)), where the span below a power of two is half that above.
  const int places = -((twos * 315653 - (fraction ? 0 : 131008)) >> 20);
  if (abs(places) > MOST_FIVES)
    return 0;
  // These have 64 bits after the point.
  const wide power = power_of_five(places);
  const int up = twos + bits_in_tens(places) + 1;
  const wide middle = multiply(power, (fraction | UINT64_C(1) << 52) << up);
  const wide half_span = power >> (65 - up);
  const wide bottom = middle - (fraction ? half_span : half_span / 2);
  const wide top = middle + half_span;
  const wide raised = middle + (UINT64_C(1) << 63);
  if ((places < 0 || places >= WORD_FIVES) &&
      (is_nearly_whole(bottom) || is_nearly_whole(top) || is_nearly_whole(raised)))
    return 0;
  const uint64_t is_open = fraction & 1;
  const uint64_t low = (uint64_t)((bottom + is_open - 1) >> 64);
  const uint64_t high = (uint64_t)((top - is_open) >> 64);
  *exponent = 1 - places;
  if (high / 10 * 10 > low)
    return high / 10;
  *exponent = -places;
  const uint64_t is_odd = (uint64_t)(middle >> 64) & 1;
  const uint64_t nearest = (uint64_t)((raised - 1 + is_odd) >> 64);
  return nearest > low ? nearest : low + 1;
}

uint64_t nf_decimal_shortest(double value, int *exponent) {
  uint64_t digits = shortest_by_scaling(value, exponent);
  if (digits == 0)
    digits = shortest_with_library(value, exponent);
  for (; digits % 10000 == 0; digits /= 10000)
    *exponent += 4;
  for (; digits % 10 == 0; digits /= 10)
    ++*exponent;
  return digits;
}
