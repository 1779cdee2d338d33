find_package(TIFF 4.5 REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL COMPONENTS Crypto)
parfocal_module(io PUBLIC parfocal::image
  PRIVATE OpenSSL::Crypto TIFF::TIFF PNG::PNG pugixml::pugixml nlohmann_json::nlohmann_json)
