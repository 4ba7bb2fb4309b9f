#pragma once

#include <string>
#include <string_view>

// JSON has no NaN and no infinity, so they become the strings "NaN", "Infinity" and "-Infinity".
namespace lakelet::render {

class TextColumn;

// Adds numbers or booleans, given as SQL's cast to text writes them. Every digit is kept.
void AddJsonScalars(const TextColumn& plain, TextColumn& out);

// Puts a document on one line, without what SQL's JSON type allows beyond the standard: trailing
// commas, and NaN and infinity as bare words.
std::string StrictJson(std::string_view document);

}  // namespace lakelet::render
