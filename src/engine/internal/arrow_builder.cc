#include "engine/internal/arrow_builder.h"

#include <bit>
#include <cstring>
#include <duckdb/common/arrow/arrow_appender.hpp>

#include "base/error.h"
#include "base/large_vector.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::Vector;

// What stands behind an array of ours. Its release also releases the children that are still there.
struct Holder {
  static ArrowArray Export(std::unique_ptr<Holder> holder, size_t rows, size_t nulls) {
    for (ArrowArray& child : holder->children) holder->child_pointers.push_back(&child);
    ArrowArray array{};
    array.length = static_cast<int64_t>(rows);
    array.null_count = static_cast<int64_t>(nulls);
    array.n_buffers = std::ssize(holder->buffers);
    array.buffers = holder->buffers.data();
    array.n_children = std::ssize(holder->children);
    array.children = holder->child_pointers.data();
    array.private_data = holder.release();
    array.release = [](ArrowArray* released) {
      delete static_cast<Holder*>(released->private_data);
      released->release = nullptr;
    };
    return array;
  }

  ~Holder() {
    for (ArrowArray& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::vector<const void*> buffers;
  std::vector<std::shared_ptr<void>> blocks;  // that the buffers are in
  std::vector<ArrowArray> children;
  std::vector<ArrowArray*> child_pointers;
};

}  // namespace

// Memory for finished buffers. Blocks grow with the result, so a small one takes little.
class ArrowBuilder::Pages {
 public:
  void AddBuffer(const void* bytes, size_t size, Holder& holder) {
    constexpr size_t kAlignment = 64;
    constexpr size_t kLargestSharedBlock = size_t{8} << 20;
    const size_t room = (size / kAlignment + 1) * kAlignment;
    if (room > left_) {
      left_ = std::max(room, std::min(std::bit_floor(2 * total_), kLargestSharedBlock));
      block_.reset(AllocateLarge(left_), [whole = left_](void* block) { FreeLarge(block, whole); });
      next_ = static_cast<char*>(block_.get());
    }
    if (size > 0) std::memcpy(next_, bytes, size);
    holder.buffers.push_back(next_);
    holder.blocks.push_back(block_);
    next_ += room;
    left_ -= room;
    total_ += room;
  }

 private:
  std::shared_ptr<void> block_;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t total_ = 0;
};

class ArrowBuilder::Column {
 public:
  virtual ~Column() = default;

  // The batch has `before` rows so far.
  virtual void Append(Vector& vector, size_t before, size_t count) = 0;
  virtual size_t Bytes() const = 0;
  virtual ArrowArray Finish(size_t rows, Pages& pages) = 0;
};

namespace {

using Pages = ArrowBuilder::Pages;

// Room for this many items. It never shrinks, and so is cleared only once.
template <class Item>
Item* Grown(std::vector<Item>& items, size_t size) {
  if (items.size() < size) items.resize(size);
  return items.data();
}

class Validity {
 public:
  void SetNull(size_t row) {
    if (bits_.size() <= row / 8) bits_.resize((row / 8) + 1, 0xff);
    bits_[row / 8] &= ~(1U << (row % 8));
    ++nulls_;
  }

  // Adds the first buffer, and returns how many NULLs there were.
  size_t Finish(size_t rows, Pages& pages, Holder& holder) {
    bits_.resize((rows + 7) / 8, 0xff);
    pages.AddBuffer(bits_.data(), bits_.size(), holder);
    bits_.clear();
    return std::exchange(nulls_, 0);
  }

 private:
  std::vector<uint8_t> bits_;
  size_t nulls_ = 0;
};

// Of any type that has the same bits in DuckDB and in Arrow.
template <class Bits>
class FixedColumn final : public ArrowBuilder::Column {
 public:
  void Append(Vector& vector, size_t before, size_t count) override {
    duckdb::UnifiedVectorFormat format;
    vector.ToUnifiedFormat(format);
    Bits* const out = Grown(values_, rows_ = before + count) + before;
    if (!format.sel->IsSet() && format.validity.CannotHaveNull()) {
      std::memcpy(out, format.data, count * sizeof(Bits));
      return;
    }
    for (size_t row = 0; row < count; ++row) {
      const size_t place = format.sel->get_index(row);
      const bool is_null = !format.validity.RowIsValid(place);
      if (is_null) validity_.SetNull(before + row);
      out[row] = is_null ? 0 : duckdb::Load<Bits>(format.data + (place * sizeof(Bits)));
    }
  }

  size_t Bytes() const override { return rows_ * sizeof(Bits); }

  ArrowArray Finish(size_t rows, Pages& pages) override {
    auto holder = std::make_unique<Holder>();
    const size_t nulls = validity_.Finish(rows, pages, *holder);
    pages.AddBuffer(values_.data(), std::exchange(rows_, 0) * sizeof(Bits), *holder);
    return Holder::Export(std::move(holder), rows, nulls);
  }

 private:
  Validity validity_;
  std::vector<Bits> values_;
  size_t rows_ = 0;
};

void CheckTextSize(size_t bytes) {
  if (bytes <= INT32_MAX) return;
  throw Error(ErrorKind::kLimit,
              "A few rows hold over 2 GiB of text. SET arrow_large_buffer_size = true, and use "
              "Arrow itself");
}

class TextColumn final : public ArrowBuilder::Column {
 public:
  void Append(Vector& vector, size_t before, size_t count) override {
    constexpr size_t kInline = duckdb::string_t::INLINE_LENGTH;
    const auto texts = vector.Values<duckdb::string_t>();
    size_t most = size_;
    for (size_t row = 0; row < count; ++row) {
      if (const auto text = texts[row]; text.IsValid()) most += text.GetValue().GetSize();
    }
    CheckTextSize(most);
    char* const bytes = Grown(bytes_, most + kInline);
    int32_t* const ends = Grown(offsets_, before + count + 1) + before + 1;
    size_t size = size_;
    for (size_t row = 0; row < count; ++row) {
      if (const auto entry = texts[row]; entry.IsValid()) {
        const duckdb::string_t& text = entry.GetValue();
        // A copy of a fixed size needs no call.
        if (text.IsInlined()) {
          std::memcpy(bytes + size, text.GetData(), kInline);
        } else {
          std::memcpy(bytes + size, text.GetData(), text.GetSize());
        }
        size += text.GetSize();
      } else {
        validity_.SetNull(before + row);
      }
      ends[row] = static_cast<int32_t>(size);
    }
    size_ = size;
  }

  size_t Bytes() const override { return size_; }

  ArrowArray Finish(size_t rows, Pages& pages) override {
    auto holder = std::make_unique<Holder>();
    const size_t nulls = validity_.Finish(rows, pages, *holder);
    pages.AddBuffer(offsets_.data(), (rows + 1) * sizeof(int32_t), *holder);
    pages.AddBuffer(bytes_.data(), std::exchange(size_, 0), *holder);
    return Holder::Export(std::move(holder), rows, nulls);
  }

 private:
  Validity validity_;
  std::vector<int32_t> offsets_{0};
  std::vector<char> bytes_;
  size_t size_ = 0;
};

// A view is a `string_t`, except that a long text has a buffer's number and an offset for a
// pointer.
class TextViewColumn final : public ArrowBuilder::Column {
 public:
  void Append(Vector& vector, size_t before, size_t count) override {
    const auto texts = vector.Values<duckdb::string_t>();
    View* const views = Grown(views_, before + count) + before;
    for (size_t row = 0; row < count; ++row) {
      const auto entry = texts[row];
      views[row] = entry.IsValid() ? std::bit_cast<View>(entry.GetValue()) : View();
      if (!entry.IsValid()) validity_.SetNull(before + row);
      if (views[row].size <= duckdb::string_t::INLINE_LENGTH) continue;
      views[row].buffer = 0;
      views[row].offset = bytes_.size();
      bytes_.append(entry.GetValue().GetData(), views[row].size);
    }
    CheckTextSize(bytes_.size());
  }

  size_t Bytes() const override { return bytes_.size(); }

  ArrowArray Finish(size_t rows, Pages& pages) override {
    auto holder = std::make_unique<Holder>();
    const size_t nulls = validity_.Finish(rows, pages, *holder);
    const int64_t size = std::ssize(bytes_);
    pages.AddBuffer(views_.data(), rows * sizeof(View), *holder);
    pages.AddBuffer(bytes_.data(), bytes_.size(), *holder);
    pages.AddBuffer(&size, sizeof size, *holder);
    bytes_.clear();
    return Holder::Export(std::move(holder), rows, nulls);
  }

 private:
  struct View {
    uint32_t size;
    uint32_t prefix;
    uint32_t buffer;
    uint32_t offset;
  };

  Validity validity_;
  std::vector<View> views_;
  std::string bytes_;
};

// Left to DuckDB.
class OtherColumn final : public ArrowBuilder::Column {
 public:
  OtherColumn(const LogicalType& type, duckdb::ClientProperties properties)
      : types_{type}, properties_(std::move(properties)) {}

  void Append(Vector& vector, size_t /*before*/, size_t count) override {
    if (!appender_) appender_.emplace(types_, count, properties_, Extensions());
    duckdb::DataChunk chunk;
    chunk.InitializeEmpty(types_);
    chunk.data[0].Reference(vector);
    chunk.CheckCardinality(count);
    appender_->Append(chunk, 0, count, count);
  }

  size_t Bytes() const override { return appender_ ? appender_->ByteSize() : 0; }

  ArrowArray Finish(size_t /*rows*/, Pages& /*pages*/) override {
    duckdb::ArrowArrayWrapper batch;
    batch.arrow_array = appender_->Finalize();
    appender_.reset();
    ArrowArray& child = *batch.arrow_array.children[0];
    const ArrowArray moved = child;
    child.release = nullptr;
    return moved;
  }

 private:
  using Extensions =
      duckdb::unordered_map<duckdb::idx_t,
                            const duckdb::shared_ptr<duckdb::ArrowTypeExtensionData>>;

  duckdb::vector<LogicalType> types_;
  duckdb::ClientProperties properties_;
  std::optional<duckdb::ArrowAppender> appender_;
};

std::unique_ptr<ArrowBuilder::Column> ColumnFor(const LogicalType& type,
                                                const duckdb::ClientProperties& properties) {
  using enum duckdb::LogicalTypeId;
  const duckdb::LogicalTypeId id = type.HasAlias() ? INVALID : type.id();
  if (id == INTEGER || id == FLOAT || id == DATE) return std::make_unique<FixedColumn<uint32_t>>();
  if (id == BIGINT || id == DOUBLE || id == TIMESTAMP || id == TIMESTAMP_TZ) {
    return std::make_unique<FixedColumn<uint64_t>>();
  }
  if (id == VARCHAR && !properties.produce_arrow_string_view &&
      properties.arrow_offset_size == duckdb::ArrowOffsetSize::REGULAR) {
    return std::make_unique<TextColumn>();
  }
  return std::make_unique<OtherColumn>(type, properties);
}

}  // namespace

ArrowBuilder::ArrowBuilder(const duckdb::vector<LogicalType>& types,
                           const duckdb::ClientProperties& properties, bool text_as_views)
    : pages_(std::make_unique<Pages>()) {
  for (const LogicalType& type : types) {
    const bool is_view = text_as_views && IsPlainText(type);
    columns_.push_back(is_view ? std::make_unique<TextViewColumn>() : ColumnFor(type, properties));
  }
}

ArrowBuilder::ArrowBuilder(ArrowBuilder&&) noexcept = default;
ArrowBuilder::~ArrowBuilder() = default;

void ArrowBuilder::Append(duckdb::DataChunk& chunk) {
  for (size_t at = 0; at < columns_.size() && chunk.size() > 0; ++at) {
    columns_[at]->Append(chunk.data[at], rows_, chunk.size());
  }
  rows_ += chunk.size();
}

size_t ArrowBuilder::Bytes() const {
  size_t bytes = 0;
  for (const auto& column : columns_) bytes += column->Bytes();
  return bytes;
}

duckdb::ArrowArrayWrapper ArrowBuilder::Finish() {
  duckdb::ArrowArrayWrapper batch;
  if (rows_ == 0) return batch;
  auto holder = std::make_unique<Holder>();
  holder->buffers = {nullptr};
  holder->children.reserve(columns_.size());
  for (const auto& column : columns_) holder->children.push_back(column->Finish(rows_, *pages_));
  batch.arrow_array = Holder::Export(std::move(holder), std::exchange(rows_, 0), 0);
  return batch;
}

}  // namespace lakelet::engine
