find_package(Qt6 REQUIRED GLOBAL COMPONENTS Core Widgets Svg OpenGLWidgets)
add_subdirectory(model)
add_subdirectory(views)
add_subdirectory(panels)
