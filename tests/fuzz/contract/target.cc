// An input is a contract, which is read and laid over a schema with a column of each kind.

#include "base/error.h"
#include "contract/odcs.h"
#include "contract/plan.h"

namespace lakelet::contract {
namespace {

using enum parquet::Kind;

parquet::Schema MakeSchema() {
  const parquet::Field text{.name = "t", .type = {.kind = kString}};
  return {.fields = {text,
                     {.name = "i", .type = {.kind = kInteger, .width = 8, .is_unsigned = true}},
                     {.name = "f", .type = {.kind = kFloat, .width = 32}},
                     {.name = "n", .type = {.kind = kDecimal, .width = 38, .scale = 30}},
                     {.name = "d", .type = {.kind = kDate}},
                     {.name = "w", .type = {.kind = kTimestamp, .scale = 9, .is_utc = true}},
                     {.name = "l", .type = {.kind = kList}, .children = {text}},
                     {.name = "m", .type = {.kind = kMap}, .children = {text, text}},
                     {.name = "s", .type = {.kind = kStruct}, .children = {text}}},
          .columns = {{}}};
}

void Run(const std::string& input) {
  static const parquet::Schema kSchema = MakeSchema();
  try {
    const Contract contract = ParseContract(input, "input");
    for (const bool is_text : {false, true}) MakePlan(contract, {}, kSchema, is_text);
  } catch (const Error&) {
    // A refusal is a right answer. Any other exception ends the run.
  }
}

}  // namespace
}  // namespace lakelet::contract

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::contract::Run(std::string(data, data + size));
  return 0;
}
