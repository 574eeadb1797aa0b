// A vector or a row-major matrix. The struct describes memory and never owns it.
#ifndef NF_BASE_ARRAY_H
#define NF_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each type can stand for those after it.
typedef enum { NF_NUMBER, NF_INTEGER, NF_BOOLEAN } nf_type;

typedef struct {
  nf_type type;
  bool is_matrix; // a vector has one column
  size_t rows, columns;
  union {
    void *data;
    double *numbers;
    int64_t *integers;
    uint8_t *booleans; // each 0 or 1
  };
} nf_array;

static inline size_t nf_type_size(nf_type type) {
  return type == NF_BOOLEAN ? 1 : 8;
}

static inline size_t nf_array_size(const nf_array *array) {
  return array->rows * array->columns;
}

// Writes `count` values of `from`, starting at flat position `begin`, to `to` as `type`.
// Numbers become integers only if nf_array_is_whole holds.
void nf_array_convert(const nf_array *from, size_t begin, size_t count, nf_type type, void *to);

// The same values as numbers: in place if they are numbers, or else converted into `buffer`.
const double *nf_array_numbers(const nf_array *from, size_t begin, size_t count, double *buffer);

// Whether every value is a whole number that an int64_t holds.
bool nf_array_is_whole(const nf_array *array);

// The flat position of the first NaN or infinity, or the array's size if there is none.
size_t nf_array_find_nonfinite(const nf_array *array);

#endif
