#include "base/elementwise.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK = 512, GRAIN = 64 * BLOCK };

const nf_operation_facts *nf_operation_describe(nf_operation operation) {
#define FACTS(constant, name, operands, kind) {name, operands, kind},
  static const nf_operation_facts facts[] = {NF_OPERATIONS(FACTS)};
  return &facts[operation];
}

// A vector beside a matrix stands for one row.
static nf_array oriented(nf_array operand, bool beside_matrix) {
  if (beside_matrix && !operand.is_matrix) {
    operand.columns = operand.rows;
    operand.rows = 1;
  }
  return operand;
}

static bool stretch(size_t *length, size_t other) {
  if (*length == 1)
    *length = other;
  return other == 1 || other == *length;
}

static void describe_shape(const nf_array *array, char *text, size_t size) {
  if (array->is_matrix)
    (void)snprintf(text, size, "a %zu×%zu matrix", array->rows, array->columns);
  else
    (void)snprintf(text, size, "a vector of %zu", array->rows);
}

static nf_status fail_on_shapes(nf_task *task, const nf_array *a, const nf_array *b) {
  char first[64];
  char second[64];
  describe_shape(a, first, sizeof first);
  describe_shape(b, second, sizeof second);
  const bool meant_for_rows = a->is_matrix != b->is_matrix && a->rows == b->rows;
  return nf_task_fail(task, NF_INVALID, "%s does not fit %s%s", first, second,
                      meant_for_rows ? "; for one value a row, use v:as_column()" : "");
}

// The type that the operands, apart from the mask of a choice, are converted to.
static nf_type working_type(nf_operation operation, const nf_array operands[]) {
  const nf_operation_facts *facts = nf_operation_describe(operation);
  nf_type type = facts->kind == NF_LOGIC || facts->kind == NF_CHOICE ? NF_BOOLEAN : NF_INTEGER;
  for (int i = facts->kind == NF_CHOICE; i < facts->operands; i++)
    if (operands[i].type < type)
      type = operands[i].type;
  return facts->kind == NF_REAL ? NF_NUMBER : type;
}

nf_status nf_elementwise_plan(nf_task *task, nf_operation operation, const nf_array operands[],
                              nf_array *result) {
  const nf_operation_facts *facts = nf_operation_describe(operation);
  const nf_type type = working_type(operation, operands);
  if ((facts->kind == NF_LOGIC && type != NF_BOOLEAN) ||
      (facts->kind == NF_CHOICE && operands[0].type != NF_BOOLEAN))
    return nf_task_fail(task, NF_INVALID, "needs a mask, such as a:gt(0), not numbers");
  *result = (nf_array){facts->kind == NF_COMPARISON ? NF_BOOLEAN : type, false, 1, 1, {NULL}};
  for (int i = 0; i < facts->operands; i++)
    result->is_matrix |= operands[i].is_matrix;
  for (int i = 0; i < facts->operands; i++) {
    const nf_array operand = oriented(operands[i], result->is_matrix);
    if (!stretch(&result->rows, operand.rows) || !stretch(&result->columns, operand.columns))
      return fail_on_shapes(task, &operands[i == 2 && nf_array_size(operands) == 1], &operands[i]);
  }
  return NF_OK;
}

typedef struct {
  nf_operation operation;
  nf_level level;
  nf_type type;
  int count;
  nf_array operands[NF_MOST_OPERANDS];
  const nf_array *result;
  atomic_bool overflowed;
} elementwise_job;

// Repeats an operand with one row, one column or both over `count` values of a wider result.
// Inlined for each `size`, so that the copies become plain moves.
static inline __attribute__((always_inline)) void
spread(const nf_array *operand, size_t columns, size_t begin, size_t count, char *to, size_t size) {
  if (nf_array_size(operand) == 1) {
    char value[8];
    memcpy(value, operand->data, size);
    for (size_t i = 0; i < count; i++)
      memcpy(to + i * size, value, size);
    return;
  }
  const size_t row_step = operand->rows == 1 ? 0 : operand->columns * size;
  const size_t column_step = operand->columns == 1 ? 0 : size;
  const char *row = (const char *)operand->data + begin / columns * row_step;
  size_t column = begin % columns;
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * size, row + column * column_step, size);
    if (++column == columns) {
      column = 0;
      row += row_step;
    }
  }
}

// The operand's values under one block of the result, as `type`. Uses `buffer` where it must.
static const void *fetch_block(const nf_array *operand, const nf_array *result, size_t begin,
                               size_t count, nf_type type, double *buffer) {
  if (nf_array_size(operand) == nf_array_size(result)) {
    if (operand->type == type)
      return (const char *)operand->data + begin * nf_type_size(type);
    nf_array_convert(operand, begin, count, type, buffer);
    return buffer;
  }
  double unconverted[BLOCK];
  const nf_array block = {.type = operand->type,
                          .data = operand->type == type ? buffer : unconverted};
  if (operand->type == NF_BOOLEAN)
    spread(operand, result->columns, begin, count, block.data, 1);
  else
    spread(operand, result->columns, begin, count, block.data, 8);
  if (operand->type != type)
    nf_array_convert(&block, 0, count, type, buffer);
  return buffer;
}

static nf_status apply_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  elementwise_job *job = context;
  const nf_array *result = job->result;
  // Blocks of whole rows let a repeated row be spread once.
  const bool whole_rows = result->columns <= BLOCK;
  const size_t step = whole_rows ? BLOCK - BLOCK % result->columns : BLOCK;
  _Alignas(64) double buffers[NF_MOST_OPERANDS][BLOCK];
  const void *blocks[NF_MOST_OPERANDS] = {NULL};
  for (size_t at = begin; at < end; at += step) {
    const size_t count = nf_size_min(step, end - at);
    for (int i = 0; i < job->count; i++) {
      const nf_type type = job->operation == NF_CHOOSE && i == 0 ? NF_BOOLEAN : job->type;
      if (at == begin || !whole_rows || job->operands[i].rows != 1)
        blocks[i] = fetch_block(&job->operands[i], result, at, count, type, buffers[i]);
    }
    void *out = (char *)result->data + at * nf_type_size(result->type);
    if (!NF_KERNEL_PICK(job->level, nf_elementwise_block)(job->operation, job->type, blocks, out,
                                                          count))
      atomic_store(&job->overflowed, true);
  }
  return NF_OK;
}

nf_status nf_elementwise_apply(nf_task *task, nf_operation operation, const nf_array operands[],
                               nf_array *result) {
  elementwise_job job = {.operation = operation,
                         .level = task->level,
                         .type = working_type(operation, operands),
                         .count = nf_operation_describe(operation)->operands,
                         .result = result};
  for (int i = 0; i < job.count; i++)
    job.operands[i] = oriented(operands[i], result->is_matrix);
  NF_TRY(nf_parallel_for(task, NULL, nf_array_size(result), GRAIN, apply_range, &job));
  if (!atomic_load(&job.overflowed))
    return NF_OK;
  job.type = result->type = NF_NUMBER;
  return nf_parallel_for(task, NULL, nf_array_size(result), GRAIN, apply_range, &job);
}
