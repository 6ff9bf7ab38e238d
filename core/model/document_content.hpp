#pragma once

#include <vtb/bulk_memory.hpp>
#include <vtb/document.hpp>
#include <vtb/files.hpp>

#include <deque>
#include <mutex>

namespace vtb {

struct Document::Content {
    /// The elements that one edit changed, each with its other state. Swapping the two undoes or redoes it.
    using Edit = std::vector<std::pair<Element*, Element>>;

    /// Text that lives as long as the document.
    std::string& keep(std::string text) { return texts.emplace_back(std::move(text)); }

    std::string file;
    Encoding encoding;
    std::deque<std::string> texts;
    std::string_view source;
    std::string_view parsed;  ///< The parser's copy of the source; names lie at the same offsets in both.
    std::string_view ending;  ///< What follows the root element.
    std::string_view lineEnd = "\n";
    std::pmr::monotonic_buffer_resource memory{&bulkMemory()};
    Element* root = nullptr;

    bool hasLines = true;  ///< False if `file` holds something else, from which this was made.
    std::once_flag linesCounted;
    std::vector<std::size_t> lineStarts;

    Edit open;
    int groups = 0;
    std::vector<Edit> done;
    std::vector<Edit> undone;
};

/// Turns XML into elements that remember their text.
class DocumentReader {
public:
    /// `isFile` tells a whole file from a fragment that is being inserted. `source` must stay alive.
    static Element& read(Document& document, std::string_view source, bool isFile);
    /// For the text that an importer has made of `file`, whose lines would mean nothing to the user.
    static Document imported(std::string text, const std::string& file) {
        Document document = Document::parse(std::move(text), file);
        document.content_->hasLines = false;
        return document;
    }

private:
    struct Walk;
};

}  // namespace vtb
