// Hashes, checksums and ciphers.

#include <isa-l/crc.h>
#include <mbedtls/cipher.h>
#include <mbedtls/md.h>

#include <random>

#include "spark/digests.h"
#include "spark/functions/function.h"
#include "spark/hashing.h"

namespace lakelet::spark {
namespace {

const uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

template <Digest kind>
Datum Digests(Row& row) {
  constexpr auto kBytes = static_cast<size_t>(kind);
  auto* texts = row.Allocate<std::string_view>(row.count);
  for (size_t i = 0; i < row.count; ++i) std::construct_at(texts + i, row.Text(i));
  char* digests = row.Allocate<char>(row.count * kBytes);
  WriteDigests(kind, {texts, row.count}, digests);
  char* next = row.Allocate<char>(2 * row.count * kBytes);
  WriteHex({digests, row.count * kBytes}, false, next);
  return ForEachRow(row, [&](Row& /*one*/) {
    return std::string_view(std::exchange(next, next + (2 * kBytes)), 2 * kBytes);
  });
}

Datum OneDigest(Row& row, mbedtls_md_type_t algorithm) {
  const mbedtls_md_info_t* info = mbedtls_md_info_from_type(algorithm);
  std::array<char, MBEDTLS_MD_MAX_SIZE> digest{};
  mbedtls_md(info, Bytes(row.Text(0)), row.Text(0).size(),
             reinterpret_cast<uint8_t*>(digest.data()));
  const size_t size = mbedtls_md_get_size(info);
  return row.Written(WriteHex({digest.data(), size}, false, row.Room(2 * size)));
}

Datum Sha2(Row& row) {
  switch (row.Long(1)) {
    case 224:
      return OneDigest(row, MBEDTLS_MD_SHA224);
    case 0:
    case 256:
      return OneDigest(row, MBEDTLS_MD_SHA256);
    case 384:
      return OneDigest(row, MBEDTLS_MD_SHA384);
    case 512:
      return OneDigest(row, MBEDTLS_MD_SHA512);
    default:
      return {};
  }
}

Term OfOneLength(Call& call) {
  const Datum bits = call[1]->value.value_or(Datum());
  if (bits.IsNull() || (bits.Long() != 256 && bits.Long() != 0)) return call.Run(kString);
  return Computed(Digests<Digest::kSha256>, kString, {call[0]}, kBatch);
}

Term Hashable(Call& call) {
  for (const Term& argument : call.arguments) {
    if (argument->type.Contains(kMap) || argument->type.Contains(kVariant)) call.Mismatch();
  }
  return call.Run(call.result);
}

// AES in the mode and with the padding that the row asks for. The result of encrypting starts
// with the initial vector.
class Aes {
 public:
  Aes(const Row& row, mbedtls_operation_t operation) {
    const std::string setting = Upper(fmt::format("{}/{}", row.Text(2), row.Text(3)));
    if (!HasWord("GCM/DEFAULT GCM/NONE ECB/DEFAULT ECB/PKCS CBC/DEFAULT CBC/PKCS", setting)) {
      Fail("UNSUPPORTED_FEATURE.AES_MODE", "There is no AES with the mode and padding {}", setting);
    }
    mode_ = setting[0] == 'G'   ? MBEDTLS_MODE_GCM
            : setting[0] == 'E' ? MBEDTLS_MODE_ECB
                                : MBEDTLS_MODE_CBC;
    extra_ = row.arguments.back().Text();
    if (!extra_.empty() && mode_ != MBEDTLS_MODE_GCM) {
      Fail("UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only GCM takes additional data");
    }
    const auto bits = static_cast<int>(row.Text(1).size() * 8);
    const auto* info = mbedtls_cipher_info_from_values(MBEDTLS_CIPHER_ID_AES, bits, mode_);
    if (info == nullptr)
      Fail("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "A key has 16, 24 or 32 bytes");
    mbedtls_cipher_init(&cipher_);
    mbedtls_cipher_setup(&cipher_, info);
    mbedtls_cipher_setkey(&cipher_, Bytes(row.Text(1)), bits, operation);
    if (mode_ == MBEDTLS_MODE_CBC) mbedtls_cipher_set_padding_mode(&cipher_, MBEDTLS_PADDING_NONE);
  }
  Aes(const Aes&) = delete;
  Aes& operator=(const Aes&) = delete;
  ~Aes() { mbedtls_cipher_free(&cipher_); }

  std::string Encrypt(std::string input, std::string vector) {
    if (!vector.empty() && vector.size() != VectorSize()) {
      Fail("INVALID_PARAMETER_VALUE.AES_IV_LENGTH", "The initial vector must have {} bytes",
           VectorSize());
    }
    for (std::random_device random; vector.size() < VectorSize();)
      vector += static_cast<char>(random());
    const size_t padding = kBlock - (input.size() % kBlock);
    if (mode_ != MBEDTLS_MODE_GCM) input.append(padding, static_cast<char>(padding));
    return vector + Run(input, vector, mbedtls_cipher_auth_encrypt_ext);
  }

  std::string Decrypt(std::string_view input) {
    Require(input.size() >= VectorSize() + kBlock);
    std::string plain = Run(input.substr(VectorSize()), input.substr(0, VectorSize()),
                            mbedtls_cipher_auth_decrypt_ext);
    if (mode_ == MBEDTLS_MODE_GCM) return plain;
    const size_t padding = static_cast<uint8_t>(plain.back());
    Require(padding >= 1 && padding <= kBlock &&
            plain.ends_with(std::string(padding, plain.back())));
    return plain.erase(plain.size() - padding);
  }

 private:
  static constexpr size_t kBlock = 16;

  static void Require(bool condition) {
    if (!condition)
      Fail("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "The key does not decrypt this");
  }

  size_t VectorSize() const {
    return mode_ == MBEDTLS_MODE_GCM ? 12 : mode_ == MBEDTLS_MODE_CBC ? kBlock : 0;
  }

  std::string Run(std::string_view input, std::string_view vector,
                  decltype(&mbedtls_cipher_auth_encrypt_ext) authenticated) {
    std::string output(input.size() + kBlock, '\0');
    auto* place = reinterpret_cast<uint8_t*>(output.data());
    size_t size = 0;
    if (mode_ == MBEDTLS_MODE_GCM) {
      Require(authenticated(&cipher_, Bytes(vector), vector.size(), Bytes(extra_), extra_.size(),
                            Bytes(input), input.size(), place, output.size(), &size, kBlock) == 0);
      return output.erase(size);
    }
    Require(input.size() % kBlock == 0);
    const size_t step = mode_ == MBEDTLS_MODE_ECB ? kBlock : input.size();
    for (size_t at = 0; at < input.size(); at += step) {
      Require(mbedtls_cipher_crypt(&cipher_, Bytes(vector), vector.size(), Bytes(input) + at, step,
                                   place + at, &size) == 0);
    }
    return output.erase(input.size());
  }

  mbedtls_cipher_context_t cipher_{};
  mbedtls_cipher_mode_t mode_;
  std::string_view extra_;
};

constexpr std::array kFunctions = {
    Scalar("hash", "any, any... -> int",
           [](Row& row) -> Datum {
             uint32_t hash = 42;
             for (size_t i = 0; i < row.Count(); ++i) hash = Murmur3(row[i], row.types[i], hash);
             return static_cast<int32_t>(hash);
           })
        .Planned(Hashable)
        .With(kSeesNulls),
    Scalar("xxhash64", "any, any... -> bigint",
           [](Row& row) -> Datum {
             uint64_t hash = 42;
             for (size_t i = 0; i < row.Count(); ++i) hash = XxHash64(row[i], row.types[i], hash);
             return static_cast<int64_t>(hash);
           })
        .Planned(Hashable)
        .With(kSeesNulls),
    Scalar("crc32", "binary -> bigint",
           [](Row& row) -> Datum {
             return crc32_gzip_refl(0, Bytes(row.Text(0)), row.Text(0).size());
           }),
    Batched("md5", "binary -> string", Digests<Digest::kMd5>),
    Batched("sha sha1", "binary -> string", Digests<Digest::kSha1>),
    Scalar("sha2", "binary, int -> string", Sha2).Planned(OfOneLength),
    Scalar("aes_encrypt",
           "binary, binary, string='GCM', string='DEFAULT', binary='', binary='' -> binary",
           [](Row& row) {
             return row.Keep(Aes(row, MBEDTLS_ENCRYPT)
                                 .Encrypt(std::string(row.Text(0)), std::string(row.Text(4))));
           }),
    Scalar("aes_decrypt try_aes_decrypt",
           "binary, binary, string='GCM', string='DEFAULT', binary='' -> binary",
           [](Row& row) { return row.Keep(Aes(row, MBEDTLS_DECRYPT).Decrypt(row.Text(0))); }),
};

}  // namespace

Family HashFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
