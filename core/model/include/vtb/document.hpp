#pragma once

#include <vtb/error.hpp>

#include <memory>
#include <optional>
#include <span>

namespace vtb {

/// An attribute, with its entities resolved.
struct ElementAttribute {
    std::string_view name;
    std::string_view value;
};

/// An element of a Document. It keeps its address for as long as the document lives, through any edit and undo.
class Element {
public:
    std::string_view tag() const { return tag_; }
    std::span<const ElementAttribute> attributes() const { return attributes_; }
    std::optional<std::string_view> attribute(std::string_view name) const;
    /// It holds text besides elements and comments.
    bool hasText() const { return hasText_; }

    const Element* parent() const { return parent_; }
    const Element* firstChild() const { return firstChild_; }
    const Element* nextSibling() const { return next_; }

private:
    friend class Document;
    friend class DocumentReader;

    std::string_view tag_;
    std::span<const ElementAttribute> attributes_;
    // Written one after another, with the children in the middle, these four are the text as it was typed.
    std::string_view lead_;
    std::string_view startTag_;
    std::string_view tail_;
    std::string_view endTag_;
    Element* parent_ = nullptr;
    Element* firstChild_ = nullptr;
    Element* lastChild_ = nullptr;
    Element* next_ = nullptr;
    Element* previous_ = nullptr;
    bool hasText_ = false;
};

/// A model file as the user wrote it. Whatever is not edited is saved byte for byte: order, comments, spacing, line
/// ends, encoding, and elements that no installed plugin knows. An edit costs the same in a file of any size.
class Document {
public:
    static constexpr int deepestNesting = 500;

    /// Both throw, with the line, if it is not well-formed XML.
    static Document read(const std::string& file);
    /// `file` is what messages call it, and where its relative file names start.
    static Document parse(std::string bytes, const std::string& file);

    ~Document();
    Document(Document&&) noexcept;
    Document& operator=(Document&&) noexcept;

    const std::string& file() const;
    const Element& root() const;
    /// Where a tag or an attribute's name stood when the file was read. One that was added since has no line.
    Location locate(std::string_view piece) const;

    void setAttribute(const Element& element, std::string_view name, std::string_view value);
    /// Does nothing if there is no such attribute.
    void removeAttribute(const Element& element, std::string_view name);
    /// Adds the one element in `xml` on a line of its own, before `before` or else as the last child.
    const Element& insert(const Element& parent, std::string_view xml, const Element* before = nullptr);
    /// Comments above it stay.
    void remove(const Element& element);
    void move(const Element& element, const Element& parent, const Element* before = nullptr);

    /// The edits until the matching `endGroup` are undone as one.
    void beginGroup();
    void endGroup();
    /// False if there is nothing to undo, or to redo.
    bool undo();
    bool redo();

    /// As UTF-8.
    std::string text() const;
    static std::string text(const Element& element);
    /// In the encoding that it was read in. The file is replaced atomically.
    void save(const std::string& file) const;

private:
    friend class DocumentReader;
    struct Content;

    Document();
    Element& touch(const Element& element);
    void commit();
    void retag(const Element& element, std::string startTag);
    void link(Element& element, const Element& parent, const Element* before);
    void unlink(const Element& element);
    static void append(std::string& out, const Element& element);

    std::unique_ptr<Content> content_;
};

/// Text as it is written between the double quotes of an attribute.
std::string escapeAttribute(std::string_view text);

}  // namespace vtb
