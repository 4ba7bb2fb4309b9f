#include "base/error.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/measurement_file.h"
#include "cli/text_file.h"
#include "cli/whole_number.h"

namespace lakelet::cli {
namespace {

struct Arguments {
  generate::MeasurementOptions options{.rows = 1'000'000};
  std::string out = "-";
  std::string separator = ";";
  std::string stations = "cities";
  std::optional<std::string> prefix;
  uint64_t decimals = 1;
  bool no_header = false;
};

char Separator(const std::string& text) {
  if (text == "tab" || text == "\\t" || text == "\t") return '\t';
  if (text.size() == 1 && std::ispunct(static_cast<uint8_t>(text[0])) != 0 &&
      text.find_first_of("\".-") == std::string::npos) {
    return text[0];
  }
  throw Error(ErrorKind::kUsage, "'{}' cannot be the separator. Try ';', ',', '|' or tab", text);
}

std::vector<generate::Station> Stations(const Arguments& arguments) {
  const std::optional<uint64_t> count = ParseWholeNumber(arguments.stations);
  if (!count) {
    if (arguments.prefix) throw Error(ErrorKind::kUsage, "--prefix needs a number as --stations");
    if (arguments.stations == "cities") return generate::Cities();
    return generate::ParseStations(ReadTextFile(arguments.stations), arguments.stations);
  }
  if (*count == 0 || *count > limits::kMadeUpStations) {
    throw Error(ErrorKind::kUsage, "--stations must be from 1 to {}", limits::kMadeUpStations);
  }
  const uint64_t seed = arguments.options.seed;
  return arguments.prefix ? generate::NumberedStations(*count, seed, *arguments.prefix)
                          : generate::MadeUpStations(*count, seed);
}

ExitStatus Run(Program& program, const Arguments& arguments) {
  generate::MeasurementOptions options = arguments.options;
  options.separator = Separator(arguments.separator);
  options.decimals = static_cast<int>(arguments.decimals);
  options.header = !arguments.no_header;
  WriteMeasurementFile(program, arguments.out, Stations(arguments), options);
  return ExitStatus::kDone;
}

}  // namespace

void AddGenerate(Command program) {
  const std::vector<std::string> examples = {
      "lakelet generate 1brc --rows 1e9 --out m.csv",
      "lakelet generate 1brc --rows 1e6 --stations 10000 --separator , --seed 7 > m.csv"};
  const Command command =
      program.Subcommand("generate", "Write a file of made-up data", examples)
          .Subcommand("1brc", "Temperatures, as in the One Billion Row Challenge", examples);
  auto& arguments = command.Keep<Arguments>();
  command.Add("--rows", arguments.options.rows, "How many rows, such as 1e9");
  command.Add("-o,--out", arguments.out, "The file to write, or - for standard output")
      .ValueName("FILE");
  command.Add("--seed", arguments.options.seed, "The same seed gives the same bytes");
  command
      .Add("--stations", arguments.stations,
           "Real cities, N made-up names, or a file of name;mean lines")
      .ValueName("cities|N|FILE");
  command.Add("--prefix", arguments.prefix, "Number the made-up stations after this text");
  command.Add("--separator", arguments.separator, "A punctuation mark, or tab");
  command.Add("--decimals", arguments.decimals, "Digits after the point, from 1 to 3")
      .Between(1, 3);
  command.Flag("--quote-all", arguments.options.quote_all, "Quote every name, not just as needed");
  command.Flag("--crlf", arguments.options.crlf, "End lines with CRLF");
  command.Flag("--no-header", arguments.no_header, "Leave out the header, as the contest does");
  command.OnRun([&arguments](Program& running) { return Run(running, arguments); });
}

}  // namespace lakelet::cli
