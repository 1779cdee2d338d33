<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.parfocal.Parfocal</id>
  <name>Parfocal</name>
  <summary>Deconvolve 3D microscope stacks</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>BSD-3-Clause</project_license>
  <description>
    <p>
      Parfocal restores 3D fluorescence stacks on any OpenCL graphics card, or on the CPU. It finds the number of
      iterations and the background itself, and takes the point spread function from a file, from beads or from the optics.
    </p>
  </description>
  <launchable type="desktop-id">parfocal.desktop</launchable>
  <provides>
    <binary>parfocal</binary>
    <binary>parfocal-gui</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
