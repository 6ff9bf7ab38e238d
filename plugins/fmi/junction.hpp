#pragma once

#include <vtb/component.hpp>

namespace vtb::fmi {

/// out = factor * in + offset, or what `map` gives for `in`. An imported SSP system has one for each of its own
/// connectors, and for each connection that transforms.
class Junction final : public Component {
public:
    static void describe(Class<Junction>& c);
    void prepare() override;
    void validate() override;

private:
    void pass();

    Property* in_ = nullptr;
    Property* out_ = nullptr;
    Parameter<std::string> type_{"real"};
    Parameter<bool> isArray_;
    Parameter<std::string> unit_;
    Parameter<double> factor_{1};
    Parameter<double> offset_;
    Parameter<Array> map_;
};

}  // namespace vtb::fmi
