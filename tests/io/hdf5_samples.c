// Writes the files of hdf5_spec.lua into the current folder.
#include <hdf5.h>
#include <stddef.h>
#include <stdint.h>

enum { ROWS = 1000, LONG_ROWS = 300000, PRIVATE_FILTER = 307 + 1000 };

typedef struct {
  int64_t event;
  float pt;
  double p[2];
  struct {
    uint16_t hits;
  } track;
  uint8_t good;
  char tag[4];
  const char *note;
  hvl_t jets;
} record;

static hid_t create(const char *name) {
  return H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
}

static void put(hid_t place, const char *name, hid_t stored, hid_t held, int rank,
                const hsize_t *shape, hid_t properties, const void *values) {
  const hid_t set = H5Dcreate2(place, name, stored, H5Screate_simple(rank, shape, NULL),
                               H5P_DEFAULT, properties, H5P_DEFAULT);
  H5Dwrite(set, held, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  H5Dclose(set);
}

static hid_t chunked(int rank, const hsize_t *chunk, H5Z_filter_t filter) {
  const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(properties, rank, chunk);
  H5Pset_filter(properties, filter, H5Z_FLAG_MANDATORY, 1, (unsigned[]){1});
  return properties;
}

static hid_t text_type(size_t size) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, size);
  return type;
}

static void write_compound(void) {
  const hid_t track = H5Tcreate(H5T_COMPOUND, sizeof(uint16_t));
  H5Tinsert(track, "hits", 0, H5T_NATIVE_UINT16);
  const hid_t truth = H5Tenum_create(H5T_NATIVE_INT8);
  H5Tenum_insert(truth, "FALSE", &(int8_t){0});
  H5Tenum_insert(truth, "TRUE", &(int8_t){1});
  const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(record));
  H5Tinsert(type, "event", offsetof(record, event), H5T_NATIVE_INT64);
  H5Tinsert(type, "pt", offsetof(record, pt), H5T_NATIVE_FLOAT);
  H5Tinsert(type, "p", offsetof(record, p), H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, (hsize_t[]){2}));
  H5Tinsert(type, "track", offsetof(record, track), track);
  H5Tinsert(type, "good", offsetof(record, good), truth);
  H5Tinsert(type, "tag", offsetof(record, tag), text_type(4));
  H5Tinsert(type, "note", offsetof(record, note), text_type(H5T_VARIABLE));
  H5Tinsert(type, "jets", offsetof(record, jets), H5Tvlen_create(H5T_NATIVE_INT));
  static record records[ROWS];
  for (int i = 0; i < ROWS; i++)
    records[i] = (record){(INT64_C(1) << 60) + i,  0.5F * (float)i,       {i, -i},
                          {(uint16_t)(60000 + i)}, (uint8_t)(i % 2),      "mu",
                          i % 2 ? "odd" : "even",  {1, &records[i].event}};
  put(create("compound.h5"), "events", type, type, 1, (hsize_t[]){ROWS},
      chunked(1, (hsize_t[]){64}, H5Z_FILTER_DEFLATE), records);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the library sets the signature
static size_t keep_bytes(unsigned flags, size_t count, const unsigned *settings, size_t bytes,
                         size_t *room, void **buffer) {
  (void)flags, (void)count, (void)settings, (void)room, (void)buffer;
  return bytes;
}

int main(void) {
  static double values[LONG_ROWS];
  for (int i = 0; i < LONG_ROWS; i++)
    values[i] = i;
  const hid_t held = H5T_NATIVE_DOUBLE;
  const hsize_t matrix[] = {LONG_ROWS / 3, 3};
  put(create("plain.h5"), "points", held, held, 2, matrix, H5P_DEFAULT, values);

  const hid_t file = create("several.h5");
  put(file, "swapped", H5T_IEEE_F32BE, held, 2, matrix,
      chunked(2, (hsize_t[]){7001, 2}, H5Z_FILTER_DEFLATE), values);
  put(file, "cube", held, held, 3, (hsize_t[]){2, 2, 2}, H5P_DEFAULT, values);
  put(file, "empty", held, held, 2, (hsize_t[]){0, 3}, H5P_DEFAULT, values);
  const hid_t group = H5Gcreate2(file, "run", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  put(group, "x", held, held, 1, (hsize_t[]){ROWS}, H5P_DEFAULT, values);
  put(group, "n", H5T_STD_I32BE, held, 1, (hsize_t[]){ROWS}, H5P_DEFAULT, values + 1);
  put(group, "energy", held, held, 0, NULL, H5P_DEFAULT, values);
  put(file, "long", held, held, 1, (hsize_t[]){LONG_ROWS}, H5P_DEFAULT, values);
  put(file, "short", held, held, 1, (hsize_t[]){2}, H5P_DEFAULT, values);

  H5Zregister(
      &(H5Z_class2_t){H5Z_CLASS_T_VERS, PRIVATE_FILTER, 1, 1, "squeeze", NULL, NULL, keep_bytes});
  put(create("filtered.h5"), "x", held, held, 1, (hsize_t[]){ROWS},
      chunked(1, (hsize_t[]){64}, PRIVATE_FILTER), values);
  write_compound();
  return H5close() < 0;
}
