#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lakelet::contract {

// A contract's YAML, read with errors that name the file and the line.
class YamlSource {
 public:
  using Entry = std::pair<std::string, YAML::Node>;

  YamlSource(const std::string& source, std::string path);

  const YAML::Node& Root() const { return root_; }

  [[noreturn]] void Fail(const YAML::Node& at, std::string_view fault) const;

  // Each throws unless the node has that shape. `what` is its key, for the message.
  std::string Text(const YAML::Node& node, std::string_view what);
  bool Flag(const YAML::Node& node, std::string_view what) const;
  double Number(const YAML::Node& node, std::string_view what);
  std::vector<YAML::Node> Items(const YAML::Node& node, std::string_view what);
  std::vector<Entry> Entries(const YAML::Node& node, std::string_view what);  // those with a value

 private:
  // Aliases let a small file expand without end, so what is read from it is rationed.
  void Spend(size_t bytes);

  std::string path_;
  YAML::Node root_;
  size_t spent_ = 0;
};

// Whether `key` is one of `keys`, which each stand between spaces.
bool IsAmong(std::string_view key, std::string_view keys);

}  // namespace lakelet::contract
