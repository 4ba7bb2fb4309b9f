#pragma once

#include <span>
#include <string_view>

namespace lakelet::jobs {

struct CarriedFile {
  std::string_view name;  // such as host/start.py
  std::string_view bytes;
};

// The Python host, the plugin for Spark and the notebooks. cmake/Carry.cmake writes this function.
std::span<const CarriedFile> CarriedFiles();

}  // namespace lakelet::jobs
