#include "workbook/xml.h"

#include <algorithm>
#include <array>

#include "base/pipeline.h"

namespace lakelet::workbook {
namespace {

constexpr size_t kNone = std::string_view::npos;
// Its tree then stays in the cache.
constexpr size_t kPieceBytes = 128 << 10;
// Of what is parsed at once: a small part, or one item of a list. A tag or an attribute takes about
// 64 bytes in the tree.
constexpr size_t kMostBytes = size_t{128} << 20;
constexpr size_t kMostMarks = size_t{4} << 20;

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

// The tree points into `xml`, which is changed.
void Parse(const Package& package, const std::string& part, std::string& xml,
           pugi::xml_document& tree) {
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

// Where the next comment, CDATA section or declaration starts and ends.
std::pair<size_t, size_t> FindSection(std::string_view xml, size_t from) {
  size_t mark = xml.find('!', from + 1);
  while (mark != kNone && xml[mark - 1] != '<') mark = xml.find('!', mark + 1);
  if (mark == kNone) return {xml.size(), xml.size()};
  const std::string_view rest = xml.substr(mark + 1);
  const size_t end = rest.find(rest.starts_with('[') ? "]]>" : rest.starts_with('-') ? "-->" : ">");
  return {mark - 1, end == kNone ? xml.size() : mark + 1 + end};
}

// Where the last tag is that starts as `opening` does, such as `<row`, outside those sections.
size_t FindLastTag(std::string_view xml, std::string_view opening) {
  size_t last = kNone;
  for (size_t from = 0; from < xml.size();) {
    const auto [start, end] = FindSection(xml, from);
    const std::string_view plain = xml.substr(from, start - from);
    for (size_t at = plain.size(); at > 0 && (at = plain.rfind(opening, at - 1)) != kNone;) {
      if (plain.substr(at + opening.size(), 1).find_first_of(" \t\r\n/>") == kNone) continue;
      last = from + at;
      break;
    }
    from = end;
  }
  return last;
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
      size_t cut = item_tag_.empty() ? kNone : FindLastTag(rest_, item_tag_);
      if (cut == 0) {
        cut = FindLastTag(rest_, end_tag_);
        is_over_ = cut != kNone;
      }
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
  // The list and its items are taken to have the root's prefix. If not, the part is one piece.
  void ReadRoot() {
    size_t start = rest_.find('<');
    while (start != kNone && (rest_[start + 1] == '?' || rest_[start + 1] == '!')) {
      start =
          rest_.find('<', rest_[start + 1] == '!' ? FindSection(rest_, start).second : start + 1);
    }
    const size_t end = rest_.find_first_of(" \t\r\n/>", start);
    if (end == kNone) return;
    const std::string root = rest_.substr(start + 1, end - start - 1);
    const std::string prefix = root.substr(0, root.find(':') + 1);
    const std::string list = prefix + std::string(reader_.list);
    const bool is_root = reader_.list.empty();
    // With the declaration, which may name an encoding.
    const size_t declared =
        std::string_view(rest_).substr(0, std::min<size_t>(start, 256)).find("?>");
    opening_ = rest_.substr(0, declared == kNone ? 0 : declared + 2) + "<" + root + ">" +
               (is_root ? "" : "<" + list + ">");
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
    if (LocalName(each.name()) == name) return each.value();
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
    if (node.type() == pugi::node_element) visit(NameOf(node), node);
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
