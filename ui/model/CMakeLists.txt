parfocal_module(model PUBLIC parfocal::pipeline Qt6::Core FOLDERS support document runs viewer batch)
# moc needs nothing of the core, so the lint need not compile that first.
set_target_properties(parfocal_model PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
