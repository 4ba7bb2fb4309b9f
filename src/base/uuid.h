#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace lakelet {

using Uuid = std::array<uint8_t, 16>;

// A version 4 UUID from the operating system's random source, so it is safe across `fork`.
Uuid RandomUuid();

// The usual lower-case form with dashes.
std::string UuidText(const Uuid& uuid);

}  // namespace lakelet
