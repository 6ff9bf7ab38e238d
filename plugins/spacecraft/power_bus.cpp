#include "dock.hpp"
#include "power_parts.hpp"

namespace vtb::spacecraft {

void PowerBus::describe(Class<PowerBus>& c) {
    c.help("Shares the power of its panels and batteries among its loads, and with the buses that it is docked to.");
    c.output("imported", &PowerBus::imported_, "What came in through all its docks in the last step").unit("W");
    c.output("unused", &PowerBus::unused_, "What its panels offered in vain in the last step").unit("W");
    c.state("surplus", &PowerBus::surplus_, "What leaves through its docks in this step").unit("W").hidden();
    c.state("shunting", &PowerBus::shunting_, "What is unused in this step").unit("W").hidden();
    c.state("balanced", &PowerBus::balanced_, "Its grid has been balanced for this step").hidden();
}

void PowerBus::start() {
    // So that what has power from the outset does not miss the first step.
    for (Dock* dock : docks_.around(*this)) dock->takeFirstState();
    findGrid();
    chooseLoads();
    for (PowerLoad* load : plan_.served) load->showPowered();
}

void PowerBus::act(Physics& /*physics*/) {
    if (*balanced_) return;
    findGrid();
    chooseLoads();
    balance();
}

void PowerBus::observe(Physics& /*physics*/) {
    imported_ = 0 - *surplus_;
    unused_ = *shunting_;
    surplus_ = 0;
    shunting_ = 0;
    balanced_ = false;
}

void PowerBus::findGrid() {
    plan_.buses.assign(1, this);
    for (std::size_t i = 0; i < plan_.buses.size(); ++i) {
        for (const Dock* dock : docks_.around(*this)) {
            PowerBus* const far = dock->bus() == plan_.buses[i] ? dock->farBus() : nullptr;
            if (far != nullptr && !plan_.covers(far)) plan_.buses.push_back(far);
        }
    }
}

void PowerBus::chooseLoads() {
    plan_.solar = 0;
    for (const SolarPanel* panel : panels_.around(*this)) {
        if (plan_.covers(panel->bus())) plan_.solar += panel->power();
    }
    double available = plan_.solar;
    plan_.batteries.clear();
    for (Battery* battery : batteries_.around(*this)) {
        if (!plan_.covers(battery->bus())) continue;
        plan_.batteries.push_back(battery);
        available += battery->canGive();
    }
    std::vector<PowerLoad*>& loads = plan_.served;
    loads.clear();
    const auto outranks = [](const PowerLoad* a, const PowerLoad* b) { return a->priority() > b->priority(); };
    for (PowerLoad* load : loads_.around(*this)) {
        if (load->isOn() && plan_.covers(load->bus()))
            loads.insert(std::upper_bound(loads.begin(), loads.end(), load, outranks), load);
    }
    plan_.demand = 0;
    std::size_t kept = 0;
    for (PowerLoad* load : loads) {
        if (!(available > 0 && plan_.demand + load->demand() <= available)) continue;
        plan_.demand += load->demand();
        loads[kept++] = load;
    }
    plan_.shortage = kept < loads.size();
    loads.resize(kept);
}

void PowerBus::balance() {
    for (PowerBus* bus : plan_.buses) bus->balanced_ = true;
    for (PowerLoad* load : plan_.served) {
        load->serve();
        load->bus()->book(-load->demand());
    }
    // Each battery does the same share of what it could.
    const double spare = plan_.solar - plan_.demand;
    const auto ability = [spare](const Battery* battery) {
        return spare > 0 ? battery->canTake() : battery->canGive();
    };
    double able = 0;
    for (const Battery* battery : plan_.batteries) able += ability(battery);
    const double stored = std::clamp(spare, -able, able);
    for (Battery* battery : plan_.batteries) {
        const double power = able > 0 ? stored * (ability(battery) / able) : 0;
        battery->charge(power);
        battery->bus()->book(-power);
        if (plan_.shortage) battery->noteShortage();
    }
    const double unusedShare = spare > stored && plan_.solar > 0 ? (spare - stored) / plan_.solar : 0;
    for (const SolarPanel* panel : panels_.around(*this)) {
        PowerBus* const bus = panel->bus();
        if (!plan_.covers(bus)) continue;
        bus->book((1 - unusedShare) * panel->power());
        bus->shunting_ = *bus->shunting_ + (unusedShare * panel->power());
    }
    if (plan_.buses.size() == 1) surplus_ = 0;  // not even a rounding error leaves a bus that is alone
}

}  // namespace vtb::spacecraft
