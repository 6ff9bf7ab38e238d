#include "fingerprint.hpp"

#include "plan.hpp"

#include <vtb/digest.hpp>
#include <vtb/files.hpp>
#include <vtb/runtime.hpp>

#include <fmt/core.h>

#include <filesystem>

namespace vtb::partitions {

std::string fingerprintOf(Database& database) {
    Digest digest;
    digest.add(libraryVersion());
    for (Node* node : nodesOf(database)) {
        digest.add(node->name()).add(node->classInfo().name()).add(node->children().size());
        if (node->classInfo().inherits("dds.Network")) continue;
        for (const Member& member : node->classInfo().members()) {
            const bool isThreads = node == &database.root() && member.name == "threads";
            if ((member.role != Role::Parameter && member.role != Role::Input && !member.takesStartValue) ||
                member.textUse == TextUse::OutputFile || isThreads)
                continue;
            const Value value = node->property(member).get();
            if (member.textUse != TextUse::InputFile) {
                digest.add(member.holdsReferences() ? Value(database.format(member, value)).digest() : value.digest());
            } else if (std::filesystem::is_regular_file(value.as<std::string>())) {
                digest.add(readFile(value.as<std::string>()));
            }
        }
    }
    return fmt::format("{:016x}", digest.value());
}

}  // namespace vtb::partitions
