// Moving, ordering and grouping the rows of arrays. Row numbers here start at 1, as users' do.
#ifndef NF_BASE_ROWS_H
#define NF_BASE_ROWS_H

#include "base/array.h"
#include "base/task.h"

// The position of the first of `count` values outside low .. high, or `count`.
size_t nf_integers_find_outside(const int64_t *values, size_t count, int64_t low, int64_t high);

// Copies row rows[i] of `from` to row i of `to`, which has the same type and width.
nf_status nf_rows_take(nf_task *task, const nf_array *from, const int64_t *rows, nf_array *to);

// Copies row i of `from`, or its only row, to row rows[i] of `to`, for i below `count`.
void nf_rows_put(const nf_array *from, const int64_t *rows, size_t count, nf_array *to);

// Copies `width` columns between arrays of one type and height. These positions start at 0.
void nf_columns_copy(const nf_array *from, size_t from_column, size_t width, nf_array *to,
                     size_t to_column);

// Fills `to`, which has the type of `from` and the opposite shape.
void nf_array_transpose(const nf_array *from, nf_array *to);

// Writes the positions of the `found` true values of a mask.
void nf_mask_find(const uint8_t *mask, int64_t *positions, size_t found);
size_t nf_mask_count(const uint8_t *mask, size_t count);

// Writes the row numbers in sorted order: by the first column, then the second, and so on.
// Equal rows keep their order, and NaN comes last in either direction.
nf_status nf_rows_order(nf_task *task, const nf_array *array, bool descending, int64_t *order);

// Labels equal rows alike, from 1 in order of first appearance, in linear time. NaN equals NaN.
nf_status nf_rows_group(nf_task *task, const nf_array *array, int64_t *labels, size_t *groups);

// For each value, how many of the ascending `edges` are at or below it; 0 for NaN.
nf_status nf_values_locate(nf_task *task, const nf_array *values, const nf_array *edges,
                           int64_t *places);

#endif
