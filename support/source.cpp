#include "support/source.h"

#include <algorithm>
#include <cstdlib>

namespace goral {

void SourceFile::Read() const {
  std::call_once(read_once_, [&] { text_ = read_(); });
  is_read_.store(true, std::memory_order_release);
}

Location SourceFile::LocatePhysically(Pos pos) const {
  std::call_once(lines_found_, [&] {
    std::string_view text = this->text();
    line_starts_.reserve(text.size() / 24);
    line_starts_.push_back(0);
    for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
      line_starts_.push_back(static_cast<uint32_t>(at + 1));
    }
  });
  uint32_t offset = OffsetOf(pos);
  auto next_line = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return {path_, static_cast<uint32_t>(next_line - line_starts_.begin()), offset - next_line[-1] + 1};
}

Location SourceFile::Locate(Pos pos) const {
  Location physical = LocatePhysically(pos);
  auto next = std::ranges::upper_bound(directives_, OffsetOf(pos), {}, &LineDirective::offset);
  if (next == directives_.begin()) return physical;
  const auto& [offset, stated] = next[-1];
  Location anchor = LocatePhysically(PosAt(offset));
  uint32_t column =
      physical.line == anchor.line ? stated.column + physical.column - anchor.column : physical.column;
  return {stated.file, stated.line + physical.line - anchor.line, stated.column == 0 ? 0 : column};
}

SourceMap::SourceMap()
    : file_of_page_(static_cast<const SourceFile**>(std::malloc(sizeof(void*) * kPages)), std::free) {}

SourceFile* SourceMap::Add(Name path, std::string text) {
  size_t size = text.size();
  return Add(path, size, [text = std::move(text)]() mutable { return std::move(text); });
}

SourceFile* SourceMap::Add(Name path, size_t size, std::function<std::string()> read) {
  size_t pages = (size >> kPageBits) + 1;
  std::lock_guard lock(mutex_);
  if (pages > kPages - next_page_) return nullptr;
  auto base = static_cast<uint32_t>(next_page_ << kPageBits);
  SourceFile* file = files_.emplace_back(std::make_unique<SourceFile>(path, std::move(read), base)).get();
  std::fill_n(&file_of_page_[next_page_], pages, file);
  next_page_ += pages;
  return file;
}

const SourceFile& SourceMap::FileOf(Pos pos) const {
  return *file_of_page_[static_cast<uint32_t>(pos) >> kPageBits];
}

}  // namespace goral
