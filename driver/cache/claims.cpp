#include "driver/cache/claims.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace goral::driver {

Claims::Claims(const std::string& path) : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {}

Claims::~Claims() { close(file_); }

std::vector<Digest> Claims::Take(std::vector<Digest> keys) const {
  std::ranges::sort(keys);
  std::vector<Digest> awaited;
  for (Digest key : keys) {
    if (!Lock(key, F_SETLK, F_WRLCK) && Lock(key, F_SETLKW, F_WRLCK)) awaited.push_back(key);
  }
  return awaited;
}

void Claims::Drop(Digest key) const { Lock(key, F_SETLK, F_UNLCK); }

bool Claims::Lock(Digest key, int command, short type) const {
  struct flock range {};
  range.l_type = type;
  range.l_start = static_cast<off_t>(key.low >> 2);  // It and its end must be positive.
  range.l_len = 1;
  return fcntl(file_, command, &range) == 0;
}

}  // namespace goral::driver
