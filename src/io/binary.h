// Packed binary values, as in .npy files.
#ifndef NF_IO_BINARY_H
#define NF_IO_BINARY_H

#include "base/array.h"
#include "io/input.h"
#include "io/output.h"

typedef struct {
  char kind;       // 'f' (2, 4, 8 or 16 bytes), 'i' or 'u' (1, 2, 4 or 8), or 'b' (1)
  size_t size;     // bytes
  bool is_swapped; // not in this machine's byte order
  size_t offset;   // within a record
  nf_array *values;
} nf_binary_field;

// Whether the kind and size go together. If so, sets the type of array that holds them.
bool nf_binary_type(char kind, size_t size, nf_type *type);

// Whether the records are nothing but this field's values as an array holds them.
bool nf_binary_is_native(const nf_binary_field *field, size_t stride);

// Stores a field of `count` records from position `first` on. Swapped bytes are turned in place.
void nf_binary_convert(char *records, size_t count, size_t stride, const nf_binary_field *field,
                       size_t first);

// Fails if one of the field's stored values was unsigned and above the largest integer.
nf_status nf_binary_check_range(nf_task *task, const nf_binary_field *field, size_t count);

// Reads `count` records of `stride` bytes, which lie within the input from `start` on.
// Fails on an unsigned value above the largest integer.
nf_status nf_binary_read(nf_task *task, const nf_input *input, size_t start, size_t count,
                         size_t stride, const nf_binary_field *fields, size_t field_count);

// Writes one packed record for each row of some vectors of one length.
nf_status nf_binary_write_records(nf_task *task, nf_output *output, const nf_array *vectors,
                                  size_t count);

#endif
