// Reading the rows of delimited text into columns, on all threads. Messages name the line.
#ifndef NF_IO_CSV_READ_H
#define NF_IO_CSV_READ_H

#include "base/array.h"
#include "base/task.h"
#include "io/csv_scan.h"

// A run of whole records.
typedef struct {
  const char *begin, *end;
  size_t first_row, rows;
  size_t first_line, lines;
  size_t comments, empty_rows; // lines skipped, other than blank ones
} nf_csv_chunk;

typedef struct {
  nf_csv_chunk *chunks;
  size_t chunk_count, rows, comments, empty_rows;
  size_t first_line;
  bool is_dense; // row i is on line first_line + i
} nf_csv_plan;

// Finds at most `limit` rows from `start` on. The plan starts zeroed.
nf_status nf_csv_plan_rows(nf_task *task, const nf_csv_text *csv, const char *start, size_t limit,
                           nf_csv_plan *plan);

void nf_csv_plan_release(nf_csv_plan *plan);

typedef enum { NF_CSV_SKIP, NF_CSV_ANY, NF_CSV_TEXT } nf_csv_wish;

typedef struct {
  nf_csv_wish wish;
  nf_array *values; // a vector of plan->rows 8-byte values, whose type is set by reading
  unsigned kinds;   // set to the nf_cell_kind bits met, up to the first text
  bool is_text;     // set if the values are the offsets of the cells from csv->begin
} nf_csv_column;

// Fills csv->width columns, and `lines` unless it is NULL.
nf_status nf_csv_read(nf_task *task, const nf_csv_text *csv, const nf_csv_plan *plan,
                      nf_csv_column *columns, int64_t *lines);

#endif
