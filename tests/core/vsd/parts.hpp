#pragma once

#include <support.hpp>
#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/database.hpp>

namespace vtb::test {

struct Part : Node {
    static void describe(Class<Part>& c) {
        c.parameter("mass", &Part::mass, "").unit("kg").above(0);
        c.parameter("serial", &Part::serial, "").fixed();
        c.state("wear", &Part::wear, "");
        c.event("alarm", &Part::alarm, "");
        c.method("load", &Part::load, "");
        c.reference("next", &Part::next, "");
        c.reference("others", &Part::others, "");
        c.reference("core", &Part::core, "").owning();
        c.reference("spares", &Part::spares, "").owning();
    }
    double load(double more) { return *mass + more; }

    Parameter<double> mass{2.0};
    Parameter<std::string> serial;
    State<double> wear;
    CustomEvent<int> alarm;
    Reference<Part> next;
    ReferenceList<> others;
    Reference<> core;
    ReferenceList<> spares;
};

struct Sensor : Part {
    static void describe(Class<Sensor>& c) {
        c.output("km", &Sensor::km, "").unit("km");
        c.output("celsius", &Sensor::celsius, "").unit("degC");
        c.output("count", &Sensor::count, "");
        c.output("place", &Sensor::place, "").unit("km");
        c.input("m", &Sensor::m, "").unit("m");
        c.input("s", &Sensor::s, "").unit("s");
        c.input("kelvin", &Sensor::kelvin, "").unit("K");
        c.input("rise", &Sensor::rise, "").unit("K").difference();
        c.input("plain", &Sensor::plain, "");
        c.input("flag", &Sensor::flag, "");
        c.input("target", &Sensor::target, "").unit("m");
        c.port("plug", &Sensor::plug, {.name = "Plug", .mates = {"Strip"}}, "");
        c.port("strip", &Sensor::strip, {.name = "Strip", .mates = {"Plug"}, .multiplicity = PortKind::anyNumber}, "");
        c.port("link", &Sensor::link, {.name = "Link"}, "");
        c.bundle("dock", {.name = "Dock"}, {{"tx", "km", "rx"}, {"rx", "m", "tx"}, {"data", "link"}}, "");
    }

    Output<double> km, celsius;
    Output<int> count;
    Output<Vector3> place;
    Input<double> m, s, kelvin, rise, plain;
    Input<bool> flag;
    Input<Vector3> target;
    MessagePort plug, strip, link;
};

struct Parts {
    Parts() {
        catalog.add<Part>("Part");
        catalog.add<Sensor>("Sensor");
    }
    Sensor& sensor(const char* name, Node* parent = nullptr) {
        return database.create<Sensor>(parent != nullptr ? *parent : root, name);
    }

    Catalog catalog;
    Database database{catalog};
    Node& root = database.root();
};

}  // namespace vtb::test
