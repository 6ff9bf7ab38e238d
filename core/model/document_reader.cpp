#include "document_content.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <bitset>
#include <utility>

namespace vtb {

/// pugixml finds the elements and resolves their attributes; this finds where each tag starts and ends.
struct DocumentReader::Walk {
    Error malformed(const char* at, const std::string& what) const {
        return {document.locate({at, at}), "malformed XML: " + what};
    }

    std::string_view takeUntil(std::size_t end) {
        const std::size_t start = std::exchange(position, end);
        return source.substr(start, end - start);
    }

    std::size_t endOfStartTag() const {
        for (std::size_t at = position; at < source.size(); ++at) {
            const char c = source[at];
            if (c == '>') return at + 1;
            if (c == '"' || c == '\'') at = std::min(source.find(c, at + 1), source.size());
        }
        return source.size();
    }

    /// Past text, comments and the like, which may themselves hold "</".
    std::size_t startOfEndTag() const {
        std::size_t at = source.find('<', position);
        while (at != std::string_view::npos && !source.substr(at).starts_with("</")) {
            const std::string_view rest = source.substr(at);
            const std::string_view other = rest.starts_with("<![CDATA[") ? "]]>" : "?>";
            at = source.find('<', source.find(rest.starts_with("<!--") ? "-->" : other, at + 2));
        }
        return std::min(at, source.size());
    }

    void readAttributes(pugi::xml_node node, Element& element) {
        found.clear();
        for (pugi::xml_attribute attribute = node.first_attribute(); !attribute.empty();
             attribute = attribute.next_attribute()) {
            found.push_back({attribute.name(), attribute.value()});
        }
        auto* const kept = std::pmr::polymorphic_allocator<ElementAttribute>(&memory).allocate(found.size());
        element.attributes_ = {kept, std::uninitialized_copy(found.begin(), found.end(), kept)};
        // Most tags show at a glance that no name repeats.
        std::bitset<1024> seen;
        for (const ElementAttribute& each : found) {
            seen.set(((each.name.size() * 97) + (std::size_t{31} * static_cast<unsigned char>(each.name.front())) +
                      static_cast<unsigned char>(each.name.back())) %
                     seen.size());
        }
        if (seen.count() == found.size()) return;
        std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
        const auto twice = std::adjacent_find(found.begin(), found.end(),
                                              [](const auto& a, const auto& b) { return a.name == b.name; });
        if (twice != found.end())
            throw malformed(twice->name.data(), fmt::format("the attribute '{}' is given twice", twice->name));
    }

    /// The parser would keep them as text.
    void refuseUnknownEntities(const Element& element) const {
        const std::string_view tag = element.startTag_;
        for (std::size_t at = tag.find('&'); at != std::string_view::npos; at = tag.find('&', at + 1)) {
            const std::size_t end = tag.find_first_of(";&\"' #<>=(", at + 1);
            const std::string_view name = tag.substr(at + 1, end - at - 1);
            if (end == std::string_view::npos || tag[end] != ';' || name.empty()) continue;
            if (name == "lt" || name == "gt" || name == "amp" || name == "quot" || name == "apos") continue;
            throw malformed(element.tag_.data(),
                            fmt::format("the entity '&{};' is unknown; write the character itself", name));
        }
    }

    Element& read(pugi::xml_node node, int depth) {
        Element& element = *std::pmr::polymorphic_allocator<>(&memory).new_object<Element>();
        element.tag_ = node.name();
        if (depth > Document::deepestNesting) {
            throw Error(document.locate(element.tag_),
                        fmt::format("elements nest deeper than the limit of {} levels", Document::deepestNesting));
        }
        element.lead_ = takeUntil(static_cast<std::size_t>(element.tag_.data() - parsed) - 1);
        element.startTag_ = takeUntil(endOfStartTag());
        refuseUnknownEntities(element);
        readAttributes(node, element);
        if (element.startTag_.ends_with("/>")) return element;
        for (pugi::xml_node child = node.first_child(); !child.empty(); child = child.next_sibling()) {
            if (child.type() != pugi::node_element) {
                element.hasText_ = element.hasText_ || !trim(child.value()).empty();
                continue;
            }
            Element& added = read(child, depth + 1);
            added.parent_ = &element;
            added.previous_ = std::exchange(element.lastChild_, &added);
            (added.previous_ != nullptr ? added.previous_->next_ : element.firstChild_) = &added;
        }
        element.tail_ = takeUntil(startOfEndTag());
        element.endTag_ = takeUntil(std::min(source.find('>', position), source.size() - 1) + 1);
        return element;
    }

    const Document& document;
    std::pmr::memory_resource& memory;
    std::string_view source;
    const char* parsed;
    std::size_t position = 0;
    std::vector<ElementAttribute> found;
};

Element& DocumentReader::read(Document& document, std::string_view source, bool isFile) {
    Document::Content& content = *document.content_;
    const std::span<char> parsed(static_cast<char*>(content.memory.allocate(source.size() + 1)), source.size());
    *std::copy(source.begin(), source.end(), parsed.data()) = 0;
    if (isFile) content.parsed = {parsed.data(), parsed.size()};
    Walk walk{document, content.memory, source, parsed.data()};

    pugi::xml_document xml;
    // As a fragment, so that text outside the root is seen. With the terminator, so that the parser needs no copy.
    const pugi::xml_parse_result result = xml.load_buffer_inplace(
        parsed.data(), parsed.size() + 1, pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8);
    if (!result) {
        const auto offset = std::min(static_cast<std::size_t>(result.offset), parsed.size());
        const bool cutOff =
            result.status == pugi::status_end_element_mismatch && trim(source.substr(offset)).size() <= 1;
        throw walk.malformed(parsed.data() + offset,
                             cutOff ? "the file ends before every element is closed" : lowerCase(result.description()));
    }
    pugi::xml_node root;
    for (const pugi::xml_node node : xml.children()) {
        if (node.type() != pugi::node_element) {
            const std::string_view text = trim(node.value());
            if (text.empty() || text == "\x1a") continue;
            throw walk.malformed(text.data(), "there is text outside the root element");
        }
        if (!root.empty()) throw walk.malformed(node.name(), "there is a second root element");
        root = node;
    }
    if (root.empty()) throw walk.malformed(parsed.data(), "there is no element");
    Element& element = walk.read(root, 1);
    if (isFile) content.ending = source.substr(walk.position);
    return element;
}

}  // namespace vtb
