#include "driver/load/source_files.h"

#include <algorithm>

#include "support/text.h"

namespace goral::driver {

std::string SourceFiles::OnDisk(const std::string& path) const {
  if (replacements_.empty()) return path;
  for (std::string above = path; !above.empty(); above = ParentPath(above)) {
    if (auto found = replacements_.find(above); found != replacements_.end())
      return above == path ? found->second : "";
  }
  return path;
}

bool SourceFiles::HasAdditions(const std::string& folder) const {
  for (auto at = replacements_.lower_bound(folder + "/");
       at != replacements_.end() && IsWithin(at->first, folder); ++at) {
    if (!at->second.empty()) return true;
  }
  return false;
}

std::vector<FolderEntry> SourceFiles::List(const std::string& folder) const {
  std::vector<FolderEntry> entries =
      OnDisk(folder) == folder ? ListFolder(folder) : std::vector<FolderEntry>();
  for (auto at = replacements_.lower_bound(folder + "/");
       at != replacements_.end() && IsWithin(at->first, folder); ++at) {
    std::string_view below = PathBelow(at->first, folder);
    FolderEntry entry{std::string(CutAt(below, "/"))};
    entry.is_folder = !below.empty();
    if (entry.is_folder && at->second.empty()) continue;
    auto place = std::ranges::lower_bound(entries, entry.name, {}, &FolderEntry::name);
    if (place != entries.end() && place->name == entry.name) place = entries.erase(place);
    if (!at->second.empty()) entries.insert(place, entry);
  }
  return entries;
}

}  // namespace goral::driver
