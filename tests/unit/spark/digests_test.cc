#include "spark/digests.h"

#include <gtest/gtest.h>
#include <mbedtls/md.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "csv/each_target.h"

namespace lakelet::spark {
namespace {

void ExpectAsLibrary(Digest kind, mbedtls_md_type_t algorithm,
                     std::span<const std::string_view> texts) {
  const auto size = static_cast<size_t>(kind);
  std::string digests((texts.size() + 1) * size, '!');
  WriteDigests(kind, texts, digests.data());
  for (size_t i = 0; i < texts.size(); ++i) {
    std::string expected(size, '\0');
    mbedtls_md(mbedtls_md_info_from_type(algorithm),
               reinterpret_cast<const uint8_t*>(texts[i].data()), texts[i].size(),
               reinterpret_cast<uint8_t*>(expected.data()));
    ASSERT_EQ(digests.substr(i * size, size), expected)
        << "text " << i << " of " << texts.size() << ", with " << texts[i].size() << " bytes";
  }
  EXPECT_EQ(digests.substr(texts.size() * size), std::string(size, '!'));
}

TEST(Digests, AreThoseOfALibraryAtEveryLengthAndInEveryLane) {
  std::mt19937 random(1);
  std::string bytes(9000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  // The padding falls at every place in four blocks. The whole has more than 2^16 bits.
  std::vector<std::string_view> texts = {bytes};
  for (size_t size = 0; size <= 256; ++size) texts.emplace_back(&bytes[size], size);
  std::ranges::shuffle(texts, random);

  csv::ForEachTarget([&] {
    for (const size_t count : {0, 1, 15, 16, 17, 258}) {
      ExpectAsLibrary(Digest::kMd5, MBEDTLS_MD_MD5, std::span(texts).first(count));
      ExpectAsLibrary(Digest::kSha1, MBEDTLS_MD_SHA1, std::span(texts).first(count));
      ExpectAsLibrary(Digest::kSha256, MBEDTLS_MD_SHA256, std::span(texts).first(count));
    }
  });
}

}  // namespace
}  // namespace lakelet::spark
