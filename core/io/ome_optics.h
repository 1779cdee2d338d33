#pragma once

#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "core/image/optics.h"

namespace parfocal {

/// Whatever namespace prefix the writer chose.
std::vector<pugi::xml_node> children(const pugi::xml_node& parent, std::string_view name);

/// For each Channel element of an OME Image's Pixels.
std::vector<Optics> read_ome_optics(const pugi::xml_node& pixels);

}  // namespace parfocal
