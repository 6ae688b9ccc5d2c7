// Writes JSON objects in the layouts that the go command uses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace goral::driver {

class JsonObject {
 public:
  void String(std::string_view key, std::string_view value);
  // A number, true or false.
  void Literal(std::string_view key, std::string_view text);
  void List(std::string_view key, const std::vector<std::string>& values);
  void Object(std::string_view key, const JsonObject& object);

  std::string Indented() const;
  // For an object without lists and objects.
  std::string OnOneLine() const;

 private:
  std::vector<std::pair<std::string, std::string>> members_;
};

}  // namespace goral::driver
