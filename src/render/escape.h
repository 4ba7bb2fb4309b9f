#pragma once

#include <string>
#include <string_view>

// Users' text, made safe for each place that it is written to.
namespace lakelet::render {

class TextColumn;

// Spells out control codes, marks that reorder text, and bytes that are not UTF-8, as `\u001b` or
// `\xff`. Keeps line feeds and tabs. JSON that is valid stays valid, and means the same.
std::string Printable(std::string_view text);

// The same, with line feeds and tabs spelled out too.
std::string PrintableLine(std::string_view text);

// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// Each of these adds one value to `out`. The text must be UTF-8.
void AddJsonString(std::string_view text, TextColumn& out);
void AddCsvField(std::string_view text, char separator, TextColumn& out);
void AddQuotedCsvField(std::string_view text, TextColumn& out);
// In quotes, and after an apostrophe if a spreadsheet would otherwise run it as a formula.
void AddSpreadsheetText(std::string_view text, TextColumn& out);
void AddMarkdownCell(std::string_view text, TextColumn& out);

// Adds each value as `AddJsonString` does, and each NULL as `null`.
void AddJsonStrings(const TextColumn& plain, TextColumn& out);
// Adds each value as `AddSpreadsheetText` does, and each NULL as nothing.
void AddSpreadsheetTexts(const TextColumn& plain, TextColumn& out);

// Whether a reader that has to detect the separator could take something in `text` for it.
bool HasOtherSeparator(std::string_view text);

// Whether `AddJsonString` would do more than put quotes around it.
bool NeedsJsonEscapes(std::string_view text);

// Whether `AddMarkdownCell` might change it.
bool NeedsMarkdownEscapes(std::string_view text);

// Whether `AddCsvField` would quote any value of the column that is not NULL.
bool NeedsCsvQuotes(const TextColumn& column, char separator);

}  // namespace lakelet::render
