#include "driver/fetch/proxy.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "support/text.h"

namespace goral::driver {
namespace {

struct Failure {
  std::string message;  // Empty for success.
  bool is_absent = false;
};

size_t Append(char* bytes, size_t size, size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  body.append(bytes, size * count);
  return body.size() > kMaxModuleBytes ? 0 : size * count;
}

// Messages must not show a password.
std::string WithoutUser(std::string url) {
  size_t host = url.find("://") + 3;
  size_t at = url.rfind('@', url.find('/', host));
  return at == std::string::npos || at < host ? url : url.erase(host, at + 1 - host);
}

Failure Download(const std::string& url, std::string& body) {
  constexpr long kPatienceSeconds = 60;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  body.clear();
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "https,http,file");
  curl_easy_setopt(curl.get(), CURLOPT_REDIR_PROTOCOLS_STR,
                   url.starts_with("https:") ? "https" : "https,http");
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, Append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  CURLcode code = curl_easy_perform(curl.get());
  if (code == CURLE_OK) return {};
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  std::string why = code == CURLE_HTTP_RETURNED_ERROR ? fmt::format("HTTP status {}", status)
                    : code == CURLE_WRITE_ERROR       ? "it is larger than 500 MiB"
                                                      : curl_easy_strerror(code);
  return {fmt::format("reading {}: {}", WithoutUser(url), why),
          status == 404 || status == 410 || code == CURLE_FILE_COULDNT_READ_FILE};
}

}  // namespace

std::string AskProxies(std::string_view proxies, const std::string& file, std::string& body) {
  std::string messages;
  while (!proxies.empty()) {
    size_t end = std::min(proxies.find_first_of(",|"), proxies.size());
    std::string_view proxy = Trim(proxies.substr(0, end));
    // After a bar the next proxy is tried on any failure; after a comma, only if this one lacks the file.
    bool tolerates_failure = proxies.substr(end).starts_with('|');
    proxies.remove_prefix(std::min(end + 1, proxies.size()));
    if (proxy == "off") return messages + "module lookup disabled by GOPROXY=off";
    if (proxy == "direct")
      return messages + "Goral does not fetch from version control; run: go mod download";
    if (proxy.ends_with('/')) proxy.remove_suffix(1);
    Failure failure = Download(
        fmt::format("{}{}/{}", proxy.find("://") == std::string_view::npos ? "https://" : "", proxy, file),
        body);
    if (failure.message.empty()) return "";
    if (proxies.empty() || (!failure.is_absent && !tolerates_failure)) return messages + failure.message;
    messages += failure.message + "\n\t";
  }
  return "GOPROXY names no proxy";
}

}  // namespace goral::driver
