// Writing columns as delimited text that reads back the same.
#ifndef NF_IO_CSV_WRITE_H
#define NF_IO_CSV_WRITE_H

#include "base/array.h"
#include "io/cell.h"
#include "io/output.h"

typedef struct {
  const nf_array *values; // a vector, a matrix that stands for all its columns, or NULL for text
  const nf_text *texts;
  bool is_quoted, is_defused; // set by nf_csv_write
} nf_csv_source;

// Fails on text with a zero byte.
nf_status nf_csv_write(nf_task *task, nf_output *output, nf_csv_source *sources, size_t count,
                       size_t rows, char separator);

#endif
