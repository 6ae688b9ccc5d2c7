#include "driver/cache/claims.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace goral::driver {

Claims::Claims(const std::string& path) : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {}

Claims::~Claims() { close(file_); }

void Claims::Take(std::vector<Digest> keys) const {
  std::ranges::sort(keys);
  for (Digest key : keys) Lock(key, F_WRLCK);
}

void Claims::Drop(Digest key) const { Lock(key, F_UNLCK); }

void Claims::Lock(Digest key, short type) const {
  struct flock range {
    .l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(key.low >> 2), .l_len = 1
  };
  fcntl(file_, F_SETLKW, &range);
}

}  // namespace goral::driver
