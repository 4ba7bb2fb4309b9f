#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The forms that bytes, times and names take on the wire.
namespace lakelet::server {

std::string ToBase64(std::string_view bytes);

// Throws ApiError, which names `field`.
std::string FromBase64(std::string_view text, std::string_view field);

// Such as 2027-01-02T03:04:05.678Z.
std::string IsoTime(int64_t milliseconds);

// Such as Sat, 02 Jan 2027 03:04:05 GMT.
std::string HttpTime(int64_t milliseconds);

// Each is from the system's random source. A number has 15 digits, so JavaScript holds it exactly.
std::string RandomHex(size_t digits);
int64_t RandomNumber();

// In a time that does not tell where they differ.
bool SameSecret(std::string_view left, std::string_view right);

// With empty pieces too. An empty text has none.
std::vector<std::string> Split(std::string_view text, char separator);

std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
std::string_view Trim(std::string_view text);

// Whether a list of words between spaces has `word`.
bool IsOneOf(std::string_view word, std::string_view words);

// Users' text inside SQL of the `databricks` dialect.
std::string SqlName(const std::vector<std::string>& parts);
std::string SqlText(std::string_view text);

}  // namespace lakelet::server
