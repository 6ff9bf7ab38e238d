#include "bench.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <unistd.h>
#include <pugixml.hpp>

#include <charconv>
#include <cstring>
#include <fstream>
#include <random>

namespace bench {
namespace {

constexpr std::size_t treeSize = 1'000'000;
constexpr int fileSize = 100'000;

struct BareNode {
    std::string name;
    std::vector<std::unique_ptr<BareNode>> children;
};

double residentBytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Grows a tree with ten children to a node. The cost is milliseconds in all, or bytes for each node.
template <class NodeType, class Add>
Measurement growTree(NodeType& root, Add add, bool memory) {
    std::vector<NodeType*> nodes(treeSize + 1, &root);
    const double before = residentBytes();
    const double time = nanosecondsOf([&] {
        for (std::size_t i = 1; i <= treeSize; ++i) nodes[i] = &add(*nodes[(i - 1) / 10], "node" + std::to_string(i));
    });
    return {memory ? (residentBytes() - before) / treeSize : time / 1e6};
}

Measurement nodes(bool memory) {
    vtb::Runtime runtime;
    vtb::Database database(runtime);
    const auto add = [&](vtb::Node& parent, const std::string& name) -> vtb::Node& {
        return database.create<vtb::Node>(parent, name);
    };
    return {growTree<vtb::Node>(database.root(), add, memory).cost, static_cast<double>(database.size() - 1)};
}

Measurement bareNodes(bool memory) {
    BareNode root;
    const auto add = [](BareNode& parent, const std::string& name) -> BareNode& {
        return *parent.children.emplace_back(std::make_unique<BareNode>(BareNode{name}));
    };
    return {growTree(root, add, memory).cost, treeSize};
}

/// Groups of a hundred nodes: controllers with six numbers each.
std::string writeLargeModel(const vtb::TemporaryFolder& folder) {
    std::mt19937_64 random(1);
    const auto number = [&] { return static_cast<double>(random() % 1'000'000) / 1000; };
    std::string text = "<Model format=\"1\" stop=\"1 s\">\n";
    for (int i = 0; i < fileSize; ++i) {
        if (i % 100 == 0) {
            text += fmt::format("  <Node name=\"group{}\">\n", i / 100);
            continue;
        }
        text += fmt::format(
            "    <signal.Pid name=\"pid{}\" period=\"10 ms\" kp=\"{}\" ki=\"{}\" kd=\"{}\" min=\"-{}\" max=\"{}\"/>\n",
            i, number(), number(), number(), number(), number());
        if (i % 100 == 99) text += "  </Node>\n";
    }
    std::string file = folder.path() + "/large.xml";
    vtb::writeFileAtomically(file, text + "</Model>\n");
    return file;
}

Measurement load() {
    const vtb::TemporaryFolder folder;
    const std::string file = writeLargeModel(folder);
    vtb::Runtime runtime;
    std::optional<vtb::Simulation> simulation;
    Measurement measured{nanosecondsOf([&] { simulation.emplace(runtime, vtb::openModel(runtime, file)); }) / 1e6};
    for (const vtb::Selection& gain : simulation->database().select("**:kp", simulation->database().root()))
        measured.result += gain.property->get().as<double>();
    return measured;
}

/// Parses every number, and keeps only the sum of the second in each element.
void readBare(pugi::xml_node element, double& sum) {
    int count = 0;
    for (const pugi::xml_attribute attribute : element.attributes()) {
        const char* const text = attribute.value();
        double number = 0;
        const bool parsed = std::from_chars(text, text + std::strlen(text), number).ec == std::errc();
        if (parsed && ++count == 2 && element.parent().type() == pugi::node_element) sum += number;
    }
    for (const pugi::xml_node child : element.children()) readBare(child, sum);
}

Measurement bareLoad() {
    const vtb::TemporaryFolder folder;
    const std::string file = writeLargeModel(folder);
    pugi::xml_document document;
    double sum = 0;
    const double time = nanosecondsOf([&] {
        document.load_file(file.c_str());
        readBare(document.document_element(), sum);
    });
    return {time / 1e6, sum};
}

std::string connector(const std::string& from, const std::string& to) {
    return fmt::format("<Connector from=\"{}:out\" to=\"{}\"/>\n", from, to);
}

std::string gainLink(int i) {
    return fmt::format("<signal.Gain name=\"n{}\"/>\n", i) +
           connector(fmt::format("n{}", i - 1), fmt::format("n{}:in", i));
}

std::string diamond(int i) {
    std::string text = fmt::format("<signal.Sum name=\"n{}\"/>\n", i);
    for (const char side : {'a', 'b'}) {
        const std::string half = fmt::format("{}{}", side, i);
        text += fmt::format("<signal.Gain name=\"{}\" k=\"0.5\"/>\n", half) +
                connector(fmt::format("n{}", i - 1), half + ":in") + connector(half, fmt::format("n{}:{}", i, side));
    }
    return text;
}

/// Nanoseconds for each link to load a row of them, and to send ten changes through it.
Measurement loadAndRun(std::string (*link)(int), int count) {
    std::string text = R"(<Model format="1" stop="10 s"><signal.Ramp name="n0" period="1 s"/>)";
    for (int i = 1; i <= count; ++i) text += link(i);
    vtb::Runtime runtime;
    runtime.load("signal");
    std::optional<vtb::Simulation> simulation;
    const double time =
        nanosecondsOf([&] { simulation.emplace(runtime, vtb::Document::parse(text + "</Model>", "row.xml")).run(); });
    return {time / count, simulation->database().property(fmt::format("n{}:out", count)).get().as<double>()};
}

Case scalingCase(const std::string& name, std::string (*link)(int), int count) {
    return {name,
            "ns",
            [=] { return loadAndRun(link, count); },
            {{"tenth", [=] { return loadAndRun(link, count / 10); }}},
            "twice the cost for each link at a tenth of the size",
            [](const auto& peers) { return 2 * peers[0]; }};
}

std::vector<Case> modelCases() {
    return {
        {"nodes",
         "ms",
         [] { return nodes(false); },
         {{"bare", [] { return bareNodes(false); }}},
         "1 s",
         [](const auto&) { return 1000.0; }},
        {"nodes/memory",
         "B",
         [] { return nodes(true); },
         {{"bare", [] { return bareNodes(true); }}},
         "300 B each",
         [](const auto&) { return 300.0; }},
        {"load", "ms", load, {{"bare", bareLoad}}, "4x bare", [](const auto& peers) { return 4 * peers[0]; }},
        scalingCase("chain", gainLink, 100'000),
        scalingCase("ladder", diamond, 1000),
    };
}

const CaseList modelList(&modelCases);

}  // namespace
}  // namespace bench
