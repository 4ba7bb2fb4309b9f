// Everything that touches CLI11, which is slow to compile.

#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <map>

#include "base/error.h"
#include "cli/console.h"
#include "cli/whole_number.h"

namespace lakelet::cli {
namespace {

constexpr uint64_t kMostThreads = 4096;

std::string Examples(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& help,
                     const std::function<void(const std::string&)>& set) {
  return app.add_option_function<std::string>(name, set, help);
}

CLI::Option* AddNumber(CLI::App& app, const std::string& name, const std::string& help,
                       std::function<void(uint64_t)> set) {
  const auto check = [](const std::string& text) -> std::string {
    return ParseWholeNumber(text) ? ""
                                  : "'" + text + "' is not a whole number, such as 10000 or 1e4";
  };
  const auto parse = [set = std::move(set)](const std::string& text) {
    set(ParseWholeNumber(text).value_or(0));
  };
  return AddText(app, name, help, parse)->check(check)->type_name("N");
}

template <class Value, class Target>
void AddChoice(CLI::App& app, const std::string& name, Target& target, const std::string& help,
               const std::vector<std::pair<std::string, Value>>& choices) {
  std::vector<std::string> names;
  for (const auto& choice : choices) names.push_back(choice.first);
  const auto set = [&target, choices](const std::string& text) {
    target = std::ranges::find(choices, text, &std::pair<std::string, Value>::first)->second;
  };
  Option(AddText(app, name, help, set)).OneOf(names);
}

void AddCommonOptions(CLI::App& app, Command::Shared& shared, CommonOptions& options) {
  using render::Format;
  for (CLI::Option* option : app.get_options()) {
    if (!option->get_group().empty()) option->group("Options");
  }
  app.option_defaults()->group("Common options");
  const Command command(app, shared);
  AddChoice<Format>(app, "--format", options.format, "How rows are printed (default: table)",
                    {render::kFormatNames.begin(), render::kFormatNames.end()});
  command.Add("--max-rows", options.max_rows, "The most rows that a table shows")
      .Between(1, UINT64_MAX);
  AddChoice<engine::Dialect>(
      app, "--dialect", options.dialect, "The kind of SQL",
      {{"duckdb", engine::Dialect::kDuckDb}, {"databricks", engine::Dialect::kDatabricks}});
  engine::DatabaseOptions& database = options.database;
  command.Add("--home", database.home, "Where the catalog and its tables are kept")
      .ValueName("DIR");
  Option(AddNumber(app, "--threads", "Threads to work on (default: one for each core)",
                   [&database](uint64_t threads) { database.threads = threads; }))
      .Between(1, kMostThreads);
  command.Add("--memory-limit", database.memory_limit, "Spill to disk past this, such as 4GB")
      .ValueName("SIZE");
  command.Add("--temp-dir", database.temp_dir, "Where to spill (default: TMPDIR or /tmp)")
      .ValueName("DIR");
}

// Each option with its value and its help, and none of its constraints.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    enable_footer_formatting(false);
    column_width(kNameWidth);
  }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    return "Usage: " + CLI::detail::trim_copy(Formatter::make_usage(app, name)) + "\n";
  }

  std::string make_option(const CLI::Option* option, bool positional) const override {
    std::string name = "  " + make_option_name(option, positional);
    if (!positional && option->get_items_expected_max() > 0) name += " " + option->get_type_name();
    std::string help = option->get_description();
    if (!option->get_default_str().empty()) help += " (default: " + option->get_default_str() + ")";
    if (name.size() >= kNameWidth) return fmt::format("{}\n{:{}}{}\n", name, "", kNameWidth, help);
    return fmt::format("{:{}}{}\n", name, kNameWidth, help);
  }

 private:
  static constexpr size_t kNameWidth = 24;
};

// Common options are taken before the name of a command and after it.
void AddCommonOptionsThroughout(CLI::App& app, Command::Shared& shared, CommonOptions& options) {
  AddCommonOptions(app, shared, options);
  for (CLI::App* command : app.get_subcommands({})) {
    AddCommonOptionsThroughout(*command, shared, options);
  }
}

Action Print(std::string text) {
  return [text = std::move(text)](Program& /*program*/) {
    WriteOutput(text);
    return ExitStatus::kDone;
  };
}

// Such as "lakelet generate 1brc".
std::string ChosenCommand(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + " " + ChosenCommand(*chosen[0]);
}

Action WrongUsage(const CLI::App& app, const std::string& problem) {
  return [problem, command = ChosenCommand(app)](Program& /*program*/) -> ExitStatus {
    throw Error(ErrorKind::kUsage, "{}\nRun '{} --help' to see what it takes.", problem, command);
  };
}

const CLI::App& Innermost(const CLI::App* app) {
  while (!app->get_subcommands().empty()) app = app->get_subcommands()[0];
  return *app;
}

// For a command that needs another after it. Empty for any other.
std::string WhichCommand(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::App* each : command.get_subcommands({})) names.push_back(each->get_name());
  if (names.empty()) return "";
  const std::vector<std::string> rest = command.remaining();
  const bool is_named = !rest.empty() && !rest[0].starts_with('-');
  return fmt::format(
      "{}. The choices are: {}",
      is_named ? fmt::format("There is no command '{}'", rest[0]) : "A command is needed",
      CLI::detail::join(names, ", "));
}

// CLI11's message, with the way out of the mistakes that are commonly made.
std::string Explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = Innermost(&app);
  const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
  if (std::string which = WhichCommand(command); has_extras && !which.empty()) return which;
  std::string problem = error.what();
  if (command.get_name() != "sql") return problem;
  const std::vector<std::string> rest = command.remaining();
  const auto asks_for_file = [](const std::string& word) {
    return word == "-o" || word.starts_with("--out");
  };
  if (std::ranges::any_of(rest, asks_for_file) || problem.starts_with("--format")) {
    return problem + "\nTo write a file, use > FILE, or COPY (query) TO 'FILE.parquet'.";
  }
  if (has_extras && !rest.empty() && !rest[0].starts_with('-')) {
    return "The SQL must be one argument: put it in double quotes.";
  }
  return problem;
}

}  // namespace

Option Option::Required() const {
  return Option(option_->required());
}

Option Option::OneOf(const std::vector<std::string>& choices) const {
  const std::string names = CLI::detail::join(choices, "|");
  const auto check = [choices, names](const std::string& text) -> std::string {
    if (std::ranges::find(choices, text) != choices.end()) return "";
    return "'" + text + "' is not one of " + names;
  };
  return Option(option_->check(check)->type_name(names));
}

Option Option::Between(uint64_t least, uint64_t most) const {
  return Option(option_->check([least, most](const std::string& text) -> std::string {
    const uint64_t number = ParseWholeNumber(text).value_or(0);
    if (number < least) return fmt::format("must be at least {}", least);
    return number > most ? fmt::format("must be at most {}", most) : "";
  }));
}

Option Option::Excludes(Option other) const {
  return Option(option_->excludes(other.option_));
}

Option Option::CommaSeparated() const {
  return Option(option_->delimiter(','));
}

Option Option::ValueName(const std::string& name) const {
  return Option(option_->type_name(name));
}

Command Command::Subcommand(const std::string& name, const std::string& summary,
                            const std::vector<std::string>& examples) const {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, summary)->footer(Examples(examples)), *shared_};
}

Option Command::Add(const std::string& name, std::string& value, const std::string& help) const {
  const auto set = [&value](const std::string& text) { value = text; };
  return Option(AddText(*app_, name, help, set)->default_str(value));
}

Option Command::Add(const std::string& name, std::optional<std::string>& value,
                    const std::string& help) const {
  return Option(AddText(*app_, name, help, [&value](const std::string& text) { value = text; }));
}

Option Command::Add(const std::string& name, std::vector<std::string>& values,
                    const std::string& help) const {
  CLI::Option* option = app_->add_option(name, values, help);
  // An option takes one value each time it is given, and leaves positional arguments alone.
  return Option(option->allow_extra_args(option->get_positional()));
}

Option Command::Add(const std::string& name, uint64_t& value, const std::string& help) const {
  const auto set = [&value](uint64_t number) { value = number; };
  return Option(AddNumber(*app_, name, help, set)->default_str(std::to_string(value)));
}

Option Command::Add(const std::string& name, std::optional<uint64_t>& value,
                    const std::string& help) const {
  return Option(AddNumber(*app_, name, help, [&value](uint64_t number) { value = number; }));
}

Option Command::Flag(const std::string& name, bool& value, const std::string& help) const {
  return Option(app_->add_flag_callback(name, [&value] { value = true; }, help));
}

void Command::OnRun(Action action) const {
  app_->callback([shared = shared_, action = std::move(action)] {
    if (!shared->chosen) shared->chosen = action;  // the innermost command is called first
  });
}

Invocation ParseCommandLine(int argc, char** argv, std::span<void (*const)(Command)> commands) {
  CLI::App app("Lakelet: a lakehouse in one program.", "lakelet");
  app.footer(Examples(
      {"lakelet demo", R"(lakelet sql "FROM 'orders.csv' LIMIT 5")", "lakelet sql --help"}));
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag("-h,--help", "Show this help");
  app.group("Commands");
  app.get_formatter()->label("POSITIONALS", "Arguments");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version", "lakelet " LAKELET_VERSION, "Show the version");
  const auto shared = std::make_shared<Command::Shared>();
  for (const auto add : commands) add(Command(app, *shared));
  Invocation invocation;
  AddCommonOptionsThroughout(app, *shared, invocation.options);

  try {
    if (argc == 2 && std::string_view(argv[1]) == "help") throw CLI::CallForHelp();
    app.parse(argc, argv);
    invocation.action = [shared](Program& program) { return shared->chosen(program); };
    if (!shared->chosen) invocation.action = WrongUsage(app, WhichCommand(Innermost(&app)));
  } catch (const CLI::CallForHelp&) {
    invocation.action = Print(app.help());
  } catch (const CLI::CallForVersion& version) {
    invocation.action = Print(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    invocation.action = WrongUsage(app, Explain(app, error));
  }
  return invocation;
}

}  // namespace lakelet::cli
