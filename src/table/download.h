#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace lakelet::table {

// Whether the text starts with http:// or https://. Throws for another scheme, such as s3://.
bool IsUrl(const std::string& text);

// Without the user, password, query and fragment, any of which may be a secret.
std::string ShownUrl(const std::string& url);

// Saves what the URL gives as a new file. The work is done by `program`, in a process of its own,
// since Node and Python each have an OpenSSL loaded that libcurl's could clash with.
void Download(const std::string& program, const std::string& url, const std::filesystem::path& to,
              const std::function<void()>& throw_if_interrupted);

}  // namespace lakelet::table
