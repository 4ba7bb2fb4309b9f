#include "catalog/home_format.h"

#include "base/error.h"

namespace lakelet::catalog {

void RefuseNewerFormat(const std::string& path, int format) {
  if (format <= kHomeFormat) return;
  throw Error(ErrorKind::kUnsupported,
              "'{}' has format version {}, and this Lakelet reads up to {}. Use a newer Lakelet, "
              "or another --home",
              path, format, kHomeFormat);
}

}  // namespace lakelet::catalog
