#pragma once

#include <vtb/plugin.hpp>
#include <vtb/repair.hpp>

namespace vtb::mediation {

/// A node that says what ports mean. The last one in a model has every connector checked.
class Tagger : public Component {
public:
    struct Tag {
        MemberRef port;
        std::string meaning;
    };

    /// Throws if a path leads nowhere.
    virtual std::vector<Tag> tags() = 0;
    void prepare() override;
};

/// A registered way from one meaning to another.
class Bridge final : public Node {
public:
    static void describe(Class<Bridge>& c);
    void prepare() override;

    Parameter<std::string> takes;
    Parameter<std::string> gives;
    Parameter<std::string> expression;
    Parameter<std::string> inUnit;
    Parameter<std::string> outUnit;
    Parameter<std::string> file;
};

/// A connector between ports that mean different things, or a tag that contradicts another.
struct Mismatch {
    Node* node = nullptr;
    std::string message;
    std::vector<const Bridge*> chain;  ///< The shortest; empty if there is none that can be written.
};

std::vector<Mismatch> findMismatches(Database& model);
std::vector<Repair> offerChains(const Document& document, Database& model);

}  // namespace vtb::mediation
