// The program `lakelet-download`: reads a URL from standard input, and writes what it gives to
// standard output. See table/download.h.

#include <curl/curl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace {

// libcurl's own bundle is where it was built, which a package leaves behind.
const char* CertificateBundle() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (std::filesystem::exists(path)) return path;
  }
  return "/etc/ssl/cert.pem";
}

}  // namespace

int main() {
  constexpr long kPatienceSeconds = 60;
  std::string url;
  std::getline(std::cin, url, '\0');
  std::array<char, CURL_ERROR_SIZE> error{};
  CURL* curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "lakelet");
  curl_easy_setopt(curl, CURLOPT_CAINFO, CertificateBundle());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error.data());
  CURLcode outcome = curl_easy_perform(curl);
  if (outcome == CURLE_OK && std::fflush(stdout) != 0) outcome = CURLE_WRITE_ERROR;
  if (outcome == CURLE_OK) return EXIT_SUCCESS;
  std::cerr << (error[0] != '\0' ? error.data() : curl_easy_strerror(outcome));
  return EXIT_FAILURE;
}
