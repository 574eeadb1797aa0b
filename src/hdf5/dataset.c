// Rows are read in the file's own layout, since HDF5's conversion of compound values is slow.
#include "hdf5/dataset.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20, CAUSE_BYTES = 300, MOST_FIELDS = 1 << 20, DEEPEST = 32 };

static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *cause) {
  if (depth == 0)
    (void)snprintf(cause, CAUSE_BYTES, "%s", error->desc ? error->desc : "");
  return 0;
}

nf_status nf_hdf5_fail(nf_task *task) {
  char cause[CAUSE_BYTES] = "";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, cause);
  const char *meaning = "it is damaged or cut off";
  if (strstr(cause, "truncated") || strstr(cause, "addr overflow"))
    meaning = "it is cut off";
  else if (strstr(cause, "signature not found"))
    meaning = "it is not an HDF5 file";
  else if (strstr(cause, "lock") || strstr(cause, "already open for write"))
    meaning = "it is damaged, or another program is writing it";
  return nf_task_fail(task, NF_FAILED, "%s (HDF5: %s)", meaning, cause);
}

nf_status nf_hdf5_open(nf_task *task, const char *path, hid_t *file) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  return *file < 0 ? nf_hdf5_fail(task) : NF_OK;
}

static bool is_truth_enum(hid_t type) {
  return H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 &&
         H5Tget_member_index(type, "FALSE") == 0 && H5Tget_member_index(type, "TRUE") == 1;
}

static bool is_ieee(hid_t type, size_t size) {
  const size_t bias = H5Tget_ebias(type);
  return (size == 2 && bias == 15) || (size == 4 && bias == 127) || (size == 8 && bias == 1023);
}

static char kind_of(hid_t type, size_t size) {
  const H5T_class_t class = H5Tget_class(type);
  if (class == H5T_STRING)
    return H5Tis_variable_str(type) > 0 ? NF_HDF5_POINTER : NF_HDF5_TEXT;
  if (H5Tget_precision(type) != 8 * size)
    return NF_HDF5_OTHER;
  if (class == H5T_FLOAT)
    return is_ieee(type, size) ? 'f' : NF_HDF5_OTHER;
  // h5py stores a mask as an enumeration, and PyTables as a bit field.
  if ((class == H5T_ENUM && is_truth_enum(type)) || (class == H5T_BITFIELD && size == 1))
    return 'b';
  nf_type held = NF_INTEGER;
  if ((class != H5T_INTEGER && class != H5T_ENUM) || !nf_binary_type('i', size, &held))
    return NF_HDF5_OTHER;
  return H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
}

static nf_status add_leaf(nf_hdf5_dataset *set, hid_t type, const char *name, size_t offset) {
  nf_hdf5_field *fields =
      nf_memory_grow(set->fields, &set->field_capacity, set->field_count + 1, sizeof *fields);
  if (!fields)
    return NF_NO_MEMORY;
  set->fields = fields;
  const size_t size = H5Tget_size(type);
  const char kind = kind_of(type, size);
  nf_hdf5_field *field = &fields[set->field_count++];
  *field = (nf_hdf5_field){
      .name = strdup(name),
      .layout = {kind, size, H5Tget_order(type) != H5Tget_order(H5T_NATIVE_INT), offset, NULL},
      .is_space_padded = kind == NF_HDF5_TEXT && H5Tget_strpad(type) == H5T_STR_SPACEPAD};
  return field->name ? NF_OK : NF_NO_MEMORY;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST levels
static nf_status add_fields(nf_task *task, nf_hdf5_dataset *set, hid_t type, const char *name,
                            size_t offset, int depth) {
  const size_t size = H5Tget_size(type);
  if (size == 0 || offset > set->value_size || size > set->value_size - offset || depth > DEEPEST ||
      set->field_count > MOST_FIELDS)
    return nf_task_fail(task, NF_INVALID, "the type of its values is damaged or too involved");
  const bool is_array = H5Tget_class(type) == H5T_ARRAY;
  if (!is_array && H5Tget_class(type) != H5T_COMPOUND)
    return add_leaf(set, type, name, offset);
  nf_status status = NF_OK;
  for (unsigned i = 0, count = is_array ? 1 : (unsigned)H5Tget_nmembers(type);
       i < count && status == NF_OK; i++) {
    const hid_t part = is_array ? H5Tget_super(type) : H5Tget_member_type(type, i);
    const size_t part_size = H5Tget_size(part);
    char *member = is_array ? NULL : H5Tget_member_name(type, i);
    char *path = NULL;
    if (is_array)
      count = (unsigned)(size / nf_size_max(part_size, 1));
    const int made = is_array
                         ? asprintf(&path, "%s%s%u", name, *name ? "_" : "x", i + 1)
                         : asprintf(&path, "%s%s%s", name, *name ? "." : "", member ? member : "");
    const size_t inner = is_array ? i * part_size : H5Tget_member_offset(type, i);
    status = made < 0 ? NF_NO_MEMORY : add_fields(task, set, part, path, offset + inner, depth + 1);
    free(made < 0 ? NULL : path);
    H5free_memory(member);
    H5Tclose(part);
  }
  return status;
}

static size_t rows_in_chunk(hid_t id) {
  hsize_t chunk[H5S_MAX_RANK] = {1};
  const hid_t properties = H5Dget_create_plist(id);
  if (H5Pget_layout(properties) == H5D_CHUNKED)
    H5Pget_chunk(properties, H5S_MAX_RANK, chunk);
  H5Pclose(properties);
  return nf_size_max(chunk[0], 1);
}

nf_status nf_hdf5_dataset_open(nf_task *task, hid_t file, const char *path, nf_hdf5_dataset *set) {
  set->id = H5Dopen2(file, path, H5P_DEFAULT);
  set->type = set->id < 0 ? -1 : H5Dget_type(set->id);
  set->space = set->type < 0 ? -1 : H5Dget_space(set->id);
  set->rank = set->space < 0 ? -1 : H5Sget_simple_extent_dims(set->space, set->shape, NULL);
  if (set->rank < 0)
    return nf_hdf5_fail(task);
  set->value_size = H5Tget_size(set->type);
  set->width = set->rank == 2 ? set->shape[1] : 1;
  size_t row_size = 0;
  if (__builtin_mul_overflow(set->width, set->value_size, &row_size))
    return nf_task_fail(task, NF_INVALID, "its rows are too wide");
  const size_t chunk = rows_in_chunk(set->id);
  set->block_rows = chunk * nf_size_max(BLOCK_BYTES / nf_size_max(row_size, 1) / chunk, 1);
  set->block_rows = nf_size_min(set->block_rows, nf_size_max(set->shape[0], 1));
  return add_fields(task, set, set->type, "", 0, 0);
}

// Frees the texts that the last block points to.
static void forget_block(nf_hdf5_dataset *set) {
  if (set->block_space <= 0)
    return;
  H5Dvlen_reclaim(set->type, set->block_space, H5P_DEFAULT, set->block);
  H5Sclose(set->block_space);
  set->block_space = 0;
}

static bool points_to_memory(const nf_hdf5_dataset *set) {
  for (size_t j = 0; j < set->field_count; j++) {
    if (set->fields[j].layout.kind == NF_HDF5_POINTER ||
        set->fields[j].layout.kind == NF_HDF5_OTHER)
      return true;
  }
  return false;
}

static nf_status explain_failed_read(nf_task *task, const nf_hdf5_dataset *set) {
  const hid_t errors = H5Eget_current_stack();
  const hid_t properties = H5Dget_create_plist(set->id);
  char name[64] = "";
  H5Z_filter_t missing = 0;
  for (int i = 0; i < H5Pget_nfilters(properties) && missing == 0; i++) {
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
    missing = H5Zfilter_avail(filter) > 0 ? 0 : filter;
  }
  H5Pclose(properties);
  H5Eset_current_stack(errors);
  if (missing == 0)
    return nf_hdf5_fail(task);
  return nf_task_fail(task, NF_FAILED,
                      "it needs the HDF5 filter %d (%s), which is not installed; point "
                      "HDF5_PLUGIN_PATH at its plugin, or save the data with gzip",
                      missing, *name ? name : "unnamed");
}

nf_status nf_hdf5_dataset_read(nf_task *task, nf_hdf5_dataset *set, size_t first, size_t count,
                               size_t step, void *to) {
  forget_block(set);
  if (!to && !set->block)
    set->block = nf_memory_zeroed(set->block_rows, set->width * set->value_size);
  if (!to && !set->block)
    return NF_NO_MEMORY;
  const hsize_t size[] = {count, set->width};
  if (H5Sselect_hyperslab(set->space, H5S_SELECT_SET, (hsize_t[]){first, 0}, (hsize_t[]){step, 1},
                          size, NULL) < 0)
    return nf_hdf5_fail(task);
  // Rows that were never written are left as they are when the dataset has no fill value.
  if (to || points_to_memory(set))
    memset(to ? to : set->block, 0, count * set->width * set->value_size);
  const hid_t space = H5Screate_simple(set->rank, size, NULL);
  const nf_status status =
      H5Dread(set->id, set->type, space, set->space, H5P_DEFAULT, to ? to : set->block) < 0
          ? explain_failed_read(task, set)
          : NF_OK;
  if (status == NF_OK && !to && points_to_memory(set))
    set->block_space = space;
  else
    H5Sclose(space);
  return status;
}

void nf_hdf5_dataset_release(nf_hdf5_dataset *set) {
  forget_block(set);
  const hid_t held[] = {set->space, set->type, set->id};
  for (size_t i = 0; i < sizeof held / sizeof *held; i++) {
    if (held[i] > 0)
      H5Idec_ref(held[i]);
  }
  for (size_t j = 0; j < set->field_count; j++)
    free(set->fields[j].name);
  free(set->fields);
  free(set->block);
  *set = (nf_hdf5_dataset){0};
}
