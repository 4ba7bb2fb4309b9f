#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "delta/definition.h"

// Decides which tables Lakelet may read and write, and what protocol a table needs:
// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#table-features
namespace lakelet::delta {

// Each throws an error that names the version or the features that Lakelet lacks.
void CheckReadable(const Protocol& protocol);
void CheckWritable(const Definition& table);
void CheckTypeChanges(const Type& schema);

// Whether the protocol lists a feature, or has a version that implies it.
bool Supports(const Protocol& protocol, std::string_view feature);

// Whether it supports the feature that a property such as delta.appendOnly switches on.
bool SupportsSwitch(const Protocol& protocol, std::string_view property);

// All that it supports, sorted.
std::vector<std::string> FeatureNames(const Protocol& protocol);

// Each raises a protocol as little as it can, and never lowers it.
void AddFeature(Protocol& protocol, std::string_view feature);
void MergeProtocol(Protocol& protocol, const Protocol& other);
void RaiseProtocol(Definition& table);

}  // namespace lakelet::delta
