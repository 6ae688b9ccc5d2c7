#include "driver/profile/pprof.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

namespace goral::driver {
namespace {

constexpr size_t kMaxSize = size_t{256} << 20;

// The fields of one protocol buffer message. After damage it has no more, and `ok` is false.
class Fields {
 public:
  Fields(std::string_view bytes, bool& ok) : rest_(bytes), ok_(ok) {}

  bool Next() {
    if (rest_.empty() || !ok_) return false;
    uint64_t tag = Varint();
    number = tag >> 3;
    value = 0;
    bytes = {};
    is_scalar_ = (tag & 7) == 0;
    switch (tag & 7) {
      case 0: value = Varint(); break;
      case 1: Take(8); break;
      case 2: bytes = Take(Varint()); break;
      case 5: Take(4); break;
      default: ok_ = false;
    }
    ok_ &= number != 0;
    return ok_;
  }

  // For a repeated field of integers, which may be packed.
  void AppendTo(std::vector<uint64_t>& list) const {
    if (is_scalar_) list.push_back(value);
    for (Fields packed(bytes, ok_); ok_ && !packed.rest_.empty();) list.push_back(packed.Varint());
  }

  // The integer fields of the message in this field, by number.
  std::array<uint64_t, 6> Integers() const {
    std::array<uint64_t, 6> integers{};
    for (Fields inner(bytes, ok_); inner.Next();) {
      if (inner.number < integers.size()) integers[inner.number] = inner.value;
    }
    return integers;
  }

  uint64_t number = 0;
  uint64_t value = 0;
  std::string_view bytes;

 private:
  std::string_view Take(uint64_t size) {
    ok_ &= size <= rest_.size();
    std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t Varint() {
    uint64_t result = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      auto byte = static_cast<uint8_t>(Take(1)[0]);
      result |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return result;
    }
    ok_ = false;
    return 0;
  }

  std::string_view rest_;
  bool& ok_;
  bool is_scalar_ = false;
};

// The field numbers are those of pprof's profile.proto.
class Decoder {
 public:
  // Returns what is wrong, if anything.
  std::string_view Run(std::string_view bytes, ipo::Profile& profile) {
    for (Fields field(bytes, ok_); field.Next();) ReadField(field);
    std::optional<size_t> column = FindColumn();
    for (size_t next = 0; column && next < samples_.size(); ++next)
      AddSample(samples_[next], *column, profile);
    if (!ok_) return "it is damaged, or not in pprof's format";
    if (!column && !bytes.empty()) return "it is not a CPU profile";
    bool has_start_lines =
        std::ranges::any_of(functions_, [](const auto& entry) { return entry.second.start_line != 0; });
    if (!has_start_lines && !samples_.empty())
      return "its functions have no start lines, which Go 1.20 and later record";
    return {};
  }

 private:
  struct Function {
    uint64_t name;
    uint64_t start_line;
  };
  struct Line {
    uint64_t function;
    uint64_t line;
  };

  void ReadField(const Fields& field) {
    switch (field.number) {
      case 1: sample_types_.push_back(field.Integers()[1]); break;
      case 2: samples_.push_back(field.bytes); break;
      case 4: {
        std::vector<Line>& lines = locations_[field.Integers()[1]];
        for (Fields inner(field.bytes, ok_); inner.Next();) {
          if (inner.number == 4) lines.push_back({inner.Integers()[1], inner.Integers()[2]});
        }
        break;
      }
      case 5: functions_[field.Integers()[1]] = {field.Integers()[2], field.Integers()[5]}; break;
      case 6: strings_.push_back(field.bytes); break;
      case 12: period_ = field.value; break;
      default: break;
    }
  }

  std::string_view String(uint64_t index) {
    ok_ &= index < strings_.size();
    return ok_ ? strings_[index] : "";
  }

  // Which of a sample's values to read.
  std::optional<size_t> FindColumn() {
    for (size_t column = 0; column < sample_types_.size(); ++column) {
      std::string_view type = String(sample_types_[column]);
      unit_ = type == "samples" || period_ == 0 ? 1 : period_;
      if (type == "samples" || type == "cpu") return column;
    }
    return std::nullopt;
  }

  void AddSample(std::string_view bytes, size_t column, ipo::Profile& profile) {
    constexpr size_t kNearLocations = 2;
    constexpr size_t kMostFrames = 1024;
    constexpr uint64_t kMostSamples = uint64_t{1} << 24;  // Keeps sums and products from overflowing.
    std::vector<uint64_t> ids;
    std::vector<uint64_t> values;
    for (Fields field(bytes, ok_); field.Next();) {
      if (field.number <= 2) field.AppendTo(field.number == 1 ? ids : values);
    }
    ok_ &= values.size() == sample_types_.size();
    std::vector<ipo::Profile::Place> stack;
    size_t near = 0;
    for (size_t depth = 0; depth < ids.size() && stack.size() < kMostFrames; ++depth) {
      auto location = locations_.find(ids[depth]);
      ok_ &= location != locations_.end();
      if (!ok_) return;
      for (Line line : location->second) {
        auto function = functions_.find(line.function);
        ok_ &= function != functions_.end();
        if (!ok_) return;
        stack.push_back({Name(String(function->second.name)),
                         static_cast<int32_t>(line.line - function->second.start_line)});
      }
      if (depth < kNearLocations) near = stack.size();
    }
    // The difference of two profiles has negative values.
    if (ok_ && static_cast<int64_t>(values[column]) > 0)
      profile.Add(stack, near,
                  static_cast<int64_t>(std::clamp<uint64_t>(values[column] / unit_, 1, kMostSamples)));
  }

  bool ok_ = true;
  uint64_t period_ = 0;
  uint64_t unit_ = 1;  // What one sample adds to the value.
  std::vector<uint64_t> sample_types_;
  std::vector<std::string_view> samples_;
  std::vector<std::string_view> strings_;
  std::unordered_map<uint64_t, Function> functions_;
  std::unordered_map<uint64_t, std::vector<Line>> locations_;
};

// Returns what is wrong, if anything.
std::string_view Unpack(const std::string& path, std::string& bytes) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) return std::strerror(errno);
  std::string piece(size_t{1} << 16, '\0');
  for (int size = 0; (size = gzread(file.get(), piece.data(), piece.size())) > 0;) {
    bytes.append(piece, 0, size);
    if (bytes.size() > kMaxSize) return "it unpacks to over 256 MiB";
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  return status == Z_OK ? "" : status == Z_ERRNO ? std::strerror(errno) : "it is damaged or cut short";
}

}  // namespace

std::unique_ptr<ipo::Profile> ReadProfile(const std::string& path, std::string& error) {
  std::string bytes;
  auto profile = std::make_unique<ipo::Profile>();
  error = Unpack(path, bytes);
  if (error.empty()) error = Decoder().Run(bytes, *profile);
  if (!error.empty()) return nullptr;
  profile->Finish();
  return profile;
}

}  // namespace goral::driver
