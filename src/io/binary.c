#include "io/binary.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

// The first fits in a core's cache. The second is a huge page, which one thread should touch first.
enum { BLOCK_BYTES = 256 << 10, GRAIN_BYTES = 2 << 20 };

bool nf_binary_type(char kind, size_t size, nf_type *type) {
  const bool is_word = size == 2 || size == 4 || size == 8;
  *type = kind == 'f' ? NF_NUMBER : NF_INTEGER;
  if (kind == 'b') {
    *type = NF_BOOLEAN;
    return size == 1;
  }
  if (kind == 'f')
    return is_word || size == sizeof(long double);
  return (kind == 'i' || kind == 'u') && (is_word || size == 1);
}

static double number_of_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = fraction ? NAN : INFINITY;
  if (exponent < 31)
    size = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
  return bits >> 15 ? -size : size;
}

static void swap_bytes(char *item, size_t count, size_t stride, size_t size) {
  for (size_t i = 0; i < count; i++, item += stride) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
      const char kept = item[low];
      item[low] = item[high];
      item[high] = kept;
    }
  }
}

// The loop with a constant stride is the one that compiles to vector code.
#define DEFINE_CONVERTER(name, From, member, expression)                                           \
  static void name(const char *from, size_t count, size_t stride, const nf_array *to,              \
                   size_t first) {                                                                 \
    __typeof__(to->member) restrict values = to->member + first;                                   \
    From item;                                                                                     \
    for (size_t i = 0; stride == sizeof item && i < count; i++) {                                  \
      memcpy(&item, from + i * sizeof item, sizeof item);                                          \
      values[i] = (expression);                                                                    \
    }                                                                                              \
    for (size_t i = 0; stride != sizeof item && i < count; i++) {                                  \
      memcpy(&item, from + i * stride, sizeof item);                                               \
      values[i] = (expression);                                                                    \
    }                                                                                              \
  }

DEFINE_CONVERTER(from_f2, uint16_t, numbers, number_of_half(item))
DEFINE_CONVERTER(from_f4, float, numbers, item)
DEFINE_CONVERTER(from_f8, double, numbers, item)
DEFINE_CONVERTER(from_f16, long double, numbers, (double)item)
DEFINE_CONVERTER(from_i1, int8_t, integers, (int64_t)item)
DEFINE_CONVERTER(from_i2, int16_t, integers, item)
DEFINE_CONVERTER(from_i4, int32_t, integers, item)
DEFINE_CONVERTER(from_i8, int64_t, integers, item)
DEFINE_CONVERTER(from_u1, uint8_t, integers, item)
DEFINE_CONVERTER(from_u2, uint16_t, integers, item)
DEFINE_CONVERTER(from_u4, uint32_t, integers, item)
DEFINE_CONVERTER(from_b1, uint8_t, booleans, item != 0)

typedef void (*converter)(const char *from, size_t count, size_t stride, const nf_array *to,
                          size_t first);

static converter converter_of(const nf_binary_field *field) {
  static const converter FLOATS[] = {NULL, from_f2, from_f4, from_f8, from_f16};
  static const converter SIGNED[] = {from_i1, from_i2, from_i4, from_i8};
  static const converter UNSIGNED[] = {from_u1, from_u2, from_u4, from_i8};
  const int power = __builtin_ctzll(field->size);
  if (field->kind == 'b')
    return from_b1;
  if (field->kind == 'f')
    return FLOATS[power];
  return field->kind == 'i' ? SIGNED[power] : UNSIGNED[power];
}

bool nf_binary_is_native(const nf_binary_field *field, size_t stride) {
  nf_type type = NF_NUMBER;
  return stride == 8 && field->size == 8 && !field->is_swapped &&
         nf_binary_type(field->kind, field->size, &type);
}

void nf_binary_convert(char *records, size_t count, size_t stride, const nf_binary_field *field,
                       size_t first) {
  char *from = records + field->offset;
  if (field->is_swapped)
    swap_bytes(from, count, stride, field->size);
  converter_of(field)(from, count, stride, field->values, first);
}

typedef struct {
  nf_task *task;
  const nf_input *input;
  size_t start, stride, block;
  const nf_binary_field *fields;
  size_t field_count;
  char *scratch; // a block of records for each worker
} unpacking;

static nf_status unpack_range(void *context, size_t begin, size_t end, int worker) {
  const unpacking *job = context;
  const nf_binary_field *fields = job->fields;
  char *records = job->scratch + (size_t)worker * job->block * job->stride;
  for (size_t first = begin; first < end; first += job->block) {
    const size_t count = nf_size_min(job->block, end - first);
    NF_TRY(nf_input_copy(job->task, job->input, job->start + first * job->stride,
                         count * job->stride, records));
    for (size_t j = 0; j < job->field_count; j++)
      nf_binary_convert(records, count, job->stride, &fields[j], first);
  }
  return NF_OK;
}

nf_status nf_binary_check_range(nf_task *task, const nf_binary_field *field, size_t count) {
  for (size_t i = 0; field->kind == 'u' && field->size == 8 && i < count; i++) {
    if (field->values->integers[i] < 0)
      return nf_task_fail(task, NF_INVALID,
                          "value %zu is %llu, above the largest integer (2^63 - 1); save it as "
                          "int64 or float64",
                          i + 1, (unsigned long long)field->values->integers[i]);
  }
  return NF_OK;
}

// A plain copy is bound by memory, and further threads only slow it.
static nf_status copy_values(nf_task *task, const nf_input *input, size_t start, size_t bytes,
                             char *to) {
  for (size_t done = 0; done < bytes; done += GRAIN_BYTES) {
    NF_TRY(nf_task_poll(task, "reading", (double)done / (double)bytes));
    NF_TRY(nf_input_copy(task, input, start + done, nf_size_min(bytes - done, GRAIN_BYTES),
                         to + done));
  }
  return NF_OK;
}

nf_status nf_binary_read(nf_task *task, const nf_input *input, size_t start, size_t count,
                         size_t stride, const nf_binary_field *fields, size_t field_count) {
  if (field_count == 1 && nf_binary_is_native(fields, stride)) {
    NF_TRY(copy_values(task, input, start, count * stride, fields->values->data));
    return nf_binary_check_range(task, fields, count);
  }
  const size_t block = nf_size_min(nf_size_blocks(BLOCK_BYTES, stride), count);
  unpacking job = {task, input, start, stride, block, fields, field_count, NULL};
  job.scratch = nf_memory_new((size_t)task->threads, block * stride);
  if (!job.scratch)
    return NF_NO_MEMORY;
  const nf_status status = nf_parallel_for(task, "reading", count,
                                           nf_size_blocks(GRAIN_BYTES, stride), unpack_range, &job);
  free(job.scratch);
  NF_TRY(status);
  for (size_t j = 0; j < field_count; j++)
    NF_TRY(nf_binary_check_range(task, &fields[j], count));
  return NF_OK;
}

typedef struct {
  const nf_array *vectors;
  size_t count;
} packing;

static size_t measure_records(const void *context, size_t begin, size_t end) {
  return (end - begin) * ((const packing *)context)->count * 8;
}

static char *pack_records(const void *context, size_t begin, size_t end, char *to) {
  const packing *job = context;
  for (size_t row = begin; row < end; row++) {
    for (const nf_array *vector = job->vectors; vector < job->vectors + job->count; vector++) {
      if (vector->type == NF_BOOLEAN)
        *to++ = (char)vector->booleans[row];
      else
        to = mempcpy(to, vector->numbers + row, 8);
    }
  }
  return to;
}

nf_status nf_binary_write_records(nf_task *task, nf_output *output, const nf_array *vectors,
                                  size_t count) {
  return nf_output_put_rows(task, output, count > 0 ? vectors->rows : 0, count, measure_records,
                            pack_records, &(packing){vectors, count});
}
