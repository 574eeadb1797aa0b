#include "run/files.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static nf_digest spell(XXH128_hash_t hash) {
  XXH128_canonical_t bytes;
  XXH128_canonicalFromHash(&bytes, hash);
  nf_digest digest;
  for (size_t i = 0; i < sizeof digest.digits; i++)
    digest.digits[i] = "0123456789abcdef"[bytes.digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
  return digest;
}

nf_digest nf_digest_bytes(const void *bytes, size_t count) {
  return spell(XXH3_128bits(bytes, count));
}

bool nf_digest_file(const char *path, size_t most, nf_digest *digest) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  XXH3_state_t state = {0};
  XXH3_128bits_reset(&state);
  char bytes[1 << 16];
  ssize_t count = 0;
  for (; (count = read(file, bytes, nf_size_min(sizeof bytes, most))) > 0; most -= (size_t)count)
    XXH3_128bits_update(&state, bytes, (size_t)count);
  nf_descriptor_close(&file);
  *digest = spell(XXH3_128bits_digest(&state));
  return count == 0;
}

void nf_descriptor_close(int *descriptor) {
  const int problem = errno;
  if (*descriptor >= 0)
    close(*descriptor);
  *descriptor = -1;
  errno = problem;
}

bool nf_descriptor_write(int descriptor, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t written = write(descriptor, (const char *)bytes + done, count - done);
    if (written < 0 && errno != EINTR)
      return false;
    done += written > 0 ? (size_t)written : 0;
  }
  return true;
}

bool nf_descriptor_lock(int descriptor, int byte, bool is_held) {
  struct flock lock = {.l_type = is_held ? F_WRLCK : F_UNLCK, .l_start = byte, .l_len = 1};
  return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

bool nf_descriptor_is_locked(int descriptor, int byte) {
  struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
  return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
