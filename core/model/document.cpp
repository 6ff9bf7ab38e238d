#include "document_content.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/text.hpp>

#include <algorithm>
#include <utility>

namespace vtb {
namespace {

constexpr std::string_view spaces = " \t\r\n";

/// Where an attribute lies in a start tag: the space before it, its opening quote, and its end.
struct AttributeSpan {
    std::size_t start;
    std::size_t quote;
    std::size_t end;
};

AttributeSpan spanOf(std::string_view startTag, std::size_t index) {
    AttributeSpan span{0, 0, startTag.find_first_of(" \t\r\n/>")};
    for (std::size_t i = 0; i <= index; ++i) {
        span.start = span.end;
        span.quote = startTag.find_first_of("\"'", span.start);
        span.end = startTag.find(startTag[span.quote], span.quote + 1) + 1;
    }
    return span;
}

std::size_t indexOf(const Element& element, std::string_view name) {
    const auto attributes = element.attributes();
    const auto found = std::find_if(attributes.begin(), attributes.end(),
                                    [&](const ElementAttribute& each) { return each.name == name; });
    return static_cast<std::size_t>(found - attributes.begin());
}

std::string escaped(std::string_view text, char quote) {
    std::string out;
    for (const char c : text) {
        if (c == '&' || c == '<') {
            out += c == '&' ? "&amp;" : "&lt;";
        } else if (c == quote) {
            out += c == '"' ? "&quot;" : "&apos;";
        } else if (static_cast<unsigned char>(c) < ' ') {
            out += "&#" + std::to_string(c) + ";";
        } else {
            out += c;
        }
    }
    return out;
}

/// Where the white space at the end of `text` starts.
std::size_t endOfInk(std::string_view text) {
    return text.find_last_not_of(spaces) + 1;
}

std::string_view indentationAfter(std::string_view lead) {
    const std::size_t lineEnd = lead.find_last_of("\r\n");
    return lineEnd == std::string_view::npos || lineEnd < endOfInk(lead) ? std::string_view()
                                                                         : lead.substr(lineEnd + 1);
}

}  // namespace

std::string escapeAttribute(std::string_view text) {
    return escaped(text, '"');
}

std::optional<std::string_view> Element::attribute(std::string_view name) const {
    const std::size_t index = indexOf(*this, name);
    return index < attributes_.size() ? std::optional(attributes_[index].value) : std::nullopt;
}

Document::Document() : content_(std::make_unique<Content>()) {}
Document::~Document() = default;
Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;

Document Document::read(const std::string& file) {
    return parse(readFile(file), file);
}

Document Document::parse(std::string bytes, const std::string& file) {
    Document document;
    Content& content = *document.content_;
    DecodedText decoded = decodeText(std::move(bytes), file);
    content.file = file;
    content.encoding = decoded.encoding;
    content.source = content.keep(std::move(decoded.text));
    if (const std::size_t first = content.source.find_first_of("\r\n"); first != std::string_view::npos) {
        content.lineEnd = content.source.substr(first, content.source.substr(first).starts_with("\r\n") ? 2 : 1);
    }
    content.root = &DocumentReader::read(document, content.source, true);
    return document;
}

const std::string& Document::file() const {
    return content_->file;
}
const Element& Document::root() const {
    return *content_->root;
}

Location Document::locate(std::string_view piece) const {
    Content& content = *content_;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(piece.data()) - reinterpret_cast<std::uintptr_t>(content.parsed.data());
    if (offset > content.parsed.size() || !content.hasLines) return {content.file};
    std::call_once(content.linesCounted, [&] {
        const std::string_view text = content.source;
        for (std::size_t at = 0; at + 1 < text.size(); ++at) {
            if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) content.lineStarts.push_back(at + 1);
        }
    });
    const auto next = std::upper_bound(content.lineStarts.begin(), content.lineStarts.end(), offset);
    return {content.file, static_cast<int>(next - content.lineStarts.begin()) + 1};
}

Element& Document::touch(const Element& element) {
    auto& changing = const_cast<Element&>(element);
    content_->open.emplace_back(&changing, element);
    return changing;
}

void Document::commit() {
    if (content_->groups > 0 || content_->open.empty()) return;
    content_->done.push_back(std::exchange(content_->open, {}));
    content_->undone.clear();
}

void Document::beginGroup() {
    ++content_->groups;
}

void Document::endGroup() {
    --content_->groups;
    commit();
}

bool Document::undo() {
    if (content_->done.empty() || content_->groups > 0) return false;
    Content::Edit& edit = content_->undone.emplace_back(std::move(content_->done.back()));
    content_->done.pop_back();
    for (auto change = edit.rbegin(); change != edit.rend(); ++change) std::swap(*change->first, change->second);
    return true;
}

bool Document::redo() {
    if (content_->undone.empty() || content_->groups > 0) return false;
    Content::Edit& edit = content_->done.emplace_back(std::move(content_->undone.back()));
    content_->undone.pop_back();
    for (auto& [element, other] : edit) std::swap(*element, other);
    return true;
}

// The new tag goes through the parser, so that what is held is exactly what the file will give when it is read again.
void Document::retag(const Element& element, std::string startTag) {
    const std::string_view kept = content_->keep(std::move(startTag));
    const std::string closed = std::string(kept) + (kept.ends_with("/>") ? "" : "</" + std::string(element.tag_) + ">");
    const Element& parsed = DocumentReader::read(*this, closed, false);
    Element& changing = touch(element);
    changing.startTag_ = kept;
    changing.attributes_ = parsed.attributes_;
    commit();
}

void Document::setAttribute(const Element& element, std::string_view name, std::string_view value) {
    if (name.empty() || name.find_first_of(" \t\r\n\"'=<>/&[]()") != std::string_view::npos) {
        throw Error("'" + std::string(name) + "' cannot be the name of an attribute; use a Set element");
    }
    const std::size_t count = element.attributes_.size();
    const std::size_t index = indexOf(element, name);
    std::string tag(element.startTag_);
    if (index < count) {
        if (element.attributes_[index].value == value) return;
        const AttributeSpan span = spanOf(tag, index);
        tag.replace(span.quote + 1, span.end - span.quote - 2, escaped(value, tag[span.quote]));
    } else {
        const std::size_t end = count == 0 ? 1 + element.tag_.size() : spanOf(tag, count - 1).end;
        tag.insert(end, " " + std::string(name) + "=\"" + escapeAttribute(value) + "\"");
    }
    retag(element, std::move(tag));
}

void Document::removeAttribute(const Element& element, std::string_view name) {
    const std::size_t index = indexOf(element, name);
    if (index == element.attributes_.size()) return;
    const AttributeSpan span = spanOf(element.startTag_, index);
    retag(element, std::string(element.startTag_).erase(span.start, span.end - span.start));
}

void Document::link(Element& element, const Element& parent, const Element* before) {
    Element& owner = touch(parent);
    const std::string ownLine = std::string(content_->lineEnd) + std::string(indentationAfter(owner.lead_));
    const Element* const sibling = before != nullptr ? before : owner.lastChild_;
    const std::string newLine = sibling != nullptr
                                    ? std::string(content_->lineEnd) + std::string(indentationAfter(sibling->lead_))
                                    : ownLine + "  ";
    if (owner.endTag_.empty()) {
        const std::string_view open = owner.startTag_.substr(0, owner.startTag_.size() - 2);
        owner.startTag_ = content_->keep(std::string(open.substr(0, endOfInk(open))) + ">");
        owner.endTag_ = content_->keep("</" + std::string(owner.tag_) + ">");
    }
    if (owner.firstChild_ == nullptr && owner.tail_.empty()) owner.tail_ = content_->keep(ownLine);

    // A comment at the end of the line above stays on that line.
    std::string_view& following = before != nullptr ? touch(*before).lead_ : owner.tail_;
    std::string_view remark = following.substr(0, following.find_first_of("\r\n"));
    if (!trim(remark).ends_with("-->")) remark = {};
    following.remove_prefix(remark.size());
    element.lead_ = content_->keep(std::string(remark) + newLine);
    element.parent_ = &owner;
    element.next_ = const_cast<Element*>(before);
    element.previous_ = std::exchange(before != nullptr ? element.next_->previous_ : owner.lastChild_, &element);
    (element.previous_ != nullptr ? touch(*element.previous_).next_ : owner.firstChild_) = &element;
}

void Document::unlink(const Element& element) {
    Element& parent = touch(*element.parent_);
    Element& leaving = touch(element);
    std::string_view& following = leaving.next_ != nullptr ? touch(*leaving.next_).lead_ : parent.tail_;
    if (const std::size_t ink = endOfInk(leaving.lead_); ink != 0)
        following = content_->keep(std::string(leaving.lead_.substr(0, ink)).append(following));
    (leaving.next_ != nullptr ? leaving.next_->previous_ : parent.lastChild_) = leaving.previous_;
    (leaving.previous_ != nullptr ? touch(*leaving.previous_).next_ : parent.firstChild_) = leaving.next_;
    leaving.parent_ = leaving.next_ = leaving.previous_ = nullptr;
}

const Element& Document::insert(const Element& parent, std::string_view xml, const Element* before) {
    if (before != nullptr && before->parent_ != &parent)
        throw Error("an element can only be put before a child of its parent");
    Element& element = DocumentReader::read(*this, content_->keep(std::string(xml)), false);
    link(touch(element), parent, before);
    commit();
    return element;
}

void Document::remove(const Element& element) {
    if (element.parent_ == nullptr) throw Error("the root element, or one that is removed already, cannot be removed");
    unlink(element);
    commit();
}

void Document::move(const Element& element, const Element& parent, const Element* before) {
    if (before != nullptr && before->parent_ != &parent)
        throw Error("an element can only be put before a child of its parent");
    for (const Element* above = &parent; above != nullptr; above = above->parent_) {
        if (above == &element || element.parent_ == nullptr)
            throw Error("an element cannot be moved into itself, nor once it is removed");
    }
    if (before == &element) return;
    unlink(element);
    link(touch(element), parent, before);
    commit();
}

void Document::append(std::string& out, const Element& element) {
    out += element.startTag_;
    for (const Element* child = element.firstChild_; child != nullptr; child = child->next_) {
        out += child->lead_;
        append(out, *child);
    }
    out.append(element.tail_).append(element.endTag_);
}

std::string Document::text(const Element& element) {
    std::string out;
    append(out, element);
    return out;
}

std::string Document::text() const {
    std::string out(root().lead_);
    append(out, root());
    return out.append(content_->ending);
}

void Document::save(const std::string& file) const {
    writeFileAtomically(file, encodeText(text(), content_->encoding));
}

}  // namespace vtb
