// Operations on each value of an array, with broadcasting.
#ifndef NF_BASE_ELEMENTWISE_H
#define NF_BASE_ELEMENTWISE_H

#include "base/array.h"
#include "base/task.h"

// What an operation computes in, and what it gives.
typedef enum {
  NF_ARITHMETIC, // integers stay integers
  NF_REAL,       // always numbers
  NF_COMPARISON, // gives booleans
  NF_LOGIC,      // takes and gives booleans
  NF_CHOICE,     // a mask, then two operands whose type it keeps
} nf_operation_kind;

// X(constant, name, operands, kind)
#define NF_OPERATIONS(X)                                                                           \
  X(NF_NEGATE, "negate", 1, NF_ARITHMETIC)                                                         \
  X(NF_ABS, "abs", 1, NF_ARITHMETIC)                                                               \
  X(NF_SIGN, "sign", 1, NF_REAL)                                                                   \
  X(NF_FLOOR, "floor", 1, NF_REAL)                                                                 \
  X(NF_CEIL, "ceil", 1, NF_REAL)                                                                   \
  X(NF_ROUND, "round", 1, NF_REAL)                                                                 \
  X(NF_SQRT, "sqrt", 1, NF_REAL)                                                                   \
  X(NF_EXP, "exp", 1, NF_REAL)                                                                     \
  X(NF_LOG, "log", 1, NF_REAL)                                                                     \
  X(NF_LOG10, "log10", 1, NF_REAL)                                                                 \
  X(NF_SIN, "sin", 1, NF_REAL)                                                                     \
  X(NF_COS, "cos", 1, NF_REAL)                                                                     \
  X(NF_TAN, "tan", 1, NF_REAL)                                                                     \
  X(NF_ASIN, "asin", 1, NF_REAL)                                                                   \
  X(NF_ACOS, "acos", 1, NF_REAL)                                                                   \
  X(NF_SINH, "sinh", 1, NF_REAL)                                                                   \
  X(NF_COSH, "cosh", 1, NF_REAL)                                                                   \
  X(NF_TANH, "tanh", 1, NF_REAL)                                                                   \
  X(NF_NORMAL_CDF, "normal_cdf", 1, NF_REAL)                                                       \
  X(NF_NORMAL_QUANTILE, "normal_quantile", 1, NF_REAL)                                             \
  X(NF_ISNAN, "isnan", 1, NF_COMPARISON)                                                           \
  X(NF_ISFINITE, "isfinite", 1, NF_COMPARISON)                                                     \
  X(NF_NOT, "not", 1, NF_LOGIC)                                                                    \
  X(NF_ADD, "add", 2, NF_ARITHMETIC)                                                               \
  X(NF_SUBTRACT, "subtract", 2, NF_ARITHMETIC)                                                     \
  X(NF_MULTIPLY, "multiply", 2, NF_ARITHMETIC)                                                     \
  X(NF_MODULO, "modulo", 2, NF_ARITHMETIC)                                                         \
  X(NF_FLOOR_DIVIDE, "floor_divide", 2, NF_ARITHMETIC)                                             \
  X(NF_MINIMUM, "minimum", 2, NF_ARITHMETIC)                                                       \
  X(NF_MAXIMUM, "maximum", 2, NF_ARITHMETIC)                                                       \
  X(NF_DIVIDE, "divide", 2, NF_REAL)                                                               \
  X(NF_POWER, "power", 2, NF_REAL)                                                                 \
  X(NF_ATAN2, "atan2", 2, NF_REAL)                                                                 \
  X(NF_LT, "lt", 2, NF_COMPARISON)                                                                 \
  X(NF_LE, "le", 2, NF_COMPARISON)                                                                 \
  X(NF_GT, "gt", 2, NF_COMPARISON)                                                                 \
  X(NF_GE, "ge", 2, NF_COMPARISON)                                                                 \
  X(NF_EQ, "eq", 2, NF_COMPARISON)                                                                 \
  X(NF_NE, "ne", 2, NF_COMPARISON)                                                                 \
  X(NF_AND, "and", 2, NF_LOGIC)                                                                    \
  X(NF_OR, "or", 2, NF_LOGIC)                                                                      \
  X(NF_XOR, "xor", 2, NF_LOGIC)                                                                    \
  X(NF_CHOOSE, "choose", 3, NF_CHOICE)

#define NF_OPERATION_CONSTANT(constant, name, operands, kind) constant,
typedef enum { NF_OPERATIONS(NF_OPERATION_CONSTANT) NF_OPERATION_COUNT } nf_operation;

enum { NF_MOST_OPERANDS = 3 };

typedef struct {
  const char *name;
  int operands;
  nf_operation_kind kind;
} nf_operation_facts;

const nf_operation_facts *nf_operation_describe(nf_operation operation);

// Sets the type and shape of the result. A vector beside a matrix holds one value for each column;
// beyond that, an axis of length 1 stretches to any length. Fails if shapes or types do not fit.
nf_status nf_elementwise_plan(nf_task *task, nf_operation operation, const nf_array operands[],
                              nf_array *result);

// Fills a result that nf_elementwise_plan described. An integer result that would overflow, or
// that divides by zero, becomes numbers in the same memory.
nf_status nf_elementwise_apply(nf_task *task, nf_operation operation, const nf_array operands[],
                               nf_array *result);

// One block of values that already have `type`. Returns false if integers cannot hold the result.
NF_KERNEL_DECLARE(bool, nf_elementwise_block,
                  (nf_operation operation, nf_type type, const void *const operands[], void *result,
                   size_t count));

#endif
