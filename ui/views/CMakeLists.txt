find_package(VTK REQUIRED GLOBAL COMPONENTS
  CommonCore CommonDataModel GUISupportQt InteractionStyle RenderingCore RenderingOpenGL2 RenderingVolumeOpenGL2)
parfocal_module(views PUBLIC parfocal::model Qt6::Widgets PRIVATE Qt6::Svg Qt6::OpenGLWidgets ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS parfocal_views MODULES ${VTK_LIBRARIES})

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*)
qt_add_resources(parfocal_views resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})
