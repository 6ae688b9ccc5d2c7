// Source files, and positions in them that fit in 32 bits.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "support/name.h"

namespace goral {

// A byte of some file. Positions in one file are ordered; the order between files depends on thread timing
// and must never reach the output.
enum class Pos : uint32_t { kNone = 0 };

struct Location {
  Name file;
  uint32_t line = 0;    // From 1; 0 for Pos::kNone.
  uint32_t column = 0;  // From 1, in bytes; 0 where a //line directive leaves it unknown.
};

class SourceFile {
 public:
  struct LineDirective {
    uint32_t offset;
    Location location;
  };

  SourceFile(Name path, std::function<std::string()> read, uint32_t base)
      : path_(path), read_(std::move(read)), base_(base) {}

  Name path() const { return path_; }
  // A zero byte follows the text.
  std::string_view text() const {
    if (!is_read_.load(std::memory_order_acquire)) Read();
    return text_;
  }
  Pos PosAt(size_t offset) const { return static_cast<Pos>(base_ + offset); }
  uint32_t OffsetOf(Pos pos) const { return static_cast<uint32_t>(pos) - base_; }

  // Says that the byte at `offset` stands at `location`. Called in offset order, before the file is shared.
  void AddLineDirective(uint32_t offset, Location location) { directives_.push_back({offset, location}); }
  const std::vector<LineDirective>& line_directives() const { return directives_; }
  // Honours line directives.
  Location Locate(Pos pos) const;
  Location LocatePhysically(Pos pos) const;

 private:
  void Read() const;

  Name path_;
  std::function<std::string()> read_;
  mutable std::once_flag read_once_;
  mutable std::atomic<bool> is_read_ = false;
  mutable std::string text_;
  uint32_t base_;
  std::vector<LineDirective> directives_;
  mutable std::once_flag lines_found_;
  mutable std::vector<uint32_t> line_starts_;
};

// Owns the files of a build. Any thread may call any member; only Add locks.
class SourceMap {
 public:
  SourceMap();

  // Returns null when the build's source has outgrown the 4 GiB that positions can name.
  SourceFile* Add(Name path, std::string text);
  // For a text of that size, which is read only if something needs it.
  SourceFile* Add(Name path, size_t size, std::function<std::string()> read);
  const SourceFile& FileOf(Pos pos) const;
  Location Locate(Pos pos) const { return pos == Pos::kNone ? Location() : FileOf(pos).Locate(pos); }

 private:
  // Files start on page boundaries, so that one table lookup finds the file of a position.
  static constexpr uint32_t kPageBits = 12;
  static constexpr size_t kPages = size_t{1} << (32 - kPageBits);

  std::mutex mutex_;
  std::vector<std::unique_ptr<SourceFile>> files_;
  // From malloc, whose pages take no memory until they are used.
  std::unique_ptr<const SourceFile*[], void (*)(void*)> file_of_page_;
  size_t next_page_ = 1;
};

}  // namespace goral
