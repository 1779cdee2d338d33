parfocal_module(test_driver PUBLIC parfocal::test_rig parfocal::panels)
