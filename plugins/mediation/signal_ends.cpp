// From signals to rows, and back.
#include "rule.hpp"

#include <vtb/declaration.hpp>

namespace vtb::mediation {
namespace {

using Declarations = std::vector<Declaration>;

class Pack final : public Rule {
public:
    static void describe(Class<Pack>& c) {
        c.help("Makes a row of its inputs: at the start, and then at each tick or after each change.");
        c.parameter("fields", &Pack::fields_, "Its inputs, such as 'T[degC] on[boolean] room[text]'")
            .shaping()
            .required();
        c.parameter("period", &Pack::period_, "Time between rows; if not given, a row for each change").fixed();
        c.method("tick", &Pack::tick, "A row is due").hidden();
        c.shape(&addInputs);
    }
    void start() override { tick(); }
    void settle() override {
        Row row{now()};
        for (const Declaration& field : classInfo().shared<Declarations>()) {
            const Value value = get(field.member);
            row.cells.push_back(value.kind() == Kind::Text ? Cell{field.name, 0, value.as<std::string>(), true}
                                                           : Cell{field.name, value.as<double>()});
        }
        emit(row);
    }

private:
    static void addInputs(Shape& shape) {
        const auto fields = std::make_shared<Declarations>(declareMembers(shape, Role::Input, "fields", "A field"));
        std::vector<std::string> names;
        for (const Declaration& field : *fields) names.push_back(field.member);
        shape.feedThrough(names, {}, &Pack::changed);
        shape.share(fields);
    }
    void changed() {
        if (!*period_) requestSettle();
    }
    void tick() {
        requestSettle();
        if (*period_) at(period_->tickAfter(now()), &Pack::tick);
    }

    Parameter<std::string> fields_;
    Parameter<Period> period_;
};

class Unpack final : public Component {
public:
    static void describe(Class<Unpack>& c) {
        c.help("Offers the fields of rows as outputs. Each holds until a row brings another value.");
        c.parameter("fields", &Unpack::fields_, "Its outputs, such as 'T[degC] room[text]'").shaping().required();
        c.parameter("untilFirst", &Unpack::untilFirst_, "What a real output is until its first value")
            .choices({"undefined", "zero"})
            .fixed();
        c.port("in", &Unpack::in_, rowReceiverKind(), &Unpack::receive, "The rows");
        c.output("received", &Unpack::received_, "How many have come");
        c.output("stamp", &Unpack::stamp_, "The time that the last one belongs to");
        c.shape([](Shape& shape) {
            shape.share(std::make_shared<Declarations>(declareMembers(shape, Role::Output, "fields", "A field")));
        });
    }
    void initialize() override {
        for (const Declaration& field : classInfo().shared<Declarations>()) {
            if (*untilFirst_ == Filler::Undefined && field.type->kind == Kind::Real)
                property(field.member).publish(std::nan(""));
        }
    }

private:
    enum class Filler : std::uint8_t { Undefined, Zero };

    void receive(MessagePort& /*port*/, const Row& row) {
        for (const Declaration& field : classInfo().shared<Declarations>()) {
            if (const Cell* cell = row.find(field.name)) {
                publish(*cell, property(field.member));
            } else if (*received_ == 0) {
                warnIfFirstLacks(*this, row, field.name);
            }
        }
        stamp_ = row.time;
        received_ = *received_ + 1;
    }

    Parameter<std::string> fields_;
    Parameter<Filler> untilFirst_;
    MessagePort in_;
    Output<std::int64_t> received_;
    Output<Time> stamp_;
};

}  // namespace

void addSignalEnds(Plugin& plugin) {
    plugin.add<Pack>("Pack");
    plugin.add<Unpack>("Unpack");
}

}  // namespace vtb::mediation
