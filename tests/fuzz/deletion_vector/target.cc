// An input is a line with the `add` action of a file, and then the payload of its deletion vector.
// The payload is read as it stands, and framed with its right length and checksum.

#include <isa-l/crc.h>

#include <algorithm>
#include <array>

#include "../memory_storage.h"
#include "../require.h"
#include "delta/deletion_vector.h"

namespace lakelet::delta {
namespace {

using fuzz::Attempt;
using fuzz::Require;

std::string BigEndian(size_t word) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  return bytes;
}

std::string Framed(const std::string& payload) {
  const uint32_t sum =
      crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(payload.data()), payload.size());
  return "\x01" + BigEndian(payload.size()) + payload + BigEndian(sum);
}

// Uses the rows as a scan and a second DELETE do.
void Use(RowSet rows) {
  constexpr size_t kCount = 300;
  std::array<uint32_t, kCount> chosen{};
  for (const uint64_t first : {uint64_t{0}, uint64_t{65'400}, (uint64_t{1} << 32) - 100}) {
    const size_t deleted = rows.Select(first, kCount, true, chosen.data());
    Require(deleted + rows.Select(first, kCount, false, chosen.data()) == kCount,
            "each row is deleted or kept");
  }
  RowSet more;
  more.Add(70'000);
  more.Add(rows);
  fuzz::MemoryStorage storage;
  DeletionVectorFile file;
  const DataFile written{.deletion_vector = file.Append(more)};
  storage.files["/t/" + file.Name()] = file.Bytes();
  try {
    rows.Remove(ReadDeletedRows(storage, "/t", written));
  } catch (const Error& error) {
    Require(false, error.what());
  }
  Require(rows.Size() == 0, "deleted rows stay deleted");
}

void Read(const DeletionVector& vector, const std::string& bytes) {
  Attempt([&] {
    fuzz::MemoryStorage storage;
    if (const auto path = DeletionVectorPath("/t", vector)) storage.files[*path] = bytes;
    RowSet rows = ReadDeletedRows(storage, "/t",
                                  {.deletion_vector = std::make_shared<DeletionVector>(vector)});
    Require(rows.Size() == vector.cardinality, "the count is the log's");
    Use(std::move(rows));
  });
}

void Run(const std::string& input) {
  const size_t line = std::min(input.find('\n'), input.size());
  const std::string payload = input.substr(std::min(line + 1, input.size()));
  Actions actions;
  Attempt([&] { ParseActions(input.substr(0, line), "input", actions); });
  DeletionVector vector{.storage_type = "p", .path_or_inline = "v.bin", .cardinality = 3};
  if (!actions.adds.empty() && actions.adds[0]->deletion_vector) {
    vector = *actions.adds[0]->deletion_vector;
    Read(vector, payload);
    Read(vector, Framed(payload));
  }
  vector.offset = 1;
  vector.size = std::ssize(payload);
  Read(vector, Framed(payload));
  if (auto rows =
          RowSet::Parse(std::string_view(payload).substr(std::min<size_t>(4, vector.size)))) {
    Use(std::move(*rows));
  }
}

}  // namespace
}  // namespace lakelet::delta

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::delta::Run(std::string(data, data + size));
  return 0;
}
