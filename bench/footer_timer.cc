// Prints the seconds that the schema of a Parquet file takes in a running process, then its fields.

#include <fmt/format.h>

#include <chrono>
#include <string>

#include "parquet/footer.h"

namespace lakelet {
namespace {

std::string ReadSchema(const std::string& path) {
  const parquet::Footer footer = parquet::FooterReader().Read(*storage::LocalStorage().Open(path));
  std::string lines;
  for (const parquet::Field& field : footer.schema->fields) {
    lines += field.name + ' ' + ArrowTypeName(field) + '\n';
  }
  return lines;
}

}  // namespace
}  // namespace lakelet

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  lakelet::ReadSchema(argv[1]);  // the peers are warmed up too
  const auto start = std::chrono::steady_clock::now();
  const std::string schema = lakelet::ReadSchema(argv[1]);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("{}\n{}", elapsed.count(), schema);
}
