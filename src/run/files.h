// Writing, locking and digesting files. Each call that can fail returns false with errno set.
#ifndef NF_RUN_FILES_H
#define NF_RUN_FILES_H

#include <stdbool.h>
#include <stddef.h>

// The 128 bits of XXH3, in hexadecimal.
typedef struct {
  char digits[32];
} nf_digest;

nf_digest nf_digest_bytes(const void *bytes, size_t count);

// Of a file's first `most` bytes.
bool nf_digest_file(const char *path, size_t most, nf_digest *digest);

// Closes a descriptor unless it is -1, and makes it so.
void nf_descriptor_close(int *descriptor);

bool nf_descriptor_write(int descriptor, const void *bytes, size_t count);

// Takes or frees one byte's lock without waiting. Forks share it until the last one is gone.
bool nf_descriptor_lock(int descriptor, int byte, bool is_held);

// Whether the byte is locked through another descriptor.
bool nf_descriptor_is_locked(int descriptor, int byte);

#endif
