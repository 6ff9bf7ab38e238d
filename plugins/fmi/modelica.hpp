#pragma once

#include "fmu.hpp"

namespace vtb::fmi {

/// A Modelica model, which OpenModelica makes into an FMU when the run starts. Checking a model runs no program, so
/// the members come from the declarations in the file.
class Modelica final : public Fmu {
public:
    static void describe(Class<Modelica>& c);

private:
    Capabilities capabilities() const override { return {.variesStep = true}; }
    bool usesModelExchange() const override { return use() != Use::CoSimulation; }
    std::optional<double> stepSize() const override;
    const Package& package() override;
    const Variable* bind(const Member& member) override;

    Parameter<std::string> model_;
    Parameter<std::string> libraries_;
    Parameter<std::string> compiler_{"omc"};
    Parameter<std::string> inputs_;
    Parameter<std::string> outputs_;
    Parameter<std::string> parameters_;
};

}  // namespace vtb::fmi
