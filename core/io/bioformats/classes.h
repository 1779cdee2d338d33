// Gives the compiled Java classes that the build has embedded.
#pragma once

#include <span>
#include <string_view>

namespace parfocal::java {

struct SourceFile {
    std::string_view name, text;
};

std::span<const SourceFile> sources();

}  // namespace parfocal::java
