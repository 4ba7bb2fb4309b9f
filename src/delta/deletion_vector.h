#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/uuid.h"
#include "delta/actions.h"
#include "delta/row_set.h"
#include "storage/storage.h"

// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#deletion-vectors
namespace lakelet::delta {

// The file that holds a deletion vector. Nothing if the log holds it inline.
std::optional<std::string> DeletionVectorPath(std::string_view root, const DeletionVector& vector);

// The deleted rows of a file: none if it has no deletion vector. Throws if the vector is missing or
// fails any of its checks.
RowSet ReadDeletedRows(storage::Storage& storage, std::string_view root, const DataFile& file);

// Packs deletion vectors into the bytes of one new file in a table's root.
class DeletionVectorFile {
 public:
  std::shared_ptr<const DeletionVector> Append(RowSet& rows);

  bool Empty() const { return bytes_.size() == 1; }
  std::string Name() const;
  const std::string& Bytes() const { return bytes_; }

 private:
  Uuid uuid_ = RandomUuid();
  std::string bytes_ = "\x01";  // the version of the format
};

}  // namespace lakelet::delta
