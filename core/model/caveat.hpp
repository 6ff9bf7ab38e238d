#pragma once

#include <vtb/class.hpp>

namespace vtb {

/// How an importer says what it has left out. It stays in a converted file, until the user deletes it.
class Caveat final : public Node {
public:
    static void describe(Class<Caveat>& c) {
        c.help("A warning that is given whenever the model is opened, such as what an import has left out.");
        c.observer();
        c.parameter("text", &Caveat::text_, "The warning").fixed().required();
    }
    void prepare() override { log(Severity::Warning, *text_); }

private:
    Parameter<std::string> text_;
};

}  // namespace vtb
