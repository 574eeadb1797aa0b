#include "base/array.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static void convert_to_numbers(const nf_array *from, size_t begin, size_t count, double *to) {
  const int64_t *integers = from->integers;
  const uint8_t *booleans = from->booleans;
  if (from->type == NF_INTEGER)
    for (size_t i = 0; i < count; i++)
      to[i] = (double)integers[begin + i];
  else
    for (size_t i = 0; i < count; i++)
      to[i] = booleans[begin + i];
}

static void convert_to_integers(const nf_array *from, size_t begin, size_t count, int64_t *to) {
  const double *numbers = from->numbers;
  const uint8_t *booleans = from->booleans;
  if (from->type == NF_NUMBER)
    for (size_t i = 0; i < count; i++)
      to[i] = (int64_t)numbers[begin + i];
  else
    for (size_t i = 0; i < count; i++)
      to[i] = booleans[begin + i];
}

static void convert_to_booleans(const nf_array *from, size_t begin, size_t count, uint8_t *to) {
  const double *numbers = from->numbers;
  const int64_t *integers = from->integers;
  if (from->type == NF_NUMBER)
    for (size_t i = 0; i < count; i++)
      to[i] = numbers[begin + i] != 0;
  else
    for (size_t i = 0; i < count; i++)
      to[i] = integers[begin + i] != 0;
}

void nf_array_convert(const nf_array *from, size_t begin, size_t count, nf_type type, void *to) {
  const size_t size = nf_type_size(type);
  if (type == from->type)
    memcpy(to, (const char *)from->data + begin * size, count * size);
  else if (type == NF_NUMBER)
    convert_to_numbers(from, begin, count, to);
  else if (type == NF_INTEGER)
    convert_to_integers(from, begin, count, to);
  else
    convert_to_booleans(from, begin, count, to);
}

const double *nf_array_numbers(const nf_array *from, size_t begin, size_t count, double *buffer) {
  if (from->type == NF_NUMBER)
    return from->numbers + begin;
  convert_to_numbers(from, begin, count, buffer);
  return buffer;
}

bool nf_array_is_whole(const nf_array *array) {
  if (array->type != NF_NUMBER)
    return true;
  for (size_t i = 0; i < nf_array_size(array); i++) {
    const double x = array->numbers[i];
    if (!(x >= -0x1p63 && x < 0x1p63) || (double)(int64_t)x != x)
      return false;
  }
  return true;
}

size_t nf_array_find_nonfinite(const nf_array *array) {
  enum { BLOCK = 1024 };
  const size_t size = nf_array_size(array);
  for (size_t begin = 0; array->type == NF_NUMBER && begin < size; begin += BLOCK) {
    const size_t end = nf_size_min(begin + BLOCK, size);
    // Zero times a finite value is zero, and times anything else NaN. This form is vectorised.
    double probe = 0;
#pragma omp simd simdlen(16) reduction(+ : probe)
    for (size_t i = begin; i < end; i++)
      probe += array->numbers[i] * 0;
    for (size_t i = begin; isnan(probe) && i < end; i++)
      if (!isfinite(array->numbers[i]))
        return i;
  }
  return size;
}
