// Between text and bytes, and bitmaps.

#include <algorithm>

#include "spark/functions/function.h"

namespace lakelet::spark {
namespace {

constexpr int64_t kBitmapBits = 32'768;

// As MIME has them, lines are of 76 characters.
constexpr size_t kLineBytes = size_t{76} / 4 * 3;

Datum Base64Lines(Row& row) {
  const std::string_view bytes = row.Text(0);
  char* out = row.Room(((bytes.size() / kLineBytes) + 1) * 78);
  for (size_t at = 0; at < bytes.size(); at += kLineBytes)
    out = WriteBase64(bytes.substr(at, kLineBytes), at == 0 ? out : WriteText("\r\n", out));
  return row.Written(out);
}

// Values of one line are too short for vector code, so they are encoded end to end, each filled up
// with zeros to a multiple of three bytes.
Datum ToBase64(Row& batch) {
  const auto triples_of = [](const Datum& bytes) { return (bytes.Text().size() + 2) / 3; };
  size_t triples = 0;
  for (const Datum& bytes : batch.arguments) {
    if (bytes.Text().size() > kLineBytes) return EachRow<Base64Lines>(batch);
    triples += triples_of(bytes);
  }
  char* joined = batch.Allocate<char>((3 * triples) + 2);
  for (char* out = joined; const Datum& bytes : batch.arguments) {
    std::memset(WriteText(bytes.Text(), out), 0, 2);
    out += 3 * triples_of(bytes);
  }
  char* end = batch.Allocate<char>(4 * triples);
  WriteBase64({joined, 3 * triples}, end);
  return ForEachRow(batch, [&](Row& row) -> Datum {
    const size_t size = 4 * triples_of(row[0]);
    if (size == 0) return row[0];
    end += size;
    // Each zero that was added has become an A.
    const size_t zeros = (size / 4 * 3) - row.Text(0).size();
    end[-1] = static_cast<char>(end[-1] - (('A' - '=') * ((zeros + 1) / 2)));
    end[-2] = static_cast<char>(end[-2] - (('A' - '=') * (zeros / 2)));
    return std::string_view(end - size, size);
  });
}

// Other characters are passed over, or if `strict` only spaces. NULL if it is not base64.
Datum FromBase64(Row& row, bool strict) {
  static constexpr auto kValues = [] {
    constexpr std::string_view kAlphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<uint8_t, 256> values{};
    values.fill(64);
    for (uint8_t i = 0; i < 64; ++i) values[kAlphabet[i]] = i;
    return values;
  }();
  std::string_view text = row.Text(0);
  char* out = row.Room(text.size());
  const auto value_at = [&](size_t i) -> uint32_t {
    return kValues[static_cast<uint8_t>(text[i])];
  };
  for (; text.size() >= 4 && (value_at(0) | value_at(1) | value_at(2) | value_at(3)) < 64;
       text.remove_prefix(4)) {
    const uint32_t bits =
        (value_at(0) << 18) | (value_at(1) << 12) | (value_at(2) << 6) | value_at(3);
    for (const int shift : {16, 8, 0}) *out++ = static_cast<char>(bits >> shift);
  }
  uint32_t bits = 0;
  size_t count = 0;
  size_t padding = 0;
  for (const uint8_t c : text) {
    if (kValues[c] < 64) {
      if (padding > 0) return {};
      bits = (bits << 6) | kValues[c];
      if (++count % 4 != 1) *out++ = static_cast<char>(bits >> (2 * ((4 - (count % 4)) % 4)));
    } else if (c == '=') {
      ++padding;
    } else if (strict && c > ' ') {
      return {};
    }
  }
  const bool padded = padding == 0 || (count % 4 != 0 && (count % 4) + padding >= 4);
  return count % 4 != 1 && padded ? row.Written(out) : Datum();
}

Datum FromHex(Row& row) {
  char* end = WriteUnhexed(row.Text(0), row.Room(row.Text(0).size()));
  return end != nullptr ? row.Written(end) : Datum();
}

Datum ToHex(Row& row) {
  if (row.types[0] == kLong)
    return row.Keep(fmt::format("{:X}", static_cast<uint64_t>(row.Long(0))));
  return row.Written(WriteHex(row.Text(0), true, row.Room(2 * row.Text(0).size())));
}

Datum ToBinary(Row& row) {
  const std::string format = Lower(row.Count() > 1 ? row.Text(1) : "hex");
  if (format == "utf-8" || format == "utf8") return row[0];
  const Datum bytes = format == "hex" ? FromHex(row) : FromBase64(row, true);
  if (!bytes.IsNull() && (format == "hex" || format == "base64")) return bytes;
  return Fault(row, "CONVERSION_INVALID_INPUT", "'{}' is not {}. Use try_to_binary to get NULL",
               row.Text(0), format);
}

struct Charset {
  std::string_view name;
  size_t width;  // 0 for UTF-8
  char32_t last;
  bool little_endian = false;
};
constexpr auto kCharsets = std::to_array<Charset>({
    {"UTF-8", 0, 0x10FFFF},
    {"US-ASCII", 1, 0x7F},
    {"ISO-8859-1", 1, 0xFF},
    {"UTF-16", 2, 0x10FFFF},
    {"UTF-16BE", 2, 0x10FFFF},
    {"UTF-16LE", 2, 0x10FFFF, true},
    {"UTF-32", 4, 0x10FFFF},
});

Charset CharsetNamed(std::string_view name) {
  const auto* found = std::ranges::find(kCharsets, Upper(name), &Charset::name);
  if (found == kCharsets.end()) {
    Fail("INVALID_PARAMETER_VALUE.CHARSET",
         "'{}' is not US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32", name);
  }
  return *found;
}

void RequireCoding(bool valid, const Charset& charset) {
  if (!valid) Fail("MALFORMED_CHARACTER_CODING", "The value is not valid in {}", charset.name);
}

Datum Encoded(Row& row) {
  const Charset charset = CharsetNamed(row.Text(1));
  if (charset.width == 0 || row.Text(0).empty()) return row[0];
  std::string bytes = charset.name == "UTF-16" ? "\xFE\xFF" : "";
  const auto add = [&](char32_t unit) {
    for (size_t i = 0; i < charset.width; ++i) {
      bytes += static_cast<char>(unit >> (8 * (charset.little_endian ? i : charset.width - 1 - i)));
    }
  };
  for (const char32_t c : Decode(row.Text(0))) {
    RequireCoding(c <= charset.last, charset);
    const bool pair = charset.width == 2 && c > 0xFFFF;
    if (pair) add(0xD800 + ((c - 0x10000) >> 10));
    add(pair ? 0xDC00 + (c & 0x3FF) : c);
  }
  return row.Keep(bytes);
}

Datum Decoded(Row& row) {
  Charset charset = CharsetNamed(row.Text(1));
  std::string_view bytes = row.Text(0);
  if (charset.width == 0) {
    RequireCoding(MakeValid(bytes) == bytes, charset);
    return bytes;
  }
  if (charset.name == "UTF-16" &&
      (bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE"))) {
    charset.little_endian = bytes[0] == '\xFF';
    bytes.remove_prefix(2);
  }
  const auto take = [&] {
    RequireCoding(bytes.size() >= charset.width, charset);
    char32_t unit = 0;
    for (size_t i = 0; i < charset.width; ++i) {
      unit = (unit << 8) |
             static_cast<uint8_t>(bytes[charset.little_endian ? charset.width - 1 - i : i]);
    }
    bytes.remove_prefix(charset.width);
    return unit;
  };
  std::string text;
  while (!bytes.empty()) {
    char32_t c = take();
    if (c >= 0xD800 && c < 0xDC00) {
      const char32_t low = take();
      RequireCoding(low >= 0xDC00 && low < 0xE000, charset);
      c = 0x10000 + ((c - 0xD800) << 10) + (low & 0x3FF);
    }
    RequireCoding(c <= charset.last && (c < 0xD800 || c >= 0xE000), charset);
    AppendCharacter(text, c);
  }
  return row.Keep(text);
}

Datum Validated(Row& row) {
  if (MakeValid(row.Text(0)) == row.Text(0)) return row[0];
  Fail("INVALID_UTF8_STRING", "The bytes {} are not UTF-8", Hex(row.Text(0)));
}

// A binary stays as it is, since a string here is always valid.
Term OfBytes(Call& call) {
  if (call.TypeOf(0).IsNested()) call.Mismatch();
  if (call.TypeOf(0) != kBinary) call.Convert(0, kString);
  return call.Run(call.result);
}

template <bool intersects>
Datum MergedBitmaps(Row& row) {
  std::string bitmap(kBitmapBits / 8, intersects ? '\xFF' : '\0');
  for (const Datum& other : row.Items(0)) {
    for (size_t i = 0; i < bitmap.size() && !other.IsNull(); ++i) {
      const char byte = i < other.Text().size() ? other.Text()[i] : '\0';
      bitmap[i] = static_cast<char>(intersects ? bitmap[i] & byte : bitmap[i] | byte);
    }
  }
  return row.Keep(bitmap);
}

constexpr std::array kFunctions = {
    Scalar("hex", "any -> string", ToHex).Planned([](Call& call) {
      if (!call.TypeOf(0).IsNumeric()) return OfBytes(call);
      call.Convert(0, kLong);
      return call.Run(kString);
    }),
    Scalar("unhex", "string -> binary", FromHex),
    Batched("base64", "binary -> string", ToBase64),
    Scalar("unbase64", "string -> binary",
           [](Row& row) {
             const Datum bytes = FromBase64(row, false);
             if (bytes.IsNull())
               Fail("CONVERSION_INVALID_INPUT", "'{}' is not base64", row.Text(0));
             return bytes;
           }),
    Scalar("to_binary try_to_binary", "string, string? -> binary", ToBinary)
        .Planned([](Call& call) {
          const bool named =
              call.Count() > 1 && !call.Fixed(1).IsNull() && call.name == "to_binary";
          if (named && !HasWord("hex utf-8 utf8 base64", Lower(call.Fixed(1).Text())))
            call.Mismatch();
          return call.Run(kBinary);
        }),
    Scalar("encode", "string, string -> binary", Encoded),
    Scalar("decode", "binary, string -> string", Decoded),
    Scalar("is_valid_utf8", "any -> boolean",
           [](Row& row) -> Datum { return MakeValid(row.Text(0)) == row.Text(0); })
        .Planned(OfBytes),
    Scalar("make_valid_utf8", "any -> string",
           [](Row& row) { return row.Keep(MakeValid(row.Text(0))); })
        .Planned(OfBytes),
    Scalar("validate_utf8 try_validate_utf8", "any -> string", Validated).Planned(OfBytes),
    Scalar("bitmap_bit_position", "bigint -> bigint",
           [](Row& row) -> Datum {
             return (row.Long(0) > 0 ? row[0].Whole() - 1 : -row[0].Whole()) % kBitmapBits;
           }),
    Scalar("bitmap_bucket_number", "bigint -> bigint",
           [](Row& row) -> Datum {
             return row.Long(0) > 0 ? 1 + ((row.Long(0) - 1) / kBitmapBits)
                                    : row.Long(0) / kBitmapBits;
           }),
    Scalar("bitmap_count", "binary -> bigint",
           [](Row& row) -> Datum {
             int64_t count = 0;
             for (const unsigned char byte : row.Text(0)) count += std::popcount(byte);
             return count;
           })
        .With(kNoCasts | kTypedNulls),
    Aggregate("bitmap_construct_agg", "bigint -> binary", "$bitmap(duckdb.list(DISTINCT $1))"),
    Aggregate("bitmap_or_agg", "binary -> binary", "$bitmap_or(duckdb.list($1))"),
    Aggregate("bitmap_and_agg", "binary -> binary", "$bitmap_and(duckdb.list($1))"),
    Scalar("$bitmap", "array<bigint> -> binary",
           [](Row& row) {
             std::string bitmap(kBitmapBits / 8, '\0');
             for (const Datum& bit : row.Items(0)) {
               if (bit.Long() < 0 || bit.Long() >= kBitmapBits)
                 Fail("INVALID_BITMAP_POSITION", "A bitmap has no bit {}", bit.Long());
               char& byte = bitmap[bit.Long() / 8];
               if (!bit.IsNull()) byte = static_cast<char>(byte | (1 << (bit.Long() % 8)));
             }
             return row.Keep(bitmap);
           })
        .With(kSeesNulls),
    Scalar("$bitmap_or", "array<binary> -> binary", MergedBitmaps<false>).With(kSeesNulls),
    Scalar("$bitmap_and", "array<binary> -> binary", MergedBitmaps<true>).With(kSeesNulls),
};

}  // namespace

Family BinaryFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
