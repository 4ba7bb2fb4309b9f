#include <array>
#include <sstream>

#include "table/call.h"

namespace lakelet::table {
namespace {

struct Group {
  const char* verbs;  // between spaces
  const char* message;
};

constexpr std::array<Group, 5> kGroups = {{
    {"aggregateGeo area boundingBox buffer centroid distance fillHoles fixGeo flipCoordinates "
     "getBoundingBox getGeoData getProjection inside intersect intersection isClosedGeo isValidGeo "
     "joinGeo latLon length linesToPolygons loadGeoData logProjections nbVertices perimeter points "
     "randomPoint reducePrecision removeIntersection reproject simplify typeGeo union unnestGeo "
     "writeGeoData writeMap",
     "Geospatial methods are not supported by Lakelet"},
    {"aiEmbeddings aiQuery aiRAG aiRowByRow aiRowByRowPool aiVectorSimilarity hybridSearch",
     "Language-model methods are not supported by Lakelet"},
    {"bm25 createFtsIndex createVssIndex", "Search indexes are not supported by Lakelet"},
    {"loadSample loadSheet toSheet loadDW toDW loadGeoDW toGeoDW",
     "Online services are not supported by Lakelet. Give the URL of a file to the method that "
     "loads data"},
    {"writeChart",
     "Charts drawn by a callback are not supported by Lakelet, which has line, dot and bar charts "
     "and histograms of its own as SVG"},
}};

Names VerbsOf(const Group& group) {
  Names names;
  std::istringstream words(group.verbs);
  for (std::string word; words >> word;) names.push_back(word);
  return names;
}

}  // namespace

Names UnsupportedVerbs() {
  Names all;
  for (const Group& group : kGroups) {
    for (const std::string& name : VerbsOf(group)) all.push_back(name);
  }
  return all;
}

void AddUnsupportedVerbs(Verbs& verbs) {
  for (const Group& group : kGroups) {
    for (const std::string& name : VerbsOf(group)) {
      verbs.Add(name,
                [&group](Call&) { throw Error(ErrorKind::kUnsupported, "{}", group.message); });
    }
  }
}

}  // namespace lakelet::table
