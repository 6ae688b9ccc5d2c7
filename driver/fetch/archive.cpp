#include "driver/fetch/archive.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <zip.h>

#include <array>
#include <memory>

#include "driver/fetch/proxy.h"
#include "support/files.h"

namespace goral::driver {
namespace {

std::array<unsigned char, SHA256_DIGEST_LENGTH> Sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

bool StaysBelow(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix) || name.find_first_of("\\\n") != std::string_view::npos) return false;
  if (name.ends_with('/')) name.remove_suffix(1);
  return JoinPath("", name) == name;
}

}  // namespace

std::string ReadArchive(std::string_view zip, const std::string& prefix, Files& files) {
  zip_source_t* source = zip_source_buffer_create(zip.data(), zip.size(), 0, nullptr);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open_from_source(source, ZIP_RDONLY, nullptr),
                                                         zip_discard);
  if (!archive) return "the download is not a zip file";
  size_t room = kMaxModuleBytes;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t entry{};
    if (zip_stat_index(archive.get(), i, ZIP_FL_ENC_RAW, &entry) != 0) return "the zip file is damaged";
    if (!StaysBelow(entry.name, prefix))
      return fmt::format("the zip file's entry {} lies outside {}", entry.name, prefix);
    if (entry.size > room) return "the module is larger than 500 MiB";
    room -= entry.size;
    auto [file, is_new] = files.try_emplace(entry.name, entry.size, '\0');
    if (!is_new) return fmt::format("the zip file has {} twice", entry.name);
    std::unique_ptr<zip_file_t, decltype(&zip_fclose)> reader(zip_fopen_index(archive.get(), i, 0),
                                                              zip_fclose);
    if (!reader ||
        zip_fread(reader.get(), file->second.data(), entry.size) != static_cast<zip_int64_t>(entry.size)) {
      return fmt::format("the zip file's entry {} is damaged", entry.name);
    }
  }
  return "";
}

std::string HashFiles(const Files& files) {
  std::string summary;
  for (const auto& [name, text] : files)
    summary += fmt::format("{:02x}  {}\n", fmt::join(Sha256(text), ""), name);
  std::array<unsigned char, 2 * SHA256_DIGEST_LENGTH> base64{};
  int size = EVP_EncodeBlock(base64.data(), Sha256(summary).data(), SHA256_DIGEST_LENGTH);
  return "h1:" + std::string(base64.begin(), base64.begin() + size);
}

}  // namespace goral::driver
