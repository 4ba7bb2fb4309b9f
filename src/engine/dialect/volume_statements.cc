// Volumes, LIST and grants.

#include <fmt/ranges.h>

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

using command::Grants;
using command::Volume;

command::Name DottedIn(const Syntax& syntax) {
  const std::optional<Syntax> name = syntax.Find("DeltaDotted");
  return name ? name->Words() : command::Name();
}

template <Volume::Verb verb>
command::Command OnVolume(const Syntax& syntax) {
  Volume volume{.verb = verb,
                .name = DottedIn(syntax),
                .optional = syntax.Has("IfExists") || syntax.Has("IfNotExists"),
                .location = syntax.WordOf("DeltaLocation"),
                .comment = syntax.WordOf("DeltaComment").value_or("")};
  if (syntax.Has("VolumeExternal") != volume.location.has_value()) {
    throw duckdb::ParserException("An EXTERNAL volume needs a LOCATION, and no other takes one");
  }
  return volume;
}

template <Grants::Verb verb>
command::Command OnGrants(const Syntax& syntax) {
  Grants grants{.verb = verb,
                .type = duckdb::StringUtil::Upper(syntax.WordOf("GrantType").value_or("TABLE")),
                .name = DottedIn(syntax),
                .principal = syntax.WordOf("GrantPrincipal").value_or("")};
  if (grants.name.empty()) grants.type = "METASTORE";
  for (const Syntax& privilege : syntax.All("GrantPrivilege")) {
    grants.privileges.push_back(fmt::to_string(fmt::join(privilege.Words(), " ")));
  }
  return grants;
}

}  // namespace

void AddVolumeStatements(duckdb::ParsedGrammar& grammar) {
  // A privilege has up to three words, and ON is a word too.
  AddParts(grammar, R"(
    VolumeExternal <- 'EXTERNAL'
    GrantPrivilege <- ReservedIdentifier GrantWord? GrantWord?
    GrantWord <- 'CATALOG' / 'SCHEMA' / 'TABLE' / 'VIEW' / 'VOLUME' / 'FUNCTION' / 'MODEL' / 'PRIVILEGES' / 'TAG' / 'FILES' / 'MATERIALIZED' / 'EXTERNAL' / 'LOCATION' / 'USE' / 'METADATA'
    GrantType <- 'CATALOG' / 'SCHEMA' / 'DATABASE' / 'TABLE' / 'VIEW' / 'VOLUME' / 'FUNCTION'
    GrantOn <- 'ON' ('METASTORE' / (GrantType? DeltaDotted))
    GrantPrincipal <- StringLiteral / ReservedIdentifier)");
  AddCommand(grammar, R"(VolumeCreate <- 'CREATE' VolumeExternal? 'VOLUME' IfNotExists? DeltaDotted
      DeltaLocation? DeltaComment?)",
             OnVolume<Volume::Verb::kCreate>);
  AddCommand(grammar, "VolumeDrop <- 'DROP' 'VOLUME' IfExists? DeltaDotted",
             OnVolume<Volume::Verb::kDrop>);
  AddCommand(grammar, "VolumeDescribe <- ('DESCRIBE' / 'DESC') 'VOLUME' DeltaDotted",
             OnVolume<Volume::Verb::kDescribe>);
  AddCommand(grammar, "VolumeShow <- 'SHOW' 'VOLUMES' (('IN' / 'FROM') DeltaDotted)?",
             OnVolume<Volume::Verb::kShow>);
  AddCommand(grammar, "VolumeList <- 'LIST' DeltaText",
             [](const Syntax& syntax) { return command::ListFiles{*syntax.WordOf("DeltaText")}; });
  AddCommand(grammar, "GrantAdd <- 'GRANT' List(GrantPrivilege) GrantOn 'TO' GrantPrincipal",
             OnGrants<Grants::Verb::kGrant>);
  AddCommand(grammar, "GrantRemove <- 'REVOKE' List(GrantPrivilege) GrantOn 'FROM' GrantPrincipal",
             OnGrants<Grants::Verb::kRevoke>);
  AddCommand(grammar,
             "GrantShow <- 'SHOW' ('GRANTS' / 'GRANT') (GrantOn / (GrantPrincipal GrantOn))",
             OnGrants<Grants::Verb::kShow>);
}

}  // namespace lakelet::engine
