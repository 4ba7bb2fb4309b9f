#include "workbook/xml.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "base/pipeline.h"

namespace lakelet::workbook {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kAfterName = " \t\r\n/>";
// Its tree then stays in the cache.
constexpr size_t kPieceBytes = 128 << 10;
// Of what is parsed at once: a small part, or one item of a list. A tag or an attribute takes about
// 64 bytes in the tree.
constexpr size_t kMostBytes = size_t{128} << 20;
constexpr size_t kMostMarks = size_t{4} << 20;
constexpr size_t kMostDeclarationBytes = 256;

std::string_view LocalName(const char* name) {
  const char* start = name;
  for (; *name != '\0'; ++name) {
    if (*name == ':') start = name + 1;
  }
  return {start, name};
}

void CheckSize(const Package& package, const std::string& part, std::string_view xml) {
  const auto is_mark = [](char byte) { return byte == '<' || byte == '='; };
  if (xml.size() <= kMostMarks ||
      (xml.size() <= kMostBytes &&
       static_cast<size_t>(std::ranges::count_if(xml, is_mark)) <= kMostMarks)) {
    return;
  }
  throw Error(ErrorKind::kLimit,
              "'{}' has a row or a list in {} of over {} MiB, or over {} million tags and "
              "attributes. Save the sheet as CSV",
              package.Path(), part, kMostBytes >> 20, kMostMarks >> 20);
}

// Where the next `<!` or `<?` is, as `mark` says, or else the end.
size_t FindOpening(std::string_view xml, char mark, size_t from) {
  size_t at = xml.find(mark, from + 1);
  while (at != kNone && xml[at - 1] != '<') at = xml.find(mark, at + 1);
  return at == kNone ? xml.size() : at - 1;
}

// Just after the comment, CDATA section, instruction or declaration at `start`, or else the end.
size_t EndOfSection(std::string_view xml, size_t start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSections = {
      {{"<!--", "-->"}, {"<![", "]]>"}, {"<?", "?>"}, {"<!", ">"}}};
  for (const auto& [opening, closing] : kSections) {
    if (!xml.substr(start).starts_with(opening)) continue;
    const size_t end = xml.find(closing, start + opening.size());
    return end == kNone ? xml.size() : end + closing.size();
  }
  return xml.size();
}

// Visits what lies between those sections, with its offset, for as long as `visit` returns true.
// There each `<` starts a tag, since not even an attribute may hold one.
template <class Visit>
void ForEachStretch(std::string_view xml, Visit visit) {
  size_t bang = FindOpening(xml, '!', 0);
  size_t query = FindOpening(xml, '?', 0);
  for (size_t from = 0; from < xml.size();) {
    if (bang < from) bang = FindOpening(xml, '!', from);
    if (query < from) query = FindOpening(xml, '?', from);
    const size_t start = std::min(bang, query);
    if (!visit(xml.substr(from, start - from), from)) return;
    from = EndOfSection(xml, start);
  }
}

// pugixml would end the text at `&#0;`, and make bytes that are not UTF-8 of the others.
void CheckReferences(const Package& package, const std::string& part, std::string_view xml) {
  if (xml.find("&#") == kNone) return;
  ForEachStretch(xml, [&](std::string_view plain, size_t /*offset*/) {
    for (size_t at = plain.find("&#"); at != kNone; at = plain.find("&#", at + 2)) {
      const bool is_hex = plain.substr(at + 2).starts_with('x');
      uint32_t code = 0;
      std::from_chars(plain.data() + at + (is_hex ? 3 : 2), plain.data() + plain.size(), code,
                      is_hex ? 16 : 10);
      if (code != 0 && (code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF))) continue;
      throw package.Damaged(fmt::format("{} refers to a character that XML does not allow", part));
    }
    return true;
  });
}

// The tree points into `xml`, which is changed.
void Parse(const Package& package, const std::string& part, std::string& xml,
           pugi::xml_document& tree) {
  CheckReferences(package, part, xml);
  const pugi::xml_parse_result result = tree.load_buffer_inplace(
      xml.data(), xml.size(),
      pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_embed_pcdata | pugi::parse_doctype);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) throw package.Damaged(fmt::format("in {}, {}", part, result.description()));
  for (const pugi::xml_node node : tree) {
    // The format forbids them, and their entities would not be expanded.
    if (node.type() != pugi::node_doctype) continue;
    throw package.Damaged(fmt::format("in {}, a document type is declared", part));
  }
}

bool EndsName(std::string_view xml, size_t at) {
  return xml.substr(at, 1).find_first_of(kAfterName) != kNone;
}

// Where the first tag is that starts as `opening` does, such as `<row`.
size_t FindFirstTag(std::string_view plain, std::string_view opening) {
  for (size_t at = 0;; at += opening.size()) {
    // `find` would stop at every `<`.
    const void* found =
        memmem(plain.data() + at, plain.size() - at, opening.data(), opening.size());
    if (found == nullptr) return kNone;
    at = static_cast<const char*>(found) - plain.data();
    if (EndsName(plain, at + opening.size())) return at;
  }
}

size_t FindLastTag(std::string_view plain, std::string_view opening) {
  for (size_t at = plain.size(); at > 0 && (at = plain.rfind(opening, at - 1)) != kNone;) {
    if (EndsName(plain, at + opening.size())) return at;
  }
  return kNone;
}

// Cuts a list before one of its items, and gives each piece the tags that make it a document.
class Cutter {
 public:
  Cutter(const Package& package, const std::string& part, const ListReader& reader)
      : package_(package), part_(part), reader_(reader), stream_(package, part) {}

  // Returns whether there was another piece.
  bool Next(std::string& piece) {
    if (is_over_) return false;
    piece = is_first_ ? "" : opening_;
    is_first_ = false;
    while (stream_.Append(std::max(kPieceBytes, std::min(rest_.size(), kMostBytes / 8)), rest_)) {
      if (item_tag_.empty()) ReadRoot();
      const size_t cut = item_tag_.empty() ? kNone : FindCut();
      CheckSize(package_, part_, std::string_view(rest_).substr(0, cut));
      if (cut == kNone) continue;
      piece.append(rest_, 0, cut).append(closing_);
      rest_.erase(0, cut);
      // What follows the list is read only for the checksum.
      while (is_over_ && stream_.Append(kPieceBytes, rest_)) rest_.clear();
      return true;
    }
    CheckSize(package_, part_, rest_);
    piece += rest_;
    is_over_ = true;
    return true;
  }

 private:
  // At the end of the list if that is in hand, since tags after it may have an item's name.
  size_t FindCut() {
    size_t cut = kNone;
    ForEachStretch(rest_, [&](std::string_view plain, size_t offset) {
      const size_t end = FindFirstTag(plain, end_tag_);
      is_over_ = end != kNone;
      const size_t at = is_over_ ? end : FindLastTag(plain, item_tag_);
      if (at != kNone) cut = offset + at;
      return !is_over_;
    });
    return cut == 0 && !is_over_ ? kNone : cut;
  }

  // The list and its items are taken to have the root's prefix. If not, or in UTF-16, the part is
  // one piece.
  void ReadRoot() {
    if (std::string_view(rest_).substr(0, 4).find('\0') != kNone) return;
    size_t start = kNone;
    ForEachStretch(rest_, [&](std::string_view plain, size_t offset) {
      if (const size_t at = plain.find('<'); at != kNone) start = offset + at;
      return start == kNone;
    });
    const size_t end = rest_.find_first_of(kAfterName, start);
    if (end == kNone) return;
    const std::string root = rest_.substr(start + 1, end - start - 1);
    const std::string prefix = root.substr(0, root.find(':') + 1);
    const std::string list = prefix + std::string(reader_.list);
    const bool is_root = reader_.list.empty();
    // With the declaration, which may name an encoding.
    const size_t declared = rest_.starts_with("<?xml") ? EndOfSection(rest_, 0) : 0;
    opening_ = rest_.substr(0, declared <= kMostDeclarationBytes ? declared : 0) + "<" + root +
               ">" + (is_root ? "" : "<" + list + ">");
    closing_ = (is_root ? "" : "</" + list + ">") + "</" + root + ">";
    item_tag_ = "<" + prefix + std::string(reader_.item);
    end_tag_ = "</" + (is_root ? root : list);
  }

  const Package& package_;
  const std::string& part_;
  const ListReader& reader_;
  PartStream stream_;
  std::string rest_;
  std::string opening_;
  std::string closing_;
  std::string item_tag_;
  std::string end_tag_;
  bool is_first_ = true;
  bool is_over_ = false;
};

}  // namespace

std::string_view NameOf(Element element) {
  return LocalName(element.name());
}

std::string_view AttributeOf(Element element, std::string_view name) {
  for (auto each = element.first_attribute(); !each.empty(); each = each.next_attribute()) {
    if (LocalName(each.name()) != name) continue;
    if (!std::string_view(each.name()).starts_with("xmlns:")) return each.value();
  }
  return {};
}

void AppendText(Element element, std::string& out) {
  out += element.value();
  for (Element child = element.first_child(); !child.empty(); child = child.next_sibling()) {
    if (child.type() != pugi::node_element) out += child.value();
  }
}

void ForEachElement(const Package& package, const std::string& part,
                    const std::function<void(std::string_view, Element)>& visit) {
  PartStream stream(package, part);
  std::string xml;
  while (xml.size() <= kMostBytes && stream.Append(kPieceBytes, xml)) {
  }
  CheckSize(package, part, xml);
  pugi::xml_document tree;
  Parse(package, part, xml, tree);
  tree.find_node([&](Element node) {
    if (node.type() != pugi::node_element || NameOf(node.parent()) == "Choice") return false;
    visit(NameOf(node), node);
    return false;
  });
}

void ReadList(const Package& package, const std::string& part, const ListReader& reader) {
  Cutter cutter(package, part, reader);
  std::array<std::string, kMostWorkers> pieces;
  const auto work = [&](size_t worker) {
    pugi::xml_document tree;
    Parse(package, part, pieces[worker], tree);
    Element list = tree.document_element();
    if (!reader.list.empty()) {
      list = list.find_child([&](Element child) { return NameOf(child) == reader.list; });
    }
    for (Element item = list.first_child(); !item.empty(); item = item.next_sibling()) {
      if (NameOf(item) == reader.item) reader.read(item, worker);
    }
  };
  ParallelPipeline(
      std::clamp<size_t>(package.Threads(), 1, kMostWorkers),
      {[&](size_t worker) { return cutter.Next(pieces[worker]); }, work, reader.end_piece});
}

}  // namespace lakelet::workbook
