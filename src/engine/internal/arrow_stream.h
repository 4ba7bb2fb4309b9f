#pragma once

#include <cerrno>
#include <duckdb/common/arrow/arrow.hpp>
#include <functional>
#include <memory>
#include <string>

#include "engine/internal/errors.h"

namespace lakelet::engine {

// What stands behind a C stream.
class ArrowProducer {
 public:
  virtual ~ArrowProducer() = default;

  virtual void Schema(ArrowSchema& out) = 0;
  // Leaves `out` released after the last batch.
  virtual void Next(ArrowArray& out) = 0;

  static void Export(std::unique_ptr<ArrowProducer> producer, ArrowArrayStream& out) {
    out.private_data = producer.release();
    out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
      return Of(stream).Reporting([&] { Of(stream).Schema(*schema); });
    };
    out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
      array->release = nullptr;
      return Of(stream).Reporting([&] { Of(stream).Next(*array); });
    };
    out.get_last_error = [](ArrowArrayStream* stream) { return Of(stream).error_.c_str(); };
    out.release = [](ArrowArrayStream* stream) {
      delete &Of(stream);
      stream->release = nullptr;
    };
  }

 private:
  static ArrowProducer& Of(ArrowArrayStream* stream) {
    return *static_cast<ArrowProducer*>(stream->private_data);
  }

  int Reporting(const std::function<void()>& work) {
    try {
      Translated(work);
      return 0;
    } catch (const Error& error) {
      error_ = error.what();
      return error.Kind() == ErrorKind::kInterrupted ? ECANCELED : EIO;
    }
  }

  std::string error_;
};

}  // namespace lakelet::engine
