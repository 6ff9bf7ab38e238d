#include "blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::signal {
namespace {

enum class Outside : std::uint8_t { Hold, Extrapolate };

/// The interval of a grid that a value falls in, and how far along it.
struct Place {
    std::size_t index;
    double fraction;
};

Place locate(const Array& grid, double value, Outside outside) {
    const auto above = std::upper_bound(grid.begin() + 1, grid.end() - 1, value);
    const double fraction = (value - above[-1]) / (*above - above[-1]);
    return {static_cast<std::size_t>(above - grid.begin() - 1),
            outside == Outside::Hold ? std::clamp(fraction, 0.0, 1.0) : fraction};
}

double interpolate(const Array& values, Place place) {
    return std::lerp(values[place.index], values[place.index + 1], place.fraction);
}

void checkGrid(const Array& grid, std::string_view name) {
    const bool rises = std::adjacent_find(grid.begin(), grid.end(), std::greater_equal<>()) == grid.end();
    if (grid.size() < 2 || !rises)
        throw Error(fmt::format("'{}' needs at least two numbers, each above the one before", name));
}

void checkLength(std::size_t length, std::string_view what, const Array& grid, std::string_view name) {
    if (length != grid.size())
        throw Error(fmt::format("{} has {} entries, but '{}' has {}", what, length, name, grid.size()));
}

class Lookup1D final : public Component {
public:
    static void describe(Class<Lookup1D>& c) {
        c.help("Interpolates linearly between points.");
        c.parameter("x", &Lookup1D::x_, "Inputs of the points, rising").unitFrom("inUnit").required();
        c.parameter("y", &Lookup1D::y_, "Outputs of the points").unitFrom("outUnit").required();
        c.parameter("outside", &Lookup1D::outside_, "Beyond the ends").choices({"hold", "extrapolate"});
        c.parameter("inUnit", &Lookup1D::inUnit_, "Unit of the input");
        c.parameter("outUnit", &Lookup1D::outUnit_, "Unit of the output");
        c.input("in", &Lookup1D::in_, "Where to look").unitFrom("inUnit");
        c.output("out", &Lookup1D::out_, "The value there").unitFrom("outUnit");
        c.feedThrough({"in"}, {"out"}, &Lookup1D::update);
    }
    void validate() override {
        checkGrid(*x_, "x");
        checkLength(y_->size(), "'y'", *x_, "x");
    }

private:
    void update() { out_ = interpolate(*y_, locate(*x_, *in_, *outside_)); }

    Parameter<Array> x_;
    Parameter<Array> y_;
    Parameter<Outside> outside_;
    Parameter<std::string> inUnit_;
    Parameter<std::string> outUnit_;
    Input<double> in_;
    Output<double> out_;
};

class Lookup2D final : public Component {
public:
    static void describe(Class<Lookup2D>& c) {
        c.help("Interpolates bilinearly in a grid.");
        c.parameter("rows", &Lookup2D::rows_, "The value of a for each row, rising").unitFrom("aUnit").required();
        c.parameter("columns", &Lookup2D::columns_, "The value of b for each column, rising")
            .unitFrom("bUnit")
            .required();
        c.parameter("values", &Lookup2D::values_, "The outputs, with semicolons between rows")
            .unitFrom("outUnit")
            .required();
        c.parameter("outside", &Lookup2D::outside_, "Beyond the edges").choices({"hold", "extrapolate"});
        c.parameter("aUnit", &Lookup2D::aUnit_, "Unit of a");
        c.parameter("bUnit", &Lookup2D::bUnit_, "Unit of b");
        c.parameter("outUnit", &Lookup2D::outUnit_, "Unit of the output");
        c.input("a", &Lookup2D::a_, "Picks the row").unitFrom("aUnit");
        c.input("b", &Lookup2D::b_, "Picks the column").unitFrom("bUnit");
        c.output("out", &Lookup2D::out_, "The value there").unitFrom("outUnit");
        c.feedThrough({"a", "b"}, {"out"}, &Lookup2D::update);
    }
    void validate() override {
        checkGrid(*rows_, "rows");
        checkGrid(*columns_, "columns");
        checkLength(values_->size(), "'values'", *rows_, "rows");
        for (const Array& row : *values_) checkLength(row.size(), "a row of 'values'", *columns_, "columns");
    }

private:
    void update() {
        const Place row = locate(*rows_, *a_, *outside_);
        const Place column = locate(*columns_, *b_, *outside_);
        out_ = std::lerp(interpolate((*values_)[row.index], column), interpolate((*values_)[row.index + 1], column),
                         row.fraction);
    }

    Parameter<Array> rows_;
    Parameter<Array> columns_;
    Parameter<std::vector<Array>> values_;
    Parameter<Outside> outside_;
    Parameter<std::string> aUnit_;
    Parameter<std::string> bUnit_;
    Parameter<std::string> outUnit_;
    Input<double> a_;
    Input<double> b_;
    Output<double> out_;
};

}  // namespace

void addLookups(Plugin& plugin) {
    plugin.add<Lookup1D>("Lookup1D");
    plugin.add<Lookup2D>("Lookup2D");
}

}  // namespace vtb::signal
