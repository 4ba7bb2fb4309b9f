#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.h"
#include "engine/result.h"

// `--chart`, and the options that go with it.
namespace lakelet::cli {

struct ChartArguments {
  std::optional<std::string> kind;
  bool svg = false;
  std::optional<uint64_t> width;
  std::optional<uint64_t> height;
  std::optional<uint64_t> bins;
};

void AddChartOptions(const Command& command, ChartArguments& arguments);
void CheckChartArguments(const ChartArguments& arguments);
void PrintChart(engine::Result& result, const ChartArguments& arguments);

}  // namespace lakelet::cli
