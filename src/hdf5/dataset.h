// HDF5 datasets as packed records, a block of rows at a time. Messages leave the file to the
// caller.
#ifndef NF_HDF5_DATASET_H
#define NF_HDF5_DATASET_H

#include "io/binary.h"

#include <hdf5.h>

// Fails with the deepest cause on HDF5's error stack.
nf_status nf_hdf5_fail(nf_task *task);

// Opens a file to read, and stops the library from printing its errors.
nf_status nf_hdf5_open(nf_task *task, const char *path, hid_t *file);

// Beyond the kinds of nf_binary_field: padded text, a pointer to text, and anything else.
enum { NF_HDF5_TEXT = 'S', NF_HDF5_POINTER = 'P', NF_HDF5_OTHER = '?' };

typedef struct {
  char *name; // "p.x" within a nested compound, "p_2" within an array, "" for a plain value
  nf_binary_field layout;
  bool is_space_padded;
} nf_hdf5_field;

typedef struct {
  hid_t id, type, space, block_space; // 0 until opened
  int rank;
  hsize_t shape[H5S_MAX_RANK];
  size_t value_size, width; // a row is `width` values
  nf_hdf5_field *fields;
  size_t field_count, field_capacity;
  size_t block_rows; // a whole number of chunks
  char *block;
} nf_hdf5_dataset;

// Opens a zeroed dataset.
nf_status nf_hdf5_dataset_open(nf_task *task, hid_t file, const char *path, nf_hdf5_dataset *set);

// Reads `count` rows, `step` apart from row `first`, of a dataset of rank 1 or 2. They go to `to`,
// or if that is NULL to set->block, which takes set->block_rows and lasts until the next call.
nf_status nf_hdf5_dataset_read(nf_task *task, nf_hdf5_dataset *set, size_t first, size_t count,
                               size_t step, void *to);

void nf_hdf5_dataset_release(nf_hdf5_dataset *set);

#endif
