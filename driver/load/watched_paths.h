// The files and folders that the go command looked at, with enough of each to tell whether it would find the
// same again.
#pragma once

#include <ctime>
#include <string>

#include "support/codec.h"

namespace goral::driver {

struct WatchedPath {
  // What about it matters.
  enum class Aspect : uint8_t {
    kPresence,
    kContents,    // Of a Go file only its constraint and imports, and of a folder the names of its source
                  // files.
    kSubfolders,  // As kContents, and the names of a folder's folders too.
  };

  std::string path;
  Aspect aspect;

  // Whether what matters may have changed since that time.
  bool IsNewerThan(timespec time) const;
  void Record(Encoder& out) const;
  // Reads one record.
  static bool IsUnchanged(Decoder& in);
};

}  // namespace goral::driver
