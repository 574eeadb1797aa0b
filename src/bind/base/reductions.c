#include "base/reduce.h"
#include "base/rows.h"
#include "bind/base/module.h"

#include <inttypes.h>
#include <string.h>

static const char *const REDUCTIONS[] = {"sum", "squares", "min", "max", NULL};

// Reads (values, reduction, centres) and pushes results of the given shape.
static nf_reduce_job start_job(lua_State *L, const nf_array *values, nf_array shape) {
  const nf_reduction reduction = luaL_checkoption(L, 2, NULL, REDUCTIONS);
  const nf_array *centres = nf_lua_opt_array(L, 3, NF_NUMBER);
  luaL_argcheck(L, !centres || nf_array_size(centres) == nf_array_size(&shape), 3, "wrong size");
  return (nf_reduce_job){reduction, values, centres ? centres->numbers : NULL,
                         nf_lua_new_like(L, NF_NUMBER, &shape)->numbers};
}

static int reduce_along(lua_State *L, bool rows) {
  const nf_array *values = nf_lua_check_any_array(L, 1);
  const nf_reduce_job job =
      start_job(L, values, (nf_array){.rows = rows ? values->rows : values->columns, .columns = 1});
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "array:reduce");
  nf_lua_end(&call, rows ? nf_reduce_rows(task, &job) : nf_reduce_columns(task, &job));
  return 1;
}

static int reduce_columns(lua_State *L) {
  return reduce_along(L, false);
}

static int reduce_rows(lua_State *L) {
  return reduce_along(L, true);
}

// Reads (array, statistic). Returns nothing unless the array holds one or more numbers.
static int reduce_numbers(lua_State *L) {
  static const char *const names[] = {"sum", "mean", "min", "max", "argmin", "argmax", NULL};
  static const nf_reduction reductions[] = {NF_SUM,      NF_SUM,   NF_LEAST,
                                            NF_GREATEST, NF_LEAST, NF_GREATEST};
  enum { MEAN = 1, FIRST_POSITION = 4 };
  const nf_array *array = nf_lua_test_array(L, 1);
  const int statistic = luaL_checkoption(L, 2, NULL, names);
  if (!array || array->type != NF_NUMBER || nf_array_size(array) == 0)
    return 0;
  const nf_array column = {NF_NUMBER, false, nf_array_size(array), 1, {array->data}};
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "array:reduce");
  if (statistic >= FIRST_POSITION) {
    size_t position = 0;
    nf_lua_end(&call, nf_extreme_find(task, reductions[statistic], column.numbers, column.rows,
                                      &position));
    lua_pushinteger(L, (lua_Integer)position);
    return 1;
  }
  double result = 0;
  nf_lua_end(&call, nf_reduce_columns(
                        task, &(nf_reduce_job){reductions[statistic], &column, NULL, &result}));
  lua_pushnumber(L, statistic == MEAN ? result / (double)column.rows : result);
  return 1;
}

static const nf_array *check_labels(lua_State *L, int index, size_t groups) {
  const nf_array *labels = nf_lua_check_array(L, index, NF_INTEGER);
  const size_t size = nf_array_size(labels);
  const size_t bad = nf_integers_find_outside(labels->integers, size, 0, (int64_t)groups);
  if (bad < size)
    nf_lua_fail(L, "array:reduce: labels must be from 0 to %zu, but row %zu has %" PRId64, groups,
                bad + 1, labels->integers[bad]);
  return labels;
}

static int reduce_groups(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  nf_array shape = *values;
  shape.rows = nf_lua_check_size(L, 5);
  const nf_array *labels = check_labels(L, 4, shape.rows);
  luaL_argcheck(L, nf_array_size(labels) == values->rows, 4, "one label for each row expected");
  const nf_reduce_job job = start_job(L, values, shape);
  nf_lua_call call;
  nf_lua_end(&call, nf_reduce_groups(nf_lua_begin(L, &call, "array:reduce"), &job, labels->integers,
                                     shape.rows));
  return 1;
}

static int tally(lua_State *L) {
  const size_t groups = nf_lua_check_size(L, 2);
  const nf_array *labels = check_labels(L, 1, groups);
  int64_t *counts = nf_lua_new_vector(L, NF_INTEGER, groups)->integers;
  memset(counts, 0, groups * sizeof *counts);
  for (size_t i = 0, size = nf_array_size(labels); i < size; i++)
    if (labels->integers[i] > 0)
      counts[labels->integers[i] - 1]++;
  return 1;
}

// Reads (values, lengths), where the values are runs of those lengths laid end to end.
static const nf_array *check_runs(lua_State *L, const nf_array *values, int64_t least) {
  const nf_array *lengths = nf_lua_check_array(L, 2, NF_INTEGER);
  size_t left = nf_array_size(values);
  for (size_t i = 0; i < nf_array_size(lengths); i++) {
    luaL_argcheck(L, lengths->integers[i] >= least && (size_t)lengths->integers[i] <= left, 2,
                  "wrong lengths");
    left -= (size_t)lengths->integers[i];
  }
  return lengths;
}

static int extreme_positions(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  const nf_array *lengths = check_runs(L, values, 1);
  const nf_reduction reduction = luaL_checkoption(L, 3, NULL, REDUCTIONS);
  nf_array *positions = nf_lua_new_vector(L, NF_INTEGER, nf_array_size(lengths));
  const double *run = values->numbers;
  for (size_t i = 0; i < positions->rows; run += lengths->integers[i++])
    positions->integers[i] =
        (int64_t)nf_extreme_position(reduction, run, (size_t)lengths->integers[i]);
  return 1;
}

static int quantiles(lua_State *L) {
  const nf_array *values = nf_lua_check_writable(L, 1, "array:quantile");
  luaL_argcheck(L, values->type == NF_NUMBER, 1, "numbers expected");
  const nf_array *lengths = check_runs(L, values, 0);
  const double share = luaL_checknumber(L, 3);
  luaL_argcheck(L, share >= 0 && share <= 1, 3, "from 0 to 1 expected");
  nf_array *results = nf_lua_new_vector(L, NF_NUMBER, nf_array_size(lengths));
  double *run = values->numbers;
  for (size_t i = 0; i < results->rows; run += lengths->integers[i++])
    results->numbers[i] = nf_quantile(run, (size_t)lengths->integers[i], share);
  return 1;
}

static int running_sum(lua_State *L) {
  const nf_array *values = nf_lua_check_any_array(L, 1);
  nf_array *sums = nf_lua_new_like(L, NF_NUMBER, values);
  const size_t size = nf_array_size(values);
  nf_array_convert(values, 0, size, NF_NUMBER, sums->data);
  for (size_t column = 0, width = sums->columns; column < width; column++) {
    double sum = 0;
    for (size_t i = column; i < size; i += width)
      sums->numbers[i] = sum += sums->numbers[i];
  }
  return 1;
}

void nf_lua_add_reductions(lua_State *L) {
  static const luaL_Reg functions[] = {{"reduce_columns", reduce_columns},
                                       {"reduce_rows", reduce_rows},
                                       {"reduce_numbers", reduce_numbers},
                                       {"reduce_groups", reduce_groups},
                                       {"tally", tally},
                                       {"extreme_positions", extreme_positions},
                                       {"quantiles", quantiles},
                                       {"running_sum", running_sum},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
