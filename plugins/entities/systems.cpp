#include "classes.hpp"
#include "program.hpp"

#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::entities {

void System::describe(Class<System>& c) {
    c.help("The base of systems: it applies to every entity that has all the components that it declares.");
    c.parameter("reads", &System::reads_, "Components that it only reads").fixed();
    c.parameter("writes", &System::writes_, "Components that it only writes").fixed();
    c.parameter("updates", &System::updates_, "Components that it reads and writes").fixed();
    c.parameter("runs", &System::runs_, "When: each period, at the start or stop, or when what it reads is new")
        .choices({"periodically", "start", "stop", "data"})
        .fixed();
    c.parameter("period", &System::period_, "Time between runs, or their frequency; by default the world's").fixed();
    c.state("lastRun", &System::lastRun_, "When it has last run");
    c.method("tick", &System::tick, "Its period is over").hidden();
}

World& System::world() const {
    return World::around(*this);
}

void System::prepare() {
    read_ = world().setOf(*reads_ + " " + *updates_);
    written_ = world().setOf(*writes_ + " " + *updates_);
    if ((read_ | written_) == 0) throw Error("a system needs components in 'reads', 'writes' or 'updates'");
    if (*runs_ == Trigger::Periodically && !*period_ && !*world().period_)
        throw Error("a periodic system needs 'period', or a world that has one, such as period=\"60 Hz\"");
    if (*runs_ != Trigger::Periodically && *period_) throw Error("'period' goes with runs=\"periodically\"");
    if (*runs_ == Trigger::OnData && read_ == 0) throw Error("a system that runs on data must read a component");
}

void System::initialize() {
    lastRun_ = now();
    world().stages_.clear();
    if (*runs_ == Trigger::AtStart) after({}, &System::tick);
    if (*runs_ == Trigger::Periodically) at((*period_ ? *period_ : *world().period_).tickAfter(now()), &System::tick);
}

void System::tick() {
    due_ = true;
    world().wake();
    if (*runs_ == Trigger::Periodically) at((*period_ ? *period_ : *world().period_).tickAfter(now()), &System::tick);
}

namespace {

class DeclaredSystem final : public System {
public:
    static void describe(Class<DeclaredSystem>& c) {
        c.help("A system of the model file: formulas, or else code from a project that 'vtb generate' has made.");
        c.parameter("do", &DeclaredSystem::text_, "Statements, such as 'Position.x += Velocity.x * dt; total += 1'")
            .shaping();
        c.random("random", &DeclaredSystem::random_);
        c.shape(&addScalars);
    }

    void prepare() override {
        System::prepare();
        program_.emplace(*text_);
        program_->bind(world(), {read(), "'reads' or 'updates'"}, {written(), "'writes' or 'updates'"});
        ports_ = classInfo().shared<std::vector<std::uint32_t>>();
    }

    void initialize() override {
        System::initialize();
        if (!program_->empty()) {
            for (std::size_t i = 0; i < program_->outputs().size(); ++i)
                output(i).publish(program_->outputs()[i].start);
            return;
        }
        code_ = Simulation::of(*this).runtime().extension<SystemCode>(codeKeyOf(*this));
        if (code_ != nullptr) return;
        throw Error(
            fmt::format("it has no formulas in 'do', and no plugin has code for '{}'; 'vtb generate' makes a "
                        "project for that, whose plugins folder goes in VTB_PLUGIN_PATH",
                        codeKeyOf(*this)));
    }

    void begin() override {
        for (std::size_t i = 0; i < program_->inputs().size(); ++i)
            program_->inputs()[i].value = port(i).get().as<double>();
        program_->begin(now(), random_.bits());
    }
    void apply(const Rows& rows) override { code_ != nullptr ? code_->apply(rows) : program_->run(rows); }
    void end() override {
        std::vector<std::string> results;
        for (std::size_t i = 0; i < program_->outputs().size(); ++i) {
            const Program::Scalar& gathered = program_->outputs()[i];
            output(i).publish(gathered.value);
            if (get("runs").as<Trigger>() == Trigger::AtStop)
                results.push_back(fmt::format("{} = {}", gathered.name, gathered.value));
        }
        if (!results.empty()) log(Severity::Info, join(results, ", "));  // the last row has been written
    }

    bool hasFormulas() const { return !program_->empty(); }

private:
    static void addScalars(Shape& shape) {
        Program program(shape.text("do"));
        const auto ports = std::make_shared<std::vector<std::uint32_t>>();
        for (const Program::Scalar& input : program.inputs())
            ports->push_back(
                shape.add(Role::Input, shape.freeName(input.name), typeOf<double>(), "An operand").member().index);
        for (const Program::Scalar& gathered : program.outputs()) {
            ports->push_back(
                shape.add(Role::Output, shape.freeName(gathered.name), typeOf<double>(), "Gathered over its entities")
                    .member()
                    .index);
        }
        shape.share(ports);
    }
    Property& port(std::size_t index) { return property(classInfo().members()[ports_[index]]); }
    Property& output(std::size_t index) { return port(program_->inputs().size() + index); }

    Parameter<std::string> text_;
    RandomStream random_;
    std::optional<Program> program_;
    std::vector<std::uint32_t> ports_;  // the inputs, then the outputs
    const SystemCode* code_ = nullptr;
};

}  // namespace

std::string codeKeyOf(const System& system) {
    return system.database().root().name() + "." + system.name();
}

bool needsCode(System& system) {
    const auto* const declared = dynamic_cast<DeclaredSystem*>(&system);
    return declared != nullptr && !declared->hasFormulas();
}

void addDeclaredSystem(Plugin& plugin) {
    plugin.add<DeclaredSystem>("System");
}

}  // namespace vtb::entities
