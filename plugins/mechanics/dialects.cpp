#include "dialects.hpp"

#include <vtb/document.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <filesystem>
#include <set>
#include <sstream>

namespace vtb::mechanics {
namespace {

namespace fs = std::filesystem;

void load(pugi::xml_document& document, const std::string& file) {
    const std::string text = Document::read(file).text();  // which names the line of a mistake
    document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
}

/// They come last to first, so that each can be removed.
std::vector<pugi::xml_node> elementsAt(pugi::xml_node start, const char* query) {
    pugi::xpath_node_set found = start.select_nodes(query);
    found.sort(true);
    std::vector<pugi::xml_node> elements;
    for (const pugi::xpath_node& each : found) elements.push_back(each.node());
    return elements;
}

void removeAll(pugi::xml_node start, const char* query) {
    for (const pugi::xml_node element : elementsAt(start, query)) element.parent().remove_child(element);
}

pugi::xml_node childOrNew(pugi::xml_node parent, const char* tag) {
    return parent.child(tag).empty() ? parent.prepend_child(tag) : parent.child(tag);
}

void setAttribute(pugi::xml_node element, const char* name, const std::string& value) {
    element.remove_attribute(name);
    element.append_attribute(name) = value.c_str();
}

/// A ROS package is a folder that lies above the file, or beside such a folder. Empty if the mesh is nowhere.
fs::path findMesh(std::string name, const fs::path& folder, const std::string& meshFolder) {
    if (name.starts_with("file://")) name.erase(0, 7);
    std::vector<fs::path> places{folder / name};
    if (const std::size_t scheme = name.find("://"); scheme != std::string::npos) {
        const std::string inPackages = name.substr(scheme + 3);
        for (fs::path above = folder; above.has_relative_path(); above = above.parent_path())
            places.insert(places.end(), {above / inPackages, above / inPackages.substr(inPackages.find('/') + 1)});
    }
    places.insert(places.end(), {folder / meshFolder / fs::path(name).filename(), folder / fs::path(name).filename()});
    for (const fs::path& place : places) {
        if (std::error_code ignored; fs::is_regular_file(place, ignored)) return place;
    }
    return {};
}

void placeMeshes(pugi::xml_node robot, const std::string& file, Rewritten& result) {
    pugi::xml_node compiler = childOrNew(childOrNew(robot, "mujoco"), "compiler");
    const std::string meshFolder = compiler.attribute("meshdir").value();
    compiler.remove_attribute("meshdir");
    setAttribute(compiler, "strippath", "false");
    for (const pugi::xml_node collision : elementsAt(robot, "link/collision[geometry/mesh]")) {
        const pugi::xml_node mesh = collision.child("geometry").child("mesh");
        const std::string name = mesh.attribute("filename").value();
        const bool isReadable = extensionOf(name) == ".stl" || extensionOf(name) == ".obj";
        const fs::path found = findMesh(name, fs::absolute(file).parent_path(), meshFolder);
        if (isReadable && found.empty())
            throw Error(
                {file},
                fmt::format("the mesh '{}' is neither at that path, nor in a package above, nor beside this file",
                            name));
        if (isReadable) {
            setAttribute(mesh, "filename", found.string());
            continue;
        }
        result.warnings.push_back(fmt::format("'{}' does not collide by the mesh '{}'; only STL and OBJ are read",
                                              collision.parent().attribute("name").value(), name));
        collision.parent().remove_child(collision);
    }
}

void freeBase(pugi::xml_node robot) {
    std::set<std::string> carried;
    for (const pugi::xml_node joint : robot.children("joint"))
        carried.insert(joint.child("child").attribute("link").value());
    for (const pugi::xml_node link : robot.children("link")) {
        const std::string name = link.attribute("name").value();
        if (carried.contains(name)) continue;
        if (name == "world") {
            for (const pugi::xml_node joint : elementsAt(robot, "joint[parent/@link='world' and @type='fixed']"))
                setAttribute(joint, "type", "floating");
            return;
        }
        setAttribute(robot.prepend_child("link"), "name", "world");
        pugi::xml_node joint = robot.append_child("joint");
        setAttribute(joint, "name", "world to base");
        setAttribute(joint, "type", "floating");
        setAttribute(joint.append_child("parent"), "link", "world");
        setAttribute(joint.append_child("child"), "link", name);
        return;
    }
}

void rewriteUrdf(pugi::xml_node robot, const std::string& file, bool freesBase, Rewritten& result) {
    removeAll(robot, "link/visual | material | gazebo | transmission");
    placeMeshes(robot, file, result);
    for (const pugi::xml_node joint : elementsAt(robot, "joint[mimic]")) {
        result.warnings.push_back(fmt::format("the joint '{}' does not mimic '{}'; connect a motor to make it follow",
                                              joint.attribute("name").value(),
                                              joint.child("mimic").attribute("joint").value()));
    }
    if (freesBase) freeBase(robot);
}

void expandIncludes(pugi::xml_node root, const std::string& file) {
    std::set<std::string> seen;
    for (pugi::xml_node include; !(include = root.select_node("//include").node()).empty();) {
        const std::string name = besideFile(include.attribute("file").value(), file);
        if (!seen.insert(name).second) throw Error({file}, fmt::format("it includes '{}' twice", name));
        pugi::xml_document part;
        load(part, name);
        for (const pugi::xml_node child : part.document_element().children())
            include.parent().insert_copy_before(child, include);
        include.parent().remove_child(include);
    }
}

void rewriteMjcf(pugi::xml_node root, const std::string& file, Rewritten& result) {
    expandIncludes(root, file);
    removeAll(root, "sensor | keyframe | visual | statistic | //texture | //material | //light | //camera | //skin");
    if (root.select_node("compiler[@autolimits]").node().empty())
        setAttribute(childOrNew(root, "compiler"), "autolimits", "true");
    for (const pugi::xml_node option : elementsAt(root, "option[@integrator='implicitfast']"))
        setAttribute(option, "integrator", "implicit");
    if (!root.select_node("//joint[@actuatorfrcrange]").node().empty())
        result.warnings.emplace_back("'actuatorfrcrange' does not limit the joints' motors; give those a 'limit'");
    for (pugi::xml_node element : elementsAt(root, "//*")) {
        for (const char* name : {"material", "content_type", "actuatorfrcrange", "actuatorfrclimited"})
            element.remove_attribute(name);
    }
    for (pugi::xml_node servo : elementsAt(root, "//position[@kp and @kv]")) {
        servo.set_name("general");
        setAttribute(servo, "biastype", "affine");
        setAttribute(servo, "gainprm", servo.attribute("kp").value());
        setAttribute(servo, "biasprm",
                     fmt::format("0 {} {}", -parseNumber(servo.attribute("kp").value()).value_or(0),
                                 -parseNumber(servo.attribute("kv").value()).value_or(0)));
        servo.remove_attribute("kp");
        servo.remove_attribute("kv");
    }
}

}  // namespace

Rewritten rewriteForMujoco(const std::string& file, bool freesBase) {
    pugi::xml_document document;
    load(document, file);
    Rewritten result;
    const std::string_view tag = document.document_element().name();
    if (tag == "robot") rewriteUrdf(document.document_element(), file, freesBase, result);
    if (tag == "mujoco") rewriteMjcf(document.document_element(), file, result);
    if (tag == "mujoco" && freesBase)
        throw Error({file}, "MJCF says by itself which bodies are free, with <freejoint/>");
    std::ostringstream text;
    document.save(text);
    result.text = text.str();
    return result;
}

}  // namespace vtb::mechanics
