// The small languages that plugins read from a model's attributes.
#include "target.hpp"

#include <vtb/simulation.hpp>

namespace vtb::fuzz {
namespace {

/// The content of a model's root.
void takeStatements(std::string_view input) {
    static Runtime& runtime =
        runtimeWith({"signal", "scene", "entities", "continuous", "mediation", "scenario", "spacewire"});
    BuiltModel built = buildModel(
        runtime, Document::parse("<Model format='1' stop='9 s'>" + std::string(input) + "</Model>", "stated.xml"));
    if (hasErrors(built.diagnostics)) throw ModelError(std::move(built.diagnostics));
}

Texts statementSamples() {
    return {R"x(<entities.World name="w" period="1 s"><entities.Component name="P" columns="x:real[m]=2 n:integer"/>
<entities.Component name="Q" columns="on:boolean"/>
<entities.Type name="a" components="P" initial="3" values="P.x = index * random; P.n = 4"/>
<entities.System name="s" updates="P" reach="4"
do="P.x += dt; least min= P.x; add Q if P.x > reach; delete if P.n == 2"/></entities.World>)x",
            R"x(<continuous.Equations name="b" period="10 ms" states="h[m]=1 v[m/s]" parameters="g=9.81" inputs="u"
equations="der(h) = v; der(v) = u - g; w = g * h + v^2 / 2"><continuous.Crossing when="0 > h" reset="v = -v"/>
</continuous.Equations>)x",
            R"x(<mediation.Pack name="p" fields="room[text] T[degC]"/>
<mediation.Filter name="f" where="T > 20 and room != 'attic'"/>
<mediation.Aggregate name="a" period="1 h" by="room" fields="T = mean(T); n = count()"/>
<mediation.Unpack name="u" fields="T[degC] n[integer]"/>
<Connector from="p:out" to="f:in"/><Connector from="f:out" to="a:in"/><Connector from="a:out" to="u:in"/>)x",
            R"x(<signal.Constant name="c" value="1" unit="m"/>
<scenario.Action when="{c:out} > 2" delay="1 s" ramp="c:value" value="2 m" over="1 s"/>
<scenario.Fault port="c:out" kind="offset" value="2 mm" start="4 s" end="5 s"/>
<scenario.Check name="k" when="{c:out} > 1" eventually="abs({c:out} - 2) > 0.5" within="2 s"/>)x",
            R"x(<spacewire.Router name="r" ports="4" routes="40:1 41-47:2,3 0x50:4:delete 60:none"/>)x",
            R"x(<signal.Constant name="c" value="1"/><scene.Look name="s" size="1 1 2 cm" colour="#3be874"/>
<scene.Binding look="s" value="{c:out}" high="2" colours="blue orange red"/>
<scene.Sign subject="c" text="It is {c:out}" when="{c:out} > 1"/>)x"};
}

}  // namespace

void addStatementTargets(Targets& targets) {
    targets["statements"] = {takeStatements, statementSamples};
}

}  // namespace vtb::fuzz
